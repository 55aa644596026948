/* tests/bench/forecast.c scores the forecast; these are its rules. */
#include "tests/unit/check.h"

static Snapshot snapshot;

/* Both disks are one volume of 100 GB that goes from half full to 92% in two hours. LogDisk's
   Medium is 93%. Gives the number of warnings. */
static unsigned warnings_in_a_fill(const char *pairs, Resource of)
{
    unsigned warnings = 0;
    snapshot = (Snapshot){.config = settings(pairs)};
    for (uint64_t step = 0; step <= 3600; step++) {
        Sample sample = calm_sample();
        bool is_due[RESOURCE_COUNT];
        sample.readings[DATABASE_DISK].amount = sample.readings[LOG_DISK].amount =
            50 * GB + 42 * GB * step / 3600;
        policy_step(&snapshot.state, snapshot.config, &sample);
        forecast_step_all(snapshot.forecasts, snapshot.config, &snapshot.state, true, is_due);
        warnings += is_due[of];
    }
    return warnings;
}

TEST(a_fill_is_warned_of_once_for_the_disk_that_is_first)
{
    assert_int_equal(warnings_in_a_fill("", LOG_DISK), 1);
    assert_int_equal(warnings_in_a_fill("", DATABASE_DISK), 0);
}

TEST(without_the_warning_the_estimate_stays)
{
    assert_int_equal(warnings_in_a_fill("ForecastWarningInterval=00:00:00", LOG_DISK), 0);
    assert_true(snapshot.forecasts[DATABASE_DISK].has_estimate);
    /* 5 GB at 21 GB an hour. */
    assert_in_range(snapshot.forecasts[DATABASE_DISK].medium_in_ms, 14 * MINUTE, 15 * MINUTE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fill_is_warned_of_once_for_the_disk_that_is_first),
        cmocka_unit_test(without_the_warning_the_estimate_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
