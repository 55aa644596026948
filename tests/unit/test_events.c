#include "eventlog/events.h"
#include "monitor/wording/warnings.h"
#include "tests/unit/check.h"

TEST(the_report_has_exchanges_form)
{
    Snapshot it = {.plan =
                       settings("QueueDatabasePath=D:\\Queue\\|QueueDatabaseLoggingPath=E:\\Logs"),
                   .facts = {{.volume = "D:"}, {.volume = "E:"}},
                   .activity.contacts[ENFORCER_PIPE].has_just_asked = true};
    Sample sample = calm_sample();
    sample.readings[DATABASE_DISK] = reading_at(DATABASE_DISK, 97);
    sample.readings[LOG_DISK] = reading_at(LOG_DISK, 40);
    sample.readings[PRIVATE_BYTES] = reading_at(PRIVATE_BYTES, 3);
    sample.readings[PHYSICAL_MEMORY] = reading_at(PHYSICAL_MEMORY, 60);
    policy_step(&it.state, it.plan, &sample);
    Text report = SCRATCH(EVENT_TEXT_SIZE);
    event_report(&it, &report);
    assert_string_equal(
        report.data,
        "\n\nThe following resources are under pressure:\n"
        "Queue database path (\"D:\\Queue\\mail.que\") = 97% [Medium] [Normal=95% Medium=97% "
        "High=99%]\n"
        "\nThe following components are disabled due to back pressure:\n"
        "Inbound mail submission from the Internet\n"
        "Mail submission from Pickup directory\n"
        "Mail submission from Replay directory\n"
        "\nThe following resources are in normal state:\n"
        "Queue database logging path (\"E:\\Logs\\\") = 40% [Normal] [Normal=91% Medium=93% "
        "High=95%]\n"
        "Version buckets = 0 [Normal] [Normal=80 Medium=120 High=200]\n"
        "Private bytes = 3% [Normal] [Normal=71% Medium=73% High=75%]\n"
        "Physical memory load = 60% [limit is 94% to start dehydrating messages.]\n"
        "Batch Point = 0 [Normal] [Normal=1000 Medium=2000 High=4000]\n"
        "Submission Queue = 0 [Normal] [Normal=1000 Medium=2000 High=4000]\n"
        "\nDatabaseDisk is Medium with 3 GB free: free 2.1 GB on D: to return to Normal.\n");
}

TEST(the_report_claims_only_what_is_so)
{
    Snapshot it = {.plan = settings(""), .facts[PRIVATE_BYTES].note = "denied"};
    policy_step(&it.state, it.plan, &(Sample){.readings[PRIVATE_BYTES].state = READING_FAILED});
    Text report = SCRATCH(EVENT_TEXT_SIZE);
    event_report(&it, &report);
    assert_lacks(report.data, "under pressure");
    assert_lacks(report.data, "disabled");
    assert_lacks(report.data, "Private bytes =");
    assert_has(report.data, "Private bytes is unreadable: denied.");
    assert_has(report.data, "Nothing is enforcing");
}

static void list_event(void *context, const Event *event)
{
    text_format(context, "%u", event->id);
    for (size_t i = 0; i < 2 && event->strings[i]; i++)
        text_format(context, " %s", event->strings[i]);
    text_add(context, ";");
}

TEST(each_change_is_logged_once)
{
    static const struct {
        size_t resource;
        uint64_t value;
        const char *events;
    } steps[] = {
        {LOG_DISK, 0, ""},
        {LOG_DISK, 93, "15004 Normal Medium;15006 Normal Medium;"},
        {LOG_DISK, 94, ""},
        {DATABASE_DISK, 97, "50008 DatabaseDisk Normal;50008 LogDisk Medium;"},
        {PHYSICAL_MEMORY, 92,
         "15007 Medium Medium;50008 DatabaseDisk Medium;"
         "50008 PhysicalMemory Normal;50007 collect_garbage;"},
        {LOG_DISK, 0, "15005 Medium Normal;"},
    };
    Snapshot it = {.plan = settings("")};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        const State before = it.state;
        Text events = SCRATCH(512);
        step_with(&it, steps[i].resource, steps[i].value);
        events_for_step(&before, &it, list_event, &events);
        assert_string_equal(events.data, steps[i].events);
    }
}

static void assert_events(const State *before, const Snapshot *now, const char *expected)
{
    Text events = SCRATCH(512);
    events_for_step(before, now, list_event, &events);
    assert_string_equal(events.data, expected);
}

TEST(a_change_in_what_is_refused_is_logged_once)
{
    static const struct {
        uint64_t buckets;
        bool override;
        const char *events;
    } steps[] = {
        {150, false, "15004 Normal Medium;"},
        {150, false, "50016 none internet, pickup, replay;"},
        {150, false, ""},
        {230, false, "15004 Medium High;"},
        {230, true, ""}, /* 50013 says so */
        {230, false, "50016 none internet, exchange, pickup, replay, store;"},
        {0, false, "15005 High Normal;"},
    };
    Snapshot it = {.plan = settings("VersionBucketsHistoryDepth=1")};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        const State before = it.state;
        Sample sample = calm_sample();
        sample.override = steps[i].override;
        sample.readings[VERSION_BUCKETS].amount = steps[i].buckets;
        policy_step(&it.state, it.plan, &sample);
        assert_events(&before, &it, steps[i].events);
    }
}

TEST(a_restart_repeats_no_refusal_but_tells_of_one_that_ended)
{
    Snapshot it = {.plan = settings("")};
    step_with(&it, LOG_DISK, 93);
    assert_events(&(State){.pressure = it.state.pressure}, &it, "50008 LogDisk Normal;");

    const State saved = {.pressure = {.overall = LEVEL_MEDIUM, .memory = LEVEL_MEDIUM}};
    it.state = (State){0};
    step_with(&it, VERSION_BUCKETS, 150);
    assert_events(&saved, &it, "50016 internet, pickup, replay none;50008 VersionBuckets Normal;");
}

TEST(only_exchanges_events_are_in_its_category)
{
    for (uint16_t id = 15004; id <= 15007; id++) {
        assert_int_equal(event_category(id), 15);
        assert_int_equal(event_type(id), id == 15005 ? EVENT_INFORMATION : EVENT_ERROR);
    }
    assert_int_equal(event_category(EVENT_STARTED), CATEGORY_SERVICE);
}

TEST(insertion_strings_are_escaped)
{
    Text text = SCRATCH(64);
    event_escape(&text, "9% a\n%1%");
    assert_string_equal(text.data, "9% a\r\n%\xe2\x81\xa0"
                                   "1%");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_report_has_exchanges_form),
        cmocka_unit_test(the_report_claims_only_what_is_so),
        cmocka_unit_test(each_change_is_logged_once),
        cmocka_unit_test(a_change_in_what_is_refused_is_logged_once),
        cmocka_unit_test(a_restart_repeats_no_refusal_but_tells_of_one_that_ended),
        cmocka_unit_test(only_exchanges_events_are_in_its_category),
        cmocka_unit_test(insertion_strings_are_escaped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
