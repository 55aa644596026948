/* Rules that hold for any config and any readings. */
#include "eventlog/events.h"
#include "monitor/trace/trace.h"
#include "monitor/wording/relief.h"
#include "tests/unit/check.h"

static Random generator;

static unsigned between(unsigned least, unsigned most)
{
    return (unsigned)random_between(&generator, least, most);
}

static const Plan *random_plan(void)
{
    static const char *const options[] = {
        "ThresholdRounding=Nearest",
        "PhysicalMemoryRejectsMail=false",
        "PercentagePrivateBytesUsedNormalThreshold=80",
        "PercentagePhysicalMemoryUsedLimit=50",
        "PercentageDatabaseLoggingDiskSpaceUsedHighThreshold=60",
        ("DatabaseDiskSpaceFreeHighThreshold=50MB|DatabaseDiskSpaceFreeMediumThreshold=200MB|"
         "DatabaseDiskSpaceFreeNormalThreshold=900MB")};
    Text pairs = SCRATCH(2048);
    const unsigned base = between(0, 5), start = between(base, 20), most = between(start, 59);
    text_format(&pairs,
                "SMTPBaseThrottlingDelayInterval=0:0:%u|SMTPStartThrottlingDelayInterval=0:0:%u|"
                "SMTPMaxThrottlingDelayInterval=0:0:%u|SMTPStepThrottlingDelayInterval=0:0:%u",
                base, start, most, between(1, 30));
    for (size_t resource = 0; resource < USUAL_COUNT; resource++)
        if (rule_sets->rules[resource].depth != NO_KEY)
            text_format(&pairs, "|%s=%u", key_table[rule_sets->rules[resource].depth].name,
                        between(0, 4));
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (random_one_in(&generator, 3))
            text_join(&pairs, "|", options[i]);
    return settings(pairs.data);
}

/* Mostly calm, or else at a threshold's edge: uniform readings would be High nearly always. */
static Reading random_reading(const Plan *plan, size_t resource)
{
    Reading reading = reading_at(resource, 0);
    if (random_one_in(&generator, 8))
        return (Reading){.state = between(0, 1) ? READING_FAILED : READING_ABSENT};
    if (reading.size > 100)
        reading.size = random_between(&generator, GB, UINT64_MAX >> between(1, 32));
    if (random_one_in(&generator, 3)) {
        const Thresholds t = thresholds_for(plan->config, &plan->resources[resource], reading.size);
        const uint64_t edge = t.amount[between(0, MARK_HIGH)];
        reading.amount = excess_u64(edge, between(0, 1));
    }
    return reading;
}

typedef void Property(const Plan *plan, const State *before, const Sample *sample,
                      const State *after);

static void for_random_steps(Property *property)
{
    for (uint64_t seed = 0; seed < 50; seed++) {
        generator = (Random){seed};
        const Plan *plan = random_plan();
        State state = {0};
        Sample sample = calm_sample();
        for (unsigned i = 0; i < 60; i++) {
            const State before = state;
            sample.time += between(1, 3000);
            sample.kind = i == 0          ? STEP_START
                          : between(0, 2) ? STEP_INTERVAL
                                          : between(0, STEP_KIND_COUNT - 1);
            if (sample.kind == STEP_OVERRIDE)
                sample.override = random_one_in(&generator, 3);
            for (size_t resource = 0; resource < USUAL_COUNT; resource++)
                if (random_one_in(&generator, 4))
                    sample.readings[resource] = random_reading(plan, resource);
            policy_step(&state, plan, &sample);
            property(plan, &before, &sample, &state);
        }
    }
}

#define PROPERTY(name)                                                                             \
    static void name(const Plan *plan __attribute__((unused)),                                     \
                     const State *before __attribute__((unused)), const Sample *sample,            \
                     const State *after)

/* A delay may end when refusing replaces it, so only refusals are ordered. */
PROPERTY(more_use_lifts_no_refusal)
{
    for (size_t resource = 0; resource < USUAL_COUNT; resource++) {
        Sample worse = *sample;
        State state = *before;
        Reading *reading = &worse.readings[resource];
        reading->amount =
            random_between(&generator, reading->amount, reading->size ? reading->size : 5000);
        policy_step(&state, plan, &worse);
        assert_true(state.pressure.overall >= after->pressure.overall);
        for (Source source = 0; source < SOURCE_COUNT; source++)
            if (policy_decide_for(after, source).verdict == VERDICT_REJECT)
                assert_int_equal(policy_decide_for(&state, source).verdict, VERDICT_REJECT);
    }
}

PROPERTY(delay_is_in_range)
{
    if (sample->override)
        assert_int_equal(after->delay_ms, 0);
    else
        assert_in_range(after->delay_ms, plan->config->number[KEY_SMTPBaseThrottlingDelayInterval],
                        plan->config->number[KEY_SMTPMaxThrottlingDelayInterval]);
}

static void forbid_event(void *context, const Event *event)
{
    (void)context;
    assert_int_equal(event->id, 0);
}

PROPERTY(repeating_goes_quiet)
{
    static Snapshot now;
    now = (Snapshot){.plan = plan, .state = *after};
    Sample steady = *sample;
    steady.kind = STEP_INTERVAL;
    for (int i = 0; i < STAND_IN_MOST + 5; i++) {
        const State last = now.state;
        policy_step(&now.state, plan, &steady);
        /* By then every stand-in and every depth of random_plan has run out. */
        if (i > STAND_IN_MOST)
            events_for_step(&last, &now, forbid_event, NULL);
    }
}

PROPERTY(early_only_raises_disks)
{
    for (size_t resource = 0; sample->kind == STEP_EARLY && resource < USUAL_COUNT; resource++) {
        const ResourceState *was = &before->resources[resource], *is = &after->resources[resource];
        assert_in_range(is->level, was->level, resource < USUAL_DISKS ? LEVEL_HIGH : was->level);
        assert_int_equal(is->streak, was->streak);
        assert_int_equal(after->tarpit_ms, before->tarpit_ms);
    }
}

PROPERTY(row_replays)
{
    Text csv = SCRATCH(2 * TRACE_ROW_SIZE), message = SCRATCH(256);
    trace_write_header(&csv, plan);
    trace_write_row(&csv, plan, sample, after, &(Recorded){0}, span_of(""));
    Span rest = span_of(csv.data);
    TraceReader reader = {0};
    TraceRow row = {0};
    assert_int_equal(trace_read_line(&reader, span_cut(&rest, "\r"), true, &row, &message),
                     TRACE_NO_ROW);
    assert_int_equal(trace_read_line(&reader, span_trim(rest), true, &row, &message), TRACE_ROW);
    State state = *before;
    policy_step(&state, plan, &row.sample);
    assert_false(states_differ(&state, after));
    assert_int_equal(state.tarpit_ms, after->tarpit_ms);
    assert_int_equal(row.recorded.level, after->pressure.overall);
    for (size_t resource = 0; resource < USUAL_COUNT; resource++) {
        const ResourceState *a = &state.resources[resource], *b = &after->resources[resource];
        assert_int_equal(a->has_value, b->has_value);
        assert_int_equal(a->reading.amount, b->reading.amount);
        assert_int_equal(a->failures, b->failures);
        assert_int_equal(a->streak, b->streak);
        assert_int_equal(a->since, b->since);
    }
}

PROPERTY(relief_is_just_enough)
{
    for (size_t resource = 0; resource < USUAL_COUNT; resource++) {
        const ResourceState *it = &after->resources[resource];
        for (Level target = LEVEL_NORMAL; target < it->level; target++)
            for (uint64_t shortfall = 0; shortfall < 2; shortfall++) {
                State state = *after;
                Sample relieved = {.kind = STEP_INTERVAL, .time = sample->time};
                relieved.readings[resource] = it->reading;
                relieved.readings[resource].amount -= relief_amount(it, target) - shortfall;
                policy_step(&state, plan, &relieved);
                assert_int_equal(state.resources[resource].level > target, shortfall);
            }
    }
}

TEST(no_source_fares_better_at_a_higher_level)
{
    for_random_steps(more_use_lifts_no_refusal);
}

TEST(the_delay_stays_between_base_and_max)
{
    for_random_steps(delay_is_in_range);
}

TEST(a_steady_reading_logs_nothing_more)
{
    for_random_steps(repeating_goes_quiet);
}

TEST(an_early_step_only_raises_a_disk)
{
    for_random_steps(early_only_raises_disks);
}

TEST(a_written_row_replays_to_the_same_state)
{
    for_random_steps(row_replays);
}

TEST(relief_brings_the_level_down_and_less_does_not)
{
    for_random_steps(relief_is_just_enough);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_source_fares_better_at_a_higher_level),
        cmocka_unit_test(the_delay_stays_between_base_and_max),
        cmocka_unit_test(a_steady_reading_logs_nothing_more),
        cmocka_unit_test(an_early_step_only_raises_a_disk),
        cmocka_unit_test(a_written_row_replays_to_the_same_state),
        cmocka_unit_test(relief_brings_the_level_down_and_less_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
