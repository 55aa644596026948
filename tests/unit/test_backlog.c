/* The stuck queue. */
#include "monitor/rules/backlog.h"
#include "tests/unit/check.h"

/* Steps for that many minutes. Each has `in` arrivals and `out` departures, unseen between counts.
 */
static BacklogState run_queue(Backlog *backlog, QueueSight *sight, unsigned minutes, uint64_t in,
                              uint64_t out)
{
    for (; minutes > 0; minutes--) {
        sight->now += MINUTE;
        sight->arrived += in;
        sight->count += in - out;
        sight->oldest_ms += MINUTE;
        sight->is_above_normal = sight->count >= 2000;
        backlog_step(backlog, sight, 30 * MINUTE);
    }
    return backlog->state;
}

TEST(a_stuck_queue_is_told_from_retries_and_from_a_flood)
{
    Backlog backlog = {0};
    QueueSight sight = {.has_count = true, .count = 40, .has_oldest = true, .oldest_ms = 3 * HOUR};
    assert_int_equal(run_queue(&backlog, &sight, 1, 0, 0), BACKLOG_OLD);
    assert_int_equal(run_queue(&backlog, &sight, 5, 0, 0), BACKLOG_STUCK);
    /* Once other mail passes, those 40 are only waiting for a retry, all through a quiet night. */
    assert_int_equal(run_queue(&backlog, &sight, 5, 3, 3), BACKLOG_NONE);
    assert_int_equal(run_queue(&backlog, &sight, 600, 0, 0), BACKLOG_NONE);
    assert_int_equal(run_queue(&backlog, &sight, 35, 1, 0), BACKLOG_NONE);
    assert_int_equal(run_queue(&backlog, &sight, 10, 1, 0), BACKLOG_STUCK);
    assert_int_equal(run_queue(&backlog, &sight, 1, 0, 20), BACKLOG_NONE);
    assert_int_equal(run_queue(&backlog, &sight, 45, 100, 40), BACKLOG_FLOODED);
    assert_int_equal(run_queue(&backlog, &sight, 2, 50, 0), BACKLOG_UNKNOWN);
    assert_int_equal(run_queue(&backlog, &sight, 8, 50, 0), BACKLOG_STUCK);
    backlog_step(&backlog, &sight, 0);
    assert_int_equal(backlog.state, BACKLOG_UNKNOWN);

    backlog = (Backlog){0};
    sight = (QueueSight){.has_count = true, .count = 9, .has_oldest = true, .oldest_ms = DAY};
    assert_int_equal(run_queue(&backlog, &sight, 600, 0, 0), BACKLOG_NONE);

    /* A steady count of files that are all young is mail passing through. */
    backlog = (Backlog){0};
    sight = (QueueSight){.has_count = true, .count = 40, .has_oldest = true};
    for (unsigned i = 0; i < 60; i++) {
        sight.oldest_ms = 0;
        assert_int_equal(run_queue(&backlog, &sight, 1, 0, 0), BACKLOG_NONE);
    }

    backlog = (Backlog){0};
    sight = (QueueSight){.has_count = true, .count = 4000, .is_capped = true};
    assert_int_equal(run_queue(&backlog, &sight, 60, 0, 0), BACKLOG_UNKNOWN);
}

/* Some of the newest mail has been reported, and is not yet in the count. */
TEST(a_count_that_lags_hides_no_stall_of_followed_files)
{
    Backlog backlog = {0};
    QueueSight sight = {
        .has_count = true, .is_followed = true, .is_above_normal = true, .has_heavy_sender = true};
    for (uint64_t i = 1; i <= 32; i++) {
        sight.now += 2 * SECOND;
        sight.arrived += 90;
        sight.ordinary++;
        sight.count = 2000 + sight.arrived - i * 2;
        backlog_step(&backlog, &sight, 30 * MINUTE);
    }
    assert_int_equal(backlog.state, BACKLOG_STUCK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stuck_queue_is_told_from_retries_and_from_a_flood),
        cmocka_unit_test(a_count_that_lags_hides_no_stall_of_followed_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
