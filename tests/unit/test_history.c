#include "monitor/trace/history.h"
#include "monitor/wording/chart.h"
#include "tests/unit/check.h"

static TraceRow row_at(uint64_t time, Level level, uint64_t percent)
{
    static TraceCatalog catalog;
    catalog_start(&catalog);
    TraceRow row = {
        .catalog = &catalog, .has_record = true, .recorded = {.level = level, .refuses_at = level}};
    row.sample.time = time;
    row.sample.readings[LOG_DISK] = reading_at(LOG_DISK, percent);
    row.recorded.causes[LOG_DISK] = level != LEVEL_NORMAL;
    return row;
}

TEST(an_episode_runs_from_the_rise_to_normal_or_a_restart)
{
    static const Level levels[] = {LEVEL_NORMAL, LEVEL_MEDIUM, LEVEL_HIGH, LEVEL_MEDIUM};
    for (int restarts = 0; restarts < 2; restarts++) {
        History history = {0};
        for (size_t i = 0; i < COUNT_OF(levels); i++) {
            const TraceRow row = row_at(i * MINUTE, levels[i], 0);
            assert_int_equal(history_add(&history, &row, MINUTE).peak, LEVEL_NORMAL);
        }
        TraceRow last = row_at(4 * MINUTE, restarts ? LEVEL_MEDIUM : LEVEL_NORMAL, 0);
        last.sample.kind = restarts ? STEP_START : STEP_INTERVAL;
        const Episode episode = history_add(&history, &last, MINUTE);
        assert_int_equal(episode.peak, LEVEL_HIGH);
        assert_int_equal(episode.began, MINUTE);
        assert_int_equal(episode.lasted_ms, 3 * MINUTE);
        assert_int_equal(episode.refused_ms, 3 * MINUTE);
        assert_true(episode.causes[LOG_DISK] && !episode.causes[DATABASE_DISK]);
        assert_int_equal(history.open.peak, last.recorded.level);
    }
}

TEST(time_without_enforcement_is_neither_refused_nor_delayed)
{
    static const Recorded outcomes[] = {
        {.level = LEVEL_HIGH, .refuses_at = LEVEL_HIGH, .unenforced = true},
        {.level = LEVEL_HIGH, .delay_ms = 1, .unenforced = true},
        {.level = LEVEL_HIGH, .refuses_at = LEVEL_HIGH},
        {.level = LEVEL_HIGH, .delay_ms = 1},
        {.level = LEVEL_HIGH},
        {.level = LEVEL_HIGH}};
    History history = {0};
    for (size_t i = 0; i < COUNT_OF(outcomes); i++)
        history_add(&history, &(TraceRow){.recorded = outcomes[i]}, SECOND << i);
    assert_int_equal(history.open.unenforced_ms, 6 * SECOND);
    assert_int_equal(history.open.refused_ms, 8 * SECOND);
    assert_int_equal(history.open.delayed_ms, 16 * SECOND);
}

TEST(a_clock_that_was_set_counts_as_one_interval)
{
    static const uint64_t rows[][2] = {{DAY, 0}, {DAY + 70, 70}, {3 * DAY, 2000}, {HOUR, 2000}};
    RowClock clock = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_int_equal(row_clock_advance(&clock, &(Sample){.time = rows[i][0]}, 2000),
                         rows[i][1]);
}

TEST(a_chart_keeps_one_bad_row_of_thousands)
{
    static Chart chart;
    for (uint64_t i = 0; i < 4 * KB; i++) {
        const TraceRow row =
            row_at(i * SECOND, i == 2 * KB ? LEVEL_HIGH : LEVEL_NORMAL, i == 2 * KB ? 99 : 20);
        chart_add(&chart, &row, SECOND);
    }
    Text text = SCRATCH(2048);
    chart_draw(&chart, &text);
    assert_has(text.data, "\nLevel           ________________H_______________\n"
                          "LogDisk         ________________#_______________  20% to 99%\n");
}

TEST(lengths_of_time_as_people_type_them)
{
    static const struct {
        const char *text;
        uint64_t ms;
    } good[] = {
        {"30m", 30 * MINUTE}, {"6H", 6 * HOUR}, {" 1h 30 min", 90 * MINUTE}, {"2 days", 2 * DAY}};
    static const char *const bad[] = {"", "30", "m", "-1h", "1.5h", "1 month", "999999999999999d"};
    uint64_t ms;
    for (size_t i = 0; i < COUNT_OF(good); i++)
        assert_row(span_to_duration(span_of(good[i].text), &ms) && ms == good[i].ms, good[i].text);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_row(!span_to_duration(span_of(bad[i]), &ms), bad[i]);
}

TEST(times_are_believed_up_to_the_longest_interval)
{
    static const struct {
        uint64_t from, to;
        StepKind kind;
        uint64_t elapsed;
    } cases[] = {{DAY, DAY, STEP_INTERVAL, 0},
                 {DAY, DAY + 61 * MINUTE, STEP_INTERVAL, 61 * MINUTE},
                 {DAY, DAY + 61 * MINUTE + 1, STEP_INTERVAL, 2000},
                 {0, 0, STEP_INTERVAL, 2000},
                 {0, 0, STEP_EARLY, 0},
                 {DAY, DAY + 5, STEP_START, 2000}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(row_clock_advance(&(RowClock){true, cases[i].from},
                                           &(Sample){.time = cases[i].to, .kind = cases[i].kind},
                                           2000),
                         cases[i].elapsed);
}

TEST(a_chart_is_blank_only_where_the_record_has_a_gap)
{
    static const uint64_t rows[][3] = {{0, 0, 20}, {500, 500, 22}, {1500, 0, 24}};
    Chart chart = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        TraceRow row = row_at(rows[i][0], LEVEL_NORMAL, rows[i][2]);
        row.sample.readings[BATCH_POINT] = reading_at(BATCH_POINT, 7);
        chart_add(&chart, &row, rows[i][1]);
    }
    Text text = SCRATCH(2048);
    chart_draw(&chart, &text);
    assert_string_equal(
        text.data,
        "1970-01-01T00:00:00Z to 1970-01-01T00:00:01Z; each column is the peak of 250 ms.\n"
        "Level           ___   _\n"
        "LogDisk         _..   -  20% to 24%\n"
        "BatchPoint      ___   _  7 to 7\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_episode_runs_from_the_rise_to_normal_or_a_restart),
        cmocka_unit_test(time_without_enforcement_is_neither_refused_nor_delayed),
        cmocka_unit_test(a_clock_that_was_set_counts_as_one_interval),
        cmocka_unit_test(a_chart_keeps_one_bad_row_of_thousands),
        cmocka_unit_test(lengths_of_time_as_people_type_them),
        cmocka_unit_test(times_are_believed_up_to_the_longest_interval),
        cmocka_unit_test(a_chart_is_blank_only_where_the_record_has_a_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
