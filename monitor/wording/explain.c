#include "monitor/wording/explain.h"

#include "config/base/path.h"
#include "monitor/clean/pass_words.h"
#include "monitor/wording/outcome_words.h"
#include "monitor/wording/relief.h"
#include "monitor/wording/top_sender_words.h"
#include "monitor/wording/warnings.h"

#include <inttypes.h>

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

void explain_say_step(Report *report, const char *format, ...)
{
    char buffer[SENTENCE_SIZE];
    Text step = TEXT_ON(buffer);
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&step, format, arguments);
    va_end(arguments);
    report_add_line(report, &report->next_steps, span_of(buffer));
    if (!*report->first_step)
        report->first_step = report_keep(report, span_of(buffer));
}

void explain_say_root_cause(Report *report, const char *sentence)
{
    report_add_line(report, &report->causes, span_of(sentence));
    if (!*report->main_cause)
        report->main_cause = report_keep(report, span_of(sentence));
}

static void add_summary(Report *report, const Snapshot *snapshot, const Outcome *outcome)
{
    const char *const parts[] = {report->mail, report->exchange_summary, report->connections};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        EACH_LINE (line, parts[i])
            report_add_line(report, &report->summary, line);
    for (Fault fault = 0; fault < FAULT_COUNT; fault++)
        if (*snapshot->faults[fault] && fault != outcome->blockage)
            report_add_line(report, &report->summary, span_of(snapshot->faults[fault]));
    EACH_RESOURCE (it, report)
        if (*it->note)
            report_say(report, &report->summary, "%s may be unguarded: %s.", it->name, it->note);
    if (plan_lacks_queue_folder(snapshot->plan))
        report_say(report, &report->summary, NO_QUEUE_ADVICE);
    if (report->is_muted)
        report_say(report, &report->summary, "Alerts are muted until %s.",
                   time_phrase(report->muted_until / SECOND * SECOND).text);
    if (*report->config_errors)
        report_say(
            report, &report->summary,
            "The config has an error, so the last good settings are in force: see bpctl status.");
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

static void explain_cause(Report *report, const Snapshot *snapshot, size_t index)
{
    const Config *config = snapshot->plan->config;
    const Resource *resource = &snapshot->plan->resources[index];
    const ResourceState *it = &snapshot->state.resources[index];
    const Key depth = resource->rule->depth;
    char buffer[SENTENCE_SIZE];
    Text effect = TEXT_ON(buffer);
    if (!resource_counts(resource) && resource->measure == MEASURE_DISK && it->level == LEVEL_HIGH)
        text_add(&effect, " BackPressure refuses no mail for it, but whatever writes there fails "
                          "once it is full.");
    else if (!resource_counts(resource))
        text_add(&effect, " It only warns, and refuses no mail.");
    else if (resource->rule->is_queue && snapshot->state.spares_queue)
        text_add(&effect, snapshot->deferrals.heavy.waiting > 0
                              ? " It holds up only the senders whose mail has filled it."
                              : " It holds up no other sender while its cause is sought.");
    else if (policy_only_delays(snapshot->plan, index))
        text_add(&effect, " It refuses no sender who did not fill it.");
    else if (depth != NO_KEY && it->streak <= config->number[depth])
        text_format(&effect, " It %s mail if that lasts %s more (%s).",
                    report->guard == GUARD_ENFORCED ? "refuses" : "would refuse",
                    duration_phrase((config->number[depth] + 1 - it->streak) *
                                    config->number[KEY_ResourceMonitoringInterval])
                        .text,
                    config->name[depth]);
    if (lesser_reserve_would_ease(config, resource, it))
        text_add(&effect, " Real Exchange servers keep a smaller reserve for the log, and would "
                          "not have gone this far: LogDiskReserve=Lesser does the same.");
    const uint64_t age = excess_u64(snapshot->time, it->since);
    char length_buffer[SENTENCE_SIZE];
    Text length = TEXT_ON(length_buffer);
    if (age >= SECOND)
        text_format(&length, " for %s%s,", it->is_since_start ? "at least " : "",
                    duration_phrase(age).text);
    report_say(report, &report->causes, "%s has been %s%s since %s%s.%s", resource->name,
               level_names[it->level], length.data, time_phrase(it->since / SECOND * SECOND).text,
               it->is_since_start ? " or earlier" : "", effect.data);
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

static void explain_remedies(Report *report, const Snapshot *snapshot, Level target,
                             const char **remedies)
{
    for (size_t i = 0; i < snapshot->plan->count; i++)
        if (presses(snapshot, i, target) && !is_covered(snapshot, i, target)) {
            char buffer[SENTENCE_SIZE];
            Text remedy = TEXT_ON(buffer);
            relief_describe(snapshot, i, target, &remedy);
            report_add_line(report, remedies, span_of(remedy.data));
        }
}

static void add_cures(Report *report, const Snapshot *snapshot, const Outcome *outcome)
{
    if (outcome->flow == FLOW_BLOCKED)
        report->main_cause = report_keep(report, span_of(snapshot->faults[outcome->blockage]));
    if (outcome->blockage == FAULT_GATE)
        explain_say_step(report,
                         "Stop the program that has the gate's port, or correct SmtpGateListen.");
    else if (outcome->flow == FLOW_BLOCKED)
        explain_say_step(
            report,
            "See that the mail server at %s is running, and read its log. Mail flows again "
            "by itself once it works.",
            snapshot->plan->config->text[KEY_SmtpGateBackend]);
    else if (outcome->flow == FLOW_EXCHANGE_STOPPED)
        explain_say_step(report,
                         "To start Exchange's transport, run: sc.exe start MSExchangeTransport");
    else if (outcome->flow == FLOW_EXCHANGE_MEDIUM || outcome->flow == FLOW_EXCHANGE_HIGH)
        explain_say_step(
            report,
            "Exchange's event 15004 in the Application log names the cause. Save it as text, "
            "and run: bpctl explain --event FILE");
}

/* Once for each volume that is short or soon will be, the worst first. */
static void point_to_space(Report *report, const Snapshot *snapshot)
{
    const Pass *pass = &snapshot->keeper.pass;
    for (const ResourceReport *next = report_next_volume(report, NULL);
         next && (next->level != LEVEL_NORMAL || next->medium_soon);
         next = report_next_volume(report, next)) {
        /* A backslash before the closing quote would escape it. */
        const Span volume = path_trim(span_of(next->volume));
        if (next->medium_soon)
            report_say(report, &report->next_steps,
                       "Free space on %.*s within about %s, when it reaches Medium.",
                       SPAN_ARGS(volume), duration_phrase(next->medium_in_ms).text);
        const PassVolume *known = pass_find_volume(pass, next->volume);
        const Facts *facts = &snapshot->facts[next - report->resources];
        if (known && facts->has_cause) {
            char buffer[SENTENCE_SIZE];
            Text cause = TEXT_ON(buffer);
            pass_words_cause(known, facts->cause_age_ms, &cause);
            /* What fills one volume is not why another is short, or why a queue refuses mail. */
            if (next == report_next_volume(report, NULL) &&
                (next->refusing || snapshot->state.refuses_at == LEVEL_NORMAL))
                explain_say_root_cause(report, cause.data);
            else
                report_add_line(report, &report->causes, span_of(cause.data));
        }
        if (known && known->cleanable > 0)
            explain_say_step(report,
                             "%s of old logs can go. To see which, run this, then again with "
                             "--yes: bpctl clean \"%.*s\"",
                             size_phrase(known->cleanable, ROUND_DOWN).text, SPAN_ARGS(volume));
        explain_say_step(report, "To see what grew on %.*s, run: bpctl space \"%.*s\"",
                         SPAN_ARGS(volume), SPAN_ARGS(volume));
        const char *unwatched = snapshot->plan->config->text[KEY_UnwatchedVolumes];
        if (plan_found_volume(snapshot->plan, (size_t)(next - report->resources)))
            explain_say_step(
                report, "If %.*s is meant to be full, run: bpctl set UnwatchedVolumes \"%s%s%.*s\"",
                SPAN_ARGS(volume), unwatched, *unwatched ? "," : "", SPAN_ARGS(volume));
    }
}

static void point_to_delivery(Report *report, const Snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->plan->count; i++) {
        if (!snapshot->plan->resources[i].rule->is_delivery_queue ||
            !presses(snapshot, i, LEVEL_NORMAL))
            continue;
        report_say(report, &report->causes, "%s messages wait in Exchange's delivery queues.",
                   count_phrase(snapshot->state.resources[i].value).text);
        explain_say_step(
            report,
            "To see where they cannot go, and why, run: Get-Queue | Sort-Object MessageCount "
            "-Descending | Select-Object -First 10 NextHopDomain, MessageCount, LastError");
        explain_say_step(report, "%s", mail_server_senders_step(snapshot->plan->server));
    }
}

static void point_to_memory(Report *report, const Snapshot *snapshot)
{
    char buffer[SENTENCE_SIZE];
    Text cause = TEXT_ON(buffer);
    text_format(&cause, "The largest programs are %s.", snapshot->largest_processes);
    for (size_t i = 0; i < report->resource_count; i++) {
        const ResourceReport *it = &report->resources[i];
        if (it->measure == MEASURE_MEMORY_LOAD && *snapshot->largest_processes) {
            if (presses(snapshot, i, LEVEL_NORMAL))
                explain_say_root_cause(report, cause.data);
            else
                report_add_line(report, &report->causes, span_of(cause.data));
        }
        if (it->has_address_space && (it->level != LEVEL_NORMAL || it->medium_soon))
            explain_say_step(report,
                             "Restart %s soon. It is a 32-bit program, which fails at %s however "
                             "much memory is free.",
                             snapshot->plan->resources[i].target,
                             size_phrase(it->address_space, ROUND_DOWN).text);
    }
}

static void point_to_lost_volumes(Report *report, const Snapshot *snapshot)
{
    for (size_t i = 0; i < report->resource_count; i++)
        if (report->resources[i].unreadable && plan_found_volume(snapshot->plan, i))
            explain_say_step(report,
                             "Bring %s back, or if it has gone for good, run: bpctl reload "
                             "--accept-volumes",
                             snapshot->plan->resources[i].target);
}

void explain_add(Report *report, const Snapshot *snapshot, const Outcome *outcome, Names names)
{
    add_summary(report, snapshot, outcome);
    for (size_t i = 0; i < report->resource_count; i++)
        if (presses(snapshot, i, LEVEL_NORMAL))
            explain_cause(report, snapshot, i);
    explain_remedies(report, snapshot, LEVEL_NORMAL, &report->remedies);
    explain_remedies(report, snapshot, LEVEL_MEDIUM, &report->partial_remedies);
    add_cures(report, snapshot, outcome);
    /* Spam that leaves is not why something is short, so it is not the first thing to cure. */
    const bool only_sends_much = heavy_only_sends_much(&snapshot->deferrals.heavy);
    if (!only_sends_much)
        queue_words_explain_heavy(report, snapshot, names);
    point_to_space(report, snapshot);
    queue_words_explain_backlog(report, snapshot);
    point_to_delivery(report, snapshot);
    top_sender_words_explain(report, snapshot, names);
    point_to_memory(report, snapshot);
    point_to_lost_volumes(report, snapshot);
    if (snapshot->config_errors)
        explain_say_step(
            report, "%s",
            snapshot->config_errors->has_missing_file
                ? "Put that file back. state\\last-good.config has a copy of its settings."
                : "Mend the config. To list its errors, run: bpctl config");
    if (only_sends_much)
        queue_words_explain_heavy(report, snapshot, names);
    Span causes = span_of(report->causes);
    if (!*report->main_cause && causes.size > 0)
        report->main_cause = report_keep(report, span_cut(&causes, "\n"));
    for (size_t i = 0; i < report->resource_count; i++)
        explain_resource(report, snapshot, i);
}
