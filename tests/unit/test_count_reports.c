#include "monitor/rules/count_reports.h"
#include "tests/unit/check.h"

TEST(the_greatest_live_report_wins)
{
    CountReports reports = {0};
    count_reports_put(&reports, rule_sets->rules[BATCH_POINT].name, span_of("a"), 900, 0, 100);
    count_reports_put(&reports, rule_sets->rules[BATCH_POINT].name, span_of("b"), 5, 0, 200);
    count_reports_put(&reports, rule_sets->rules[BATCH_POINT].name, span_of("a"), 7, 0, 100);
    count_reports_put(&reports, rule_sets->rules[SUBMISSION_QUEUE].name, span_of("a"), 50, 0, 100);
    assert_int_equal(count_report_reading(
                         count_reports_greatest(&reports, rule_sets->rules[BATCH_POINT].name, 99))
                         .amount,
                     7);
    assert_int_equal(count_report_reading(
                         count_reports_greatest(&reports, rule_sets->rules[BATCH_POINT].name, 100))
                         .amount,
                     5);
    assert_int_equal(count_report_reading(
                         count_reports_greatest(&reports, rule_sets->rules[BATCH_POINT].name, 200))
                         .state,
                     READING_ABSENT);
    assert_int_equal(count_report_reading(count_reports_greatest(
                                              &reports, rule_sets->rules[VERSION_BUCKETS].name, 0))
                         .state,
                     READING_ABSENT);
}

TEST(a_full_table_takes_only_replacements_until_one_expires)
{
    CountReports reports = {0};
    for (int i = 0; i < REPORTS_MOST; i++) {
        Text name = SCRATCH(16);
        text_format(&name, "%d", i);
        assert_true(count_reports_put(&reports, rule_sets->rules[BATCH_POINT].name,
                                      span_of(name.data), 1, 0, 100));
    }
    assert_false(count_reports_put(&reports, rule_sets->rules[BATCH_POINT].name, span_of("new"), 2,
                                   99, 100));
    assert_true(
        count_reports_put(&reports, rule_sets->rules[BATCH_POINT].name, span_of("7"), 2, 99, 100));
    assert_true(count_reports_put(&reports, rule_sets->rules[BATCH_POINT].name, span_of("new"), 2,
                                  100, 100));
}

TEST(a_reporter_that_falls_silent_lapses_before_a_long_lifetime)
{
    static const struct {
        uint64_t pause, lasts;
    } cases[] = {{MINUTE, 15 * MINUTE}, {HOUR, 10 * HOUR}, {3 * HOUR, DAY}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CountReports reports = {0};
        const uint64_t last = cases[i].pause + 1;
        assert_int_equal(
            count_reports_put(&reports, rule_sets->rules[BATCH_POINT].name, span_of("a"), 9, 0, DAY)
                ->expires,
            DAY);
        count_reports_put(&reports, rule_sets->rules[BATCH_POINT].name, span_of("a"), 9, last - 1,
                          DAY);
        assert_int_equal(count_reports_put(&reports, rule_sets->rules[BATCH_POINT].name,
                                           span_of("a"), 9, last, DAY)
                             ->expires,
                         last + cases[i].lasts);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_greatest_live_report_wins),
        cmocka_unit_test(a_full_table_takes_only_replacements_until_one_expires),
        cmocka_unit_test(a_reporter_that_falls_silent_lapses_before_a_long_lifetime),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
