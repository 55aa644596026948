#include "monitor/wording/health.h"

const char *const health_names[HEALTH_COUNT] = {"OK", "UNKNOWN", "WARNING", "CRITICAL"};
const uint8_t health_codes[HEALTH_COUNT] = {0, 3, 1, 2};

Health health_named(const char *name)
{
    const int health = span_index(span_of(name), health_names, HEALTH_COUNT);
    return health < 0 ? HEALTH_UNKNOWN : (Health)health;
}

typedef struct {
    Health worst;
    Text *lines;
} Findings;

PRINTF_LIKE(3, 4)
static void find(Findings *findings, Health health, const char *format, ...)
{
    if (health > findings->worst)
        findings->worst = health;
    va_list arguments;
    va_start(arguments, format);
    text_vformat(findings->lines, format, arguments);
    va_end(arguments);
    text_add(findings->lines, "\n");
}

const char *health_blockage(const Snapshot *snapshot)
{
    if (*snapshot->faults[FAULT_GATE] && !snapshot->activity.front_ends[FRONT_END_GATE].listening)
        return snapshot->faults[FAULT_GATE];
    return *snapshot->faults[FAULT_BACKEND] ? snapshot->faults[FAULT_BACKEND] : NULL;
}

static void assess_resource(const Snapshot *snapshot, size_t index, Findings *findings)
{
    const ResourceState *it = &snapshot->state.resources[index];
    const Resource *resource = &snapshot->plan->resources[index];
    const Outlook *outlook = &snapshot->facts[index].outlook;
    const char *name = snapshot->plan->resources[index].name;
    const char *note = snapshot->facts[index].note;
    /* A folder that cannot be read is unguarded, which is worse than a counter that is unknown. */
    if (it->unreadable)
        find(findings,
             resource->measure == MEASURE_DISK || *resource->spool ? HEALTH_WARNING
                                                                   : HEALTH_UNKNOWN,
             "%s is unreadable: %s", name, note);
    else if (*note && !it->has_failed)
        find(findings, HEALTH_WARNING, "%s: %s", name, note);
    if (it->level != LEVEL_NORMAL) {
        char buffer[NOTE_SIZE];
        Text reporter = TEXT_ON(buffer);
        count_report_describe(&snapshot->facts[index].report, snapshot->now, &reporter);
        find(findings, resource->effect == EFFECT_WARNS ? HEALTH_WARNING : HEALTH_OK,
             "%s is %s%s%s", name, level_names[it->level],
             reporter.size > 0 ? ", reported by " : "", reporter.data);
    } else if (outlook->has_estimate && outlook->is_near) {
        find(findings, HEALTH_WARNING, "%s reaches Medium in about %s", name,
             duration_phrase(outlook->medium_in_ms).text);
    }
}

static void assess_service(const Snapshot *snapshot, uint64_t now, Findings *findings)
{
    if (snapshot->state.override)
        find(findings, HEALTH_WARNING, "an override accepts all mail for %s",
             duration_phrase(excess_u64(snapshot->override.until, now)).text);
    if (!snapshot->plan->config->number[KEY_EnableResourceMonitoring])
        find(findings, HEALTH_WARNING, "monitoring is off");
    if (snapshot->config_errors) {
        Span errors = span_of(snapshot->config_errors->lines);
        const Span first = span_cut(&errors, "\n");
        find(findings, HEALTH_WARNING, "config error: %.*s", SPAN_ARGS(first));
    }
    for (Fault fault = 0; fault < FAULT_COUNT; fault++) {
        const char *sentence = snapshot->faults[fault];
        const bool blocks = sentence == health_blockage(snapshot);
        if (*sentence)
            find(findings, blocks ? HEALTH_CRITICAL : HEALTH_WARNING, "%s fault%s: %s",
                 fault_names[fault], blocks ? ", no mail can pass" : "", sentence);
    }
    const ExchangeStatus *exchange = &snapshot->exchange;
    if (exchange_state(exchange) == EXCHANGE_LEVEL && exchange->event.level != LEVEL_NORMAL)
        find(findings, exchange->event.level == LEVEL_HIGH ? HEALTH_CRITICAL : HEALTH_WARNING,
             "Exchange's own level is %s", level_names[exchange->event.level]);
    else if (exchange_state(exchange) == EXCHANGE_DIRECTION && exchange->event.rose)
        find(findings, HEALTH_WARNING, "Exchange's own pressure increased");
    else if (exchange_state(exchange) == EXCHANGE_UNREADABLE)
        find(findings, HEALTH_OK, "Exchange's own level is unknown");
    else if (exchange->product && exchange_state(exchange) == EXCHANGE_STOPPED)
        find(findings, HEALTH_WARNING, "Exchange's transport service is not running");
    if (!snapshot_is_enforced(snapshot))
        find(findings, HEALTH_OK, "nothing enforces the decisions");
}

Health health_assess(const Snapshot *snapshot, uint64_t now, Text *lines)
{
    static const Health of_level[LEVEL_COUNT] = {HEALTH_OK, HEALTH_WARNING, HEALTH_CRITICAL};
    const Level level = snapshot->state.pressure.overall;
    Findings findings = {.lines = lines};
    find(&findings, of_level[level], "level %s", level_names[level]);
    assess_service(snapshot, now, &findings);
    for (size_t index = 0; index < snapshot->plan->count; index++)
        assess_resource(snapshot, index, &findings);
    text_mark_cut(lines, "...\n");
    return findings.worst;
}
