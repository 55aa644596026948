#include "monitor/wording/health.h"

#include "monitor/rules/volumes.h"
#include "monitor/wording/outcome_words.h"
#include "monitor/wording/volume_warning_words.h"
#include "monitor/wording/warnings.h"

#include <string.h>

#define FIND(report, grade, ...)                                                                   \
    (raise_health(report, grade), report_say(report, &(report)->findings, __VA_ARGS__))

static const Health health_of_level[LEVEL_COUNT] = {HEALTH_OK, HEALTH_WARNING, HEALTH_CRITICAL};

static void raise_health(Report *report, Health health)
{
    report->health = health > report->health ? health : report->health;
}

static void assess_resource(Report *report, const Snapshot *snapshot, size_t index)
{
    const ResourceReport *it = &report->resources[index];
    const Resource *resource = &snapshot->plan->resources[index];
    /* A disk that is gone is no better than a full one. A folder that cannot be read is unguarded,
       which is worse than a counter that is unknown. */
    if (it->unreadable)
        FIND(report,
             it->measure == MEASURE_DISK ? HEALTH_CRITICAL
             : *resource->spool          ? HEALTH_WARNING
                                         : HEALTH_UNKNOWN,
             "%s is unreadable: %s", it->name, it->note);
    else if (snapshot_is_in_doubt(snapshot, index))
        FIND(report, strstr(it->note, VOLUME_DOUBT_STEP) ? HEALTH_CRITICAL : HEALTH_WARNING,
             "%s: %s", it->name, it->note);
    char buffer[NOTE_SIZE];
    Text drive = TEXT_ON(buffer);
    if (it->has_volume)
        text_format(&drive, "%s has %s free: ", it->volume, size_phrase(it->free, ROUND_DOWN).text);
    if (it->level != LEVEL_NORMAL)
        FIND(report,
             resource->effect != EFFECT_WARNS ? HEALTH_OK
             : it->measure == MEASURE_DISK    ? health_of_level[it->level]
                                              : HEALTH_WARNING,
             "%s%s is %s%s%s", drive.data, it->name, level_names[it->level],
             *it->reporter ? ", reported by " : "", it->reporter);
    else if (it->medium_soon)
        FIND(report, HEALTH_WARNING, "%s%s reaches Medium in about %s", drive.data, it->name,
             duration_phrase(it->medium_in_ms).text);
}

static void assess_volume(Report *report, const Snapshot *snapshot, size_t index)
{
    for (VolumeWarning it = 0; it < VOLUME_WARNING_COUNT; it++) {
        if (!volume_warning_is_shown(snapshot, index, it))
            continue;
        char buffer[VOLUME_WARNING_SIZE];
        Text words = TEXT_ON(buffer);
        volume_warning_describe(snapshot, index, it, &words);
        FIND(report, HEALTH_WARNING, "%s", words.data);
    }
}

static void assess_flow(Report *report, const Outcome *outcome)
{
    if (report->has_exchange_level && report->exchange_level != LEVEL_NORMAL)
        FIND(report, health_of_level[report->exchange_level], "Exchange's own level is %s",
             level_names[report->exchange_level]);
    else if (outcome->flow == FLOW_EXCHANGE_MEDIUM)
        FIND(report, HEALTH_WARNING, "Exchange's own pressure increased");
    else if (report->has_exchange && report->exchange_state == EXCHANGE_UNREADABLE)
        FIND(report, HEALTH_OK, "Exchange's own level is unknown");
    else if (report->has_exchange && report->exchange_state == EXCHANGE_STOPPED)
        FIND(report, HEALTH_CRITICAL, "Exchange's transport service is not running");
    if (outcome->flow == FLOW_SOME_REFUSED || outcome->flow == FLOW_INTERNET_REFUSED ||
        outcome->flow == FLOW_ALL_REFUSED)
        FIND(report, flow_is_outage(outcome->flow) ? HEALTH_CRITICAL : HEALTH_WARNING, "%s",
             flow_words[outcome->flow]);
}

static void assess_senders(Report *report, const Snapshot *snapshot, const Outcome *outcome)
{
    const HeavySenders *heavy = &snapshot->deferrals.heavy;
    static const char *const floods[] = {
        [FLOOD_OF_ONE] = "one sender's mail piles up",
        [FLOOD_OF_SEVERAL] = "mail piles up from several senders",
        [FLOOD_OF_STRANGERS] = "many strangers flood the server",
        [FLOOD_IN_DOUBT] = "mail piles up from senders that cannot yet be told apart"};
    const FloodKind flood = heavy_flood_kind(heavy);
    const char *refused =
        !outcome->refuses_heavy || (heavy->refused == 0 && heavy->doubt_since == 0) ? ""
        : flood == FLOOD_OF_ONE ? ", and is refused"
        : heavy->refused < heavy_flooders(heavy) || heavy->defers_in_doubt
            ? ", and some are refused"
            : ", and they are refused";
    if (heavy_only_sends_much(heavy))
        FIND(report, HEALTH_WARNING, "%s unusually much%s",
             flood == FLOOD_OF_ONE ? "a login sends" : "several logins send", refused);
    else if (flood != FLOOD_NONE)
        FIND(report, HEALTH_WARNING, "%s%s", floods[flood], refused);
    if (outcome->holds_in_doubt)
        FIND(report, HEALTH_WARNING, "some busy senders are kept waiting");
    if (report->is_stuck)
        FIND(report, HEALTH_WARNING, "the queue is stuck with %s messages",
             count_phrase(snapshot->backlog.last.count).text);
    if (outcome->blocked > 0)
        FIND(report, HEALTH_OK, "blocked senders: %zu", outcome->blocked);
}

static void assess_guard(Report *report, const Snapshot *snapshot, const Outcome *outcome)
{
    if (report->has_override)
        FIND(report, HEALTH_WARNING, "an override accepts all mail for %s",
             duration_phrase(report->override_remaining_ms).text);
    if (report->is_muted)
        FIND(report, HEALTH_OK, "alerts are muted");
    if (plan_lacks_queue_folder(snapshot->plan))
        FIND(report, HEALTH_WARNING, NO_QUEUE_ADVICE);
    if (!report->monitoring)
        FIND(report, HEALTH_WARNING, "monitoring is off");
    char buffer[SENTENCE_SIZE];
    Text cure = TEXT_ON(buffer);
    guard_add_cure(snapshot, outcome, &cure);
    if (guard_only_watches(outcome->guard))
        FIND(report, outcome->guard == GUARD_UNDECIDED ? HEALTH_WARNING : HEALTH_OK,
             "Watching only%s%s", cure.size > 0 ? ". " : "", cure.data);
    if (guard_is_missing(outcome->guard))
        FIND(report, HEALTH_WARNING, "no mail server has asked %s, so mail is not guarded. %s",
             outcome->guard == GUARD_SILENT ? "for over a day" : "yet", cure.data);
}

static void assess_faults(Report *report, const Snapshot *snapshot, const Outcome *outcome)
{
    if (snapshot->config_errors) {
        Span errors = span_of(snapshot->config_errors->lines);
        const Span first = span_cut(&errors, "\n");
        FIND(report, snapshot->config_errors->has_missing_file ? HEALTH_CRITICAL : HEALTH_WARNING,
             "config error: %.*s", SPAN_ARGS(first));
    }
    for (Fault fault = 0; fault < FAULT_COUNT; fault++) {
        const bool blocks = fault == outcome->blockage;
        if (*snapshot->faults[fault])
            FIND(report, blocks ? HEALTH_CRITICAL : HEALTH_WARNING, "%s fault%s: %s",
                 fault_kinds[fault].name, blocks ? ", no mail can pass" : "",
                 snapshot->faults[fault]);
    }
}

void health_assess(Report *report, const Snapshot *snapshot, const Outcome *outcome)
{
    report->health = HEALTH_OK;
    FIND(report, health_of_level[report->level], "level %s", level_names[report->level]);
    assess_flow(report, outcome);
    assess_faults(report, snapshot, outcome);
    for (size_t index = 0; index < report->resource_count; index++)
        assess_resource(report, snapshot, index);
    for (size_t index = 0; index < report->resource_count; index++)
        assess_volume(report, snapshot, index);
    assess_senders(report, snapshot, outcome);
    assess_guard(report, snapshot, outcome);
}
