#include "config/value.h"
#include "tests/unit/check.h"

#define A_TIME KEY_BatchPointBatchTimeout
#define A_SIZE KEY_DatabaseCheckPointDepthMax
#define A_PERCENTAGE KEY_PercentagePrivateBytesUsedHighThreshold

TEST(good_values_give_a_number_and_a_spelling)
{
    static const struct {
        Key key;
        const char *value;
        uint64_t number;
        const char *canonical;
    } cases[] = {
        {KEY_EnableResourceMonitoring, "TRUE", 1, "true"},
        {KEY_EnableResourceMonitoring, "False", 0, "false"},
        {KEY_ThresholdRounding, "nearest", THRESHOLDS_NEAREST, "Nearest"},
        {A_TIME, "1:30", 90 * MINUTE, "01:30:00"},
        {A_TIME, "2.03:04:05", 51 * HOUR + 245 * SECOND, "2.03:04:05"},
        {A_TIME, "00:00:00.1", 100, "00:00:00.100"},
        {A_TIME, "00:00:00.1239999", 123, "00:00:00.123"},
        {KEY_ResourceMonitoringInterval, "00:00:00.05", 50, "00:00:00.050"},
        {A_SIZE, "123", 123, "123"},
        {A_SIZE, "512mb", 512 * MB, "512mb"},
        {A_SIZE, "1.5 GB", 1536 * MB, "1.5 GB"},
        {A_SIZE, "2TB", 2 * TB, "2TB"},
        {A_PERCENTAGE, "0", 0, "0"},
        {A_PERCENTAGE, "100%", 100, "100"},
        {KEY_AuthoritativeDomains, "a.example ; *.b.example,,", 2, "a.example,*.b.example"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text canonical = SCRATCH(100), expected = SCRATCH(400);
        uint64_t number = 0;
        assert_row(value_parse(&key_table[cases[i].key], span_of(cases[i].value), &number,
                               &canonical, &expected),
                   cases[i].value);
        assert_int_equal(number, cases[i].number);
        assert_string_equal(canonical.data, cases[i].canonical);
    }
}

TEST(bad_values_say_what_was_expected)
{
    static const struct {
        Key key;
        const char *value, *expected;
    } cases[] = {
        {KEY_EnableResourceMonitoring, "yes", "true or false"},
        {A_TIME, "90", "write 00:01:30"},
        {A_TIME, "24:00:00", "a time such as 30m"},
        {KEY_BatchPointBatchTimeout, "10675200d", "a time such as 30m"},
        {A_TIME, "00:60", "a time such as 30m"},
        {A_TIME, "00:00:01.", "a time such as 30m"},
        {A_TIME, "-00:00:01", "a time such as 30m"},
        {KEY_ResourceMonitoringInterval, "00:00:00.049", "00:00:00.050 to 01:00:00"},
        {KEY_SMTPMaxThrottlingDelayInterval, "00:04:00.001", "to 00:04:00"},
        {KEY_SMTPStepThrottlingDelayInterval, "00:00:00", "from 00:00:00.001"},
        {A_SIZE, "1.500 GB", "a size"},
        {A_SIZE, "1,024MB", "a size"},
        {A_SIZE, "5 PB", "a size"},
        {A_SIZE, "16777216TB", "a size"},
        {A_PERCENTAGE, "2", "0, or a whole percentage from 3 to 100"},
        {A_PERCENTAGE, "101", "3 to 100"},
        {KEY_PercentagePhysicalMemoryUsedLimit, "0", "3 to 100"},
        {KEY_BatchPointBatchSize, "0", "from 1"},
        {KEY_BatchPointBatchSize, "5%", "whole number"},
        {KEY_QueueDatabasePath, "\"D:\\Queue\"", "a path"},
        {KEY_MonitoredProcessName, "a\nb", "one line"},
        {KEY_AuthoritativeDomains, "a.example,me@b.example", "at fault is me@b.example"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text canonical = SCRATCH(100), expected = SCRATCH(400);
        uint64_t number = 0;
        assert_row(!value_parse(&key_table[cases[i].key], span_of(cases[i].value), &number,
                                &canonical, &expected),
                   cases[i].value);
        assert_has(expected.data, cases[i].expected);
    }
}

static bool is_valid(Key key, const char *value)
{
    Text canonical = SCRATCH(2 * VALUE_TEXT_MOST), expected = SCRATCH(400);
    uint64_t number;
    return value_parse(&key_table[key], span_of(value), &number, &canonical, &expected);
}

TEST(each_length_limit_is_exact)
{
    static const struct {
        Key key;
        size_t most;
    } cases[] = {{KEY_AuthoritativeDomains, 255}, {KEY_MonitoredProcessName, VALUE_TEXT_MOST}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char value[VALUE_TEXT_MOST + 2] = {0};
        memset(value, 'a', cases[i].most);
        assert_true(is_valid(cases[i].key, value));
        value[cases[i].most] = 'a';
        assert_false(is_valid(cases[i].key, value));
    }
}

TEST(each_part_of_a_value_has_its_range)
{
    assert_true(is_valid(A_TIME, "23:59:59"));
    assert_false(is_valid(A_TIME, "00:00:60"));
    assert_false(is_valid(A_TIME, "00:00:01x"));
    assert_false(is_valid(A_TIME, "10675200.00:00"));
    assert_true(is_valid(A_SIZE, "1.25 GB"));
    assert_false(is_valid(A_SIZE, "1.5"));
    assert_false(is_valid(A_SIZE, "1. GB"));
    assert_true(is_valid(KEY_AuthoritativeDomains, "az-09_.example,\u90f5\u4ef6.example"));
    assert_false(is_valid(KEY_AuthoritativeDomains, "*."));
    assert_false(is_valid(KEY_AuthoritativeDomains, ".example"));
    assert_false(is_valid(KEY_AuthoritativeDomains, "a{.example"));
}

TEST(a_key_is_recognised_through_two_slips_and_no_more)
{
    static const char *const near[] = {"RecordTracesxx", "xxRecordTraces", "RecordTrac",
                                       "cordTraces",     "RecxrdTrxces",   "eRcordTracse"};
    static const char *const far[] = {"RecordTracesxxx", "RecordTra", "RxcxrdTrxces",
                                      "eRocrdTracse", ""};
    for (size_t i = 0; i < COUNT_OF(near); i++)
        assert_row(key_resembling(span_of(near[i])) == KEY_RecordTraces, near[i]);
    for (size_t i = 0; i < COUNT_OF(far); i++)
        assert_row(key_resembling(span_of(far[i])) == NO_KEY, far[i]);
}

TEST(clear_forgets_the_keys_and_not_the_included_file)
{
    static const char *const attributes[] = {"file", "configSource"};
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        Text xml = SCRATCH(256);
        text_format(
            &xml,
            "<configuration><appSettings %s='more.config'><clear/></appSettings></configuration>",
            attributes[i]);
        files_put(MEMORY_FOLDER "more.config",
                  span_of("<appSettings><add key='BatchPointBatchSize' value='7'/></appSettings>"));
        assert_int_equal(
            kept(plan_from_bytes(span_of(xml.data)))->config->number[KEY_BatchPointBatchSize], 7);
        files_clear();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(good_values_give_a_number_and_a_spelling),
        cmocka_unit_test(bad_values_say_what_was_expected),
        cmocka_unit_test(each_length_limit_is_exact),
        cmocka_unit_test(each_part_of_a_value_has_its_range),
        cmocka_unit_test(a_key_is_recognised_through_two_slips_and_no_more),
        cmocka_unit_test(clear_forgets_the_keys_and_not_the_included_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
