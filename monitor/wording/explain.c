/* What senders meet, why, and what ends it. */
#include "monitor/wording/explain.h"

#include "config/base/path.h"
#include "monitor/wording/exchange_words.h"
#include "monitor/wording/health.h"
#include "monitor/wording/relief.h"
#include "monitor/wording/warnings.h"

#include <inttypes.h>

void explain_say(Text *fields, const char *scope, const char *name, const char *format, ...)
{
    char buffer[SENTENCE_SIZE];
    Text sentence = TEXT_ON(buffer);
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&sentence, format, arguments);
    va_end(arguments);
    text_mark_cut(&sentence, "...");
    fields_add(fields, scope, name, sentence.data);
}

void explain_key(const Config *config, Key key, Text *text)
{
    text_format(text, "%s, ", config->name[key]);
    if (config_is_set(config, key) && config->origin[key].file == 0)
        text_format(text, "line %" PRIu32, config->origin[key].line);
    else
        config_describe_origin(config, key, text);
}

void explain_override_terms(const Override *override, Text *text)
{
    if (override->floor > 0)
        text_format(text, " It ends sooner if a refusing disk is down to %s free.",
                    size_phrase(override->floor, ROUND_DOWN).text);
    if (*override->reason)
        text_format(text, " The reason given: %s", override->reason);
}

static void explain_override(const Override *override, uint64_t now, Text *fields)
{
    char buffer[SENTENCE_SIZE];
    Text terms = TEXT_ON(buffer);
    explain_override_terms(override, &terms);
    explain_say(fields, NULL, "summary",
                "All mail is accepted for %s more, under an override by %s.%s",
                duration_phrase(excess_u64(override->until, now)).text, override->by, terms.data);
}

static const char *is_or_would_be(const Snapshot *snapshot)
{
    const bool only_exchange =
        snapshot_exchange_enforces(snapshot) && !snapshot_is_obeyed(snapshot);
    return snapshot->plan->config->number[KEY_EnforceDecisions] && !only_exchange ? "is"
                                                                                  : "would be";
}

static void explain_delay(const Snapshot *snapshot, Text *fields)
{
    const Plan *plan = snapshot->plan;
    const Config *config = plan->config;
    const State *state = &snapshot->state;
    const uint64_t base = config->number[KEY_SMTPBaseThrottlingDelayInterval];
    const uint64_t step = config->number[KEY_SMTPStepThrottlingDelayInterval];
    bool pressed = false;
    for (size_t i = 0; i < plan->count; i++)
        pressed |= plan->resources[i].effect == EFFECT_TARPITS &&
                   state->resources[i].level != LEVEL_NORMAL;
    char buffer[SENTENCE_SIZE];
    Text why = TEXT_ON(buffer);
    if (state->delay_ms == base) {
        text_add(&why, ", as it always is (");
        explain_key(config, KEY_SMTPBaseThrottlingDelayInterval, &why);
        text_add(&why, ")");
    } else if (state->suspects_memory && !pressed) {
        text_add(&why, ", until the next interval shows whether a rise in the memory load lasts");
    } else if (!pressed) {
        const uint64_t intervals = (state->delay_ms - base + step - 1) / step;
        text_format(
            &why, "; its cause has passed, and the tarpit winds down by itself in %s",
            duration_phrase(intervals * config->number[KEY_ResourceMonitoringInterval]).text);
    }
    explain_say(fields, NULL, "summary", "MAIL FROM %s held for %s%s.", is_or_would_be(snapshot),
                duration_phrase(state->delay_ms).text, why.data);
}

static void explain_mail(const Snapshot *snapshot, uint64_t now, Text *fields)
{
    const Config *config = snapshot->plan->config;
    const State *state = &snapshot->state;
    char buffers[2][64];
    Text refused = TEXT_ON(buffers[0]);
    Text accepted = TEXT_ON(buffers[1]);
    for (Source source = 0; source < SOURCE_COUNT; source++)
        text_join(policy_decide_for(state, source).verdict == VERDICT_REJECT ? &refused : &accepted,
                  ", ", source_table[source].name);
    if (health_blockage(snapshot))
        explain_say(fields, NULL, "summary", "No mail can pass the gate. %s",
                    health_blockage(snapshot));
    else if (!config->number[KEY_EnableResourceMonitoring])
        fields_add(fields, NULL, "summary",
                   "All mail is accepted: EnableResourceMonitoring is false.");
    else if (state->override)
        explain_override(&snapshot->override, now, fields);
    else if (refused.size == 0 && snapshot_exchange_enforces(snapshot))
        fields_add(fields, NULL, "summary", "By our level, no mail would be refused.");
    else if (refused.size == 0)
        fields_add(fields, NULL, "summary", "No mail is refused.");
    else if (accepted.size == 0)
        explain_say(fields, NULL, "summary", "All mail %s refused with " REFUSAL_REPLY ".",
                    is_or_would_be(snapshot));
    else
        explain_say(fields, NULL, "summary",
                    "Mail from %s %s refused with 452 4.3.1; mail from %s is not.", refused.data,
                    is_or_would_be(snapshot), accepted.data);
    if (policy_decide_for(state, SOURCE_EXCHANGE).verdict == VERDICT_DELAY)
        explain_delay(snapshot, fields);
    if (state->pressure.overall != LEVEL_NORMAL && !snapshot_is_enforced(snapshot))
        fields_add(fields, NULL, "summary", NOTHING_ENFORCES);
}

static void explain_faults(const Snapshot *snapshot, Text *fields)
{
    for (Fault fault = 0; fault < FAULT_COUNT; fault++)
        if (*snapshot->faults[fault] && snapshot->faults[fault] != health_blockage(snapshot))
            fields_add(fields, NULL, "summary", snapshot->faults[fault]);
    for (size_t i = 0; i < snapshot->plan->count; i++)
        if (*snapshot->facts[i].note)
            explain_say(fields, NULL, "summary", "%s may be unguarded: %s.",
                        snapshot->plan->resources[i].name, snapshot->facts[i].note);
}

static bool presses(const Snapshot *snapshot, size_t index, Level above)
{
    return snapshot->state.resources[index].level > above &&
           snapshot->plan->resources[index].effect != EFFECT_ADVISES;
}

/* True if the disk would not have reached its level with the reserve of real servers. */
static bool lesser_reserve_would_ease(const Config *config, const Resource *resource,
                                      const ResourceState *it)
{
    if (it->refuses_at == LEVEL_NORMAL || resource->rule->formula != FORMULA_LOG_RESERVE)
        return false;
    const Thresholds lesser =
        thresholds_with(config, resource, it->reading.size, LOG_RESERVE_LESSER);
    return policy_next_level(LEVEL_NORMAL, it->reading.amount, &lesser) <
           policy_next_level(LEVEL_NORMAL, it->reading.amount, &it->thresholds);
}

static void explain_cause(const Snapshot *snapshot, size_t index, Text *fields)
{
    const Config *config = snapshot->plan->config;
    const Resource *resource = &snapshot->plan->resources[index];
    const ResourceState *it = &snapshot->state.resources[index];
    const Key depth = resource->rule->depth;
    char buffer[SENTENCE_SIZE];
    Text effect = TEXT_ON(buffer);
    if (!resource_counts(resource))
        text_add(&effect, " It only warns, and refuses no mail.");
    else if (depth != NO_KEY && it->streak <= config->number[depth])
        text_format(&effect, " It refuses mail if that lasts %s more (%s).",
                    duration_phrase((config->number[depth] + 1 - it->streak) *
                                    config->number[KEY_ResourceMonitoringInterval])
                        .text,
                    config->name[depth]);
    if (lesser_reserve_would_ease(config, resource, it))
        text_add(&effect, " Real Exchange servers keep a smaller reserve for the log, and would "
                          "not have gone this far: LogDiskReserve=Lesser does the same.");
    explain_say(fields, NULL, "cause", "%s has been %s for %s, since %s.%s", resource->name,
                level_names[it->level], duration_phrase(excess_u64(snapshot->time, it->since)).text,
                time_phrase(it->since / SECOND * SECOND).text, effect.data);
}

/* On one volume, space freed for the disk that needs most serves the others too. */
static bool is_covered(const Snapshot *snapshot, size_t index, Level target)
{
    const uint64_t own = relief_amount(&snapshot->state.resources[index], target);
    for (size_t other = 0; other < snapshot->plan->count; other++) {
        const uint64_t others = relief_amount(&snapshot->state.resources[other], target);
        if (snapshot_same_volume(snapshot, index, other) && presses(snapshot, other, target) &&
            (others > own || (others == own && other < index)))
            return true;
    }
    return false;
}

static void explain_remedies(const Snapshot *snapshot, Level target, const char *name, Text *fields)
{
    for (size_t i = 0; i < snapshot->plan->count; i++)
        if (presses(snapshot, i, target) && !is_covered(snapshot, i, target)) {
            char buffer[SENTENCE_SIZE];
            Text remedy = TEXT_ON(buffer);
            relief_describe(snapshot, i, target, &remedy);
            fields_add(fields, NULL, name, remedy.data);
        }
}

static bool is_short_of_space(const Snapshot *snapshot, size_t index)
{
    return snapshot->plan->resources[index].measure == MEASURE_DISK &&
           *snapshot->facts[index].volume &&
           (snapshot->state.resources[index].level != LEVEL_NORMAL ||
            snapshot->facts[index].outlook.is_near);
}

/* Once for each volume. */
static void point_to_space(const Snapshot *snapshot, Text *fields)
{
    for (size_t i = 0; i < snapshot->plan->count; i++) {
        bool is_due = is_short_of_space(snapshot, i);
        for (size_t other = 0; is_due && other < i; other++)
            is_due =
                !(is_short_of_space(snapshot, other) && snapshot_same_volume(snapshot, i, other));
        /* A backslash before the closing quote would escape it. */
        const Span volume = path_trim(span_of(snapshot->facts[i].volume));
        if (is_due)
            explain_say(fields, NULL, "next_step",
                        "To see what grew on %.*s, run: bpctl space \"%.*s\"", SPAN_ARGS(volume),
                        SPAN_ARGS(volume));
    }
}

void explain_write(const Snapshot *snapshot, uint64_t now, Text *fields)
{
    const Plan *plan = snapshot->plan;
    fields_add(fields, NULL, "level", level_names[snapshot->state.pressure.overall]);
    exchange_write_fields(snapshot, fields);
    exchange_write_sentences(snapshot, NULL, "summary", fields);
    explain_mail(snapshot, now, fields);
    explain_faults(snapshot, fields);
    for (size_t i = 0; i < plan->count; i++)
        if (presses(snapshot, i, LEVEL_NORMAL))
            explain_cause(snapshot, i, fields);
    explain_remedies(snapshot, LEVEL_NORMAL, "remedy", fields);
    explain_remedies(snapshot, LEVEL_MEDIUM, "partial_remedy", fields);
    point_to_space(snapshot, fields);
    if (snapshot->config_errors)
        fields_add(
            fields, NULL, "summary",
            "The config has an error, so the last good settings are in force: see bpctl status.");
    fields_add(fields, NULL, "config", plan->config->files[0].path);
    fields_add(fields, NULL, "rules", plan->set->names[0]);
    for (size_t i = 0; i < plan->count; i++)
        explain_resource(snapshot, i, fields);
}
