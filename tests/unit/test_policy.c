#include "tests/unit/check.h"

TEST(levels_come_down_later_than_they_go_up)
{
    static const struct {
        uint64_t value;
        Level level;
    } steps[] = {{119, LEVEL_NORMAL}, {120, LEVEL_MEDIUM}, {199, LEVEL_MEDIUM}, {200, LEVEL_HIGH},
                 {120, LEVEL_HIGH},   {119, LEVEL_MEDIUM}, {80, LEVEL_MEDIUM},  {79, LEVEL_NORMAL},
                 {200, LEVEL_HIGH},   {79, LEVEL_NORMAL}};
    Snapshot it = {.plan = settings("")};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        step_with(&it, VERSION_BUCKETS, steps[i].value);
        assert_int_equal(it.state.pressure.overall, steps[i].level);
    }
}

TEST(the_tarpit_grows_gives_way_to_refusal_and_eases)
{
    Snapshot it = {.plan = settings("")};
    for (uint64_t delay = 10000; delay <= 55000; delay += 5000) {
        step_with(&it, VERSION_BUCKETS, 150);
        assert_int_equal(policy_decide_for(&it.state, SOURCE_INTERNET).delay_ms, delay);
        assert_int_equal(policy_decide_for(&it.state, SOURCE_PICKUP).verdict, VERDICT_ACCEPT);
    }
    step_with(&it, VERSION_BUCKETS, 150);
    assert_int_equal(policy_decide_for(&it.state, SOURCE_INTERNET).verdict, VERDICT_REJECT);
    assert_int_equal(policy_decide_for(&it.state, SOURCE_EXCHANGE).verdict, VERDICT_ACCEPT);
    step_with(&it, VERSION_BUCKETS, 0);
    assert_int_equal(policy_decide_for(&it.state, SOURCE_EXCHANGE).delay_ms, 50000);
}

TEST(the_last_value_stands_in_for_five_intervals)
{
    Snapshot it = {.plan = settings("")};
    step_with(&it, LOG_DISK, 99);
    Sample sample = calm_sample();
    sample.readings[LOG_DISK] = (Reading){.state = READING_FAILED};
    for (int failures = 1; failures < 300; failures++) {
        policy_step(&it.state, it.plan, &sample);
        assert_int_equal(it.state.refuses_at, failures <= 5 ? LEVEL_HIGH : LEVEL_NORMAL);
        assert_int_equal(it.state.resources[LOG_DISK].unreadable, failures > 5);
    }
}

TEST(a_reload_keeps_level_streak_and_delay_and_a_start_does_not)
{
    Snapshot it = {.plan = settings("")};
    step_with(&it, VERSION_BUCKETS, 150);
    step_with(&it, VERSION_BUCKETS, 150);
    Sample sample = calm_sample();
    sample.kind = STEP_RELOAD;
    sample.readings[VERSION_BUCKETS].amount = 100;
    policy_step(&it.state, it.plan, &sample);
    assert_int_equal(it.state.resources[VERSION_BUCKETS].streak, 2);
    assert_int_equal(it.state.delay_ms, 15000);
    sample.kind = STEP_START;
    policy_step(&it.state, it.plan, &sample);
    assert_int_equal(it.state.pressure.overall, LEVEL_NORMAL);
    assert_int_equal(it.state.delay_ms, 0);
}

TEST(an_override_accepts_mail_and_keeps_the_level)
{
    Snapshot it = {.plan = settings("")};
    step_with(&it, DATABASE_DISK, 99);
    const State before = it.state;
    assert_false(states_differ(&before, &it.state));
    policy_step(&it.state, it.plan, &(Sample){.kind = STEP_OVERRIDE, .override = true});
    assert_int_equal(it.state.pressure.overall, LEVEL_HIGH);
    assert_int_equal(policy_decide_for(&it.state, SOURCE_INTERNET).verdict, VERDICT_ACCEPT);
    assert_true(states_differ(&before, &it.state));
}

TEST(authoritative_senders_pass_at_medium_only)
{
    static const struct {
        const char *domain;
        Verdict verdict;
    } cases[] = {{"A.Example", VERDICT_ACCEPT},
                 {"a.example.", VERDICT_ACCEPT},
                 {"x.y.b.example", VERDICT_ACCEPT},
                 {"x.a.example", VERDICT_REJECT},
                 {"xb.example", VERDICT_REJECT},
                 {"b.example", VERDICT_REJECT},
                 {"", VERDICT_REJECT}};
    Snapshot medium = {.plan = settings("AuthoritativeDomains=a.example;*.b.example")};
    Snapshot high = medium;
    step_with(&medium, DATABASE_DISK, 97);
    step_with(&high, DATABASE_DISK, 99);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Span domain = span_of(cases[i].domain);
        assert_row(policy_decide(&medium.state, medium.plan,
                                 (Envelope){.source = SOURCE_INTERNET, .domain = domain})
                           .verdict == cases[i].verdict,
                   cases[i].domain);
        assert_int_equal(policy_decide(&medium.state, medium.plan,
                                       (Envelope){.source = SOURCE_PICKUP, .domain = domain})
                             .verdict,
                         VERDICT_REJECT);
        assert_int_equal(policy_decide(&high.state, high.plan,
                                       (Envelope){.source = SOURCE_INTERNET, .domain = domain})
                             .verdict,
                         VERDICT_REJECT);
    }
}

TEST(since_is_when_the_level_was_taken_and_an_early_reading_that_raises_nothing_is_dropped)
{
    Snapshot it = {.plan = settings("")};
    const ResourceState *disk = &it.state.resources[LOG_DISK];
    static const struct {
        StepKind kind;
        uint64_t percent, since, value;
    } steps[] = {{STEP_START, 10, 1, 10},
                 {STEP_INTERVAL, 20, 1, 20},
                 {STEP_EARLY, 30, 1, 20},
                 {STEP_EARLY, 93, 4, 93},
                 {STEP_INTERVAL, 94, 4, 94}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        Sample sample = {.kind = steps[i].kind, .time = i + 1};
        sample.readings[LOG_DISK] = reading_at(LOG_DISK, steps[i].percent);
        policy_step(&it.state, it.plan, &sample);
        assert_int_equal(disk->since, steps[i].since);
        assert_int_equal(disk->value, steps[i].value);
    }
}

static void step_early(Snapshot *it, size_t resource, uint64_t value)
{
    Sample sample = calm_sample();
    sample.kind = STEP_EARLY;
    sample.readings[resource] = reading_at(resource, value);
    policy_step(&it->state, it->plan, &sample);
}

TEST(an_early_memory_load_holds_senders_until_an_interval_rates_it)
{
    for (int lasts = 0; lasts < 2; lasts++) {
        Snapshot it = {.plan = settings("")};
        step_with(&it, PHYSICAL_MEMORY, 50);
        step_early(&it, PHYSICAL_MEMORY, 60);
        assert_int_equal(it.state.delay_ms, 0);
        step_early(&it, PHYSICAL_MEMORY, 99);
        step_early(&it, PHYSICAL_MEMORY, 50);
        const Decision held = policy_decide_for(&it.state, SOURCE_INTERNET);
        assert_int_equal(held.verdict, VERDICT_DELAY);
        assert_int_equal(held.delay_ms, 2000);
        assert_int_equal(it.state.pressure.overall, LEVEL_NORMAL);
        step_with(&it, PHYSICAL_MEMORY, lasts ? 99 : 50);
        assert_int_equal(policy_decide_for(&it.state, SOURCE_INTERNET).verdict,
                         lasts ? VERDICT_REJECT : VERDICT_ACCEPT);
    }
}

TEST(memory_that_does_not_refuse_holds_nobody)
{
    Snapshot it = {.plan = settings("PhysicalMemoryRejectsMail=false")};
    step_with(&it, PHYSICAL_MEMORY, 50);
    step_early(&it, PHYSICAL_MEMORY, 99);
    assert_int_equal(it.state.delay_ms, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_come_down_later_than_they_go_up),
        cmocka_unit_test(the_tarpit_grows_gives_way_to_refusal_and_eases),
        cmocka_unit_test(the_last_value_stands_in_for_five_intervals),
        cmocka_unit_test(a_reload_keeps_level_streak_and_delay_and_a_start_does_not),
        cmocka_unit_test(an_override_accepts_mail_and_keeps_the_level),
        cmocka_unit_test(an_early_memory_load_holds_senders_until_an_interval_rates_it),
        cmocka_unit_test(memory_that_does_not_refuse_holds_nobody),
        cmocka_unit_test(authoritative_senders_pass_at_medium_only),
        cmocka_unit_test(
            since_is_when_the_level_was_taken_and_an_early_reading_that_raises_nothing_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
