#include "monitor/wording/status.h"

#include "monitor/wording/exchange_words.h"
#include "monitor/wording/health.h"
#include "monitor/wording/warnings.h"

static void add_disk(const Snapshot *snapshot, size_t index, Text *fields)
{
    static const char *const free_names[MARK_TRIO] = {"normal_free", "medium_free", "high_free"};
    const Resource *disk = &snapshot->plan->resources[index];
    const ResourceState *it = &snapshot->state.resources[index];
    fields_add(fields, disk->name, "path", disk->target);
    if (!it->has_value)
        return;
    fields_add(fields, disk->name, "volume", snapshot->facts[index].volume);
    fields_add_number(fields, disk->name, "size", it->reading.size);
    fields_add_number(fields, disk->name, "free", it->reading.size - it->reading.amount);
    for (Mark mark = 0; disk->in_bytes && mark < MARK_TRIO; mark++)
        fields_add_number(fields, disk->name, free_names[mark], it->thresholds.free[mark]);
}

static void add_facts(const Snapshot *snapshot, size_t index, Text *fields)
{
    const char *name = snapshot->plan->resources[index].name;
    const Facts *facts = &snapshot->facts[index];
    char buffer[NOTE_SIZE];
    Text reporter = TEXT_ON(buffer);
    count_report_describe(&facts->report, snapshot->now, &reporter);
    if (*facts->note)
        fields_add(fields, name, "note", facts->note);
    if (reporter.size > 0)
        fields_add(fields, name, "reporter", reporter.data);
    if (facts->outlook.has_estimate && snapshot->state.resources[index].level == LEVEL_NORMAL) {
        fields_add_number(fields, name, "medium_in_ms", facts->outlook.medium_in_ms);
        fields_add_bool(fields, name, "medium_soon", facts->outlook.is_near);
    }
    if (facts->weekly.has_estimate)
        fields_add_number(fields, name, "medium_at_weekly_rate_ms", facts->weekly.medium_in_ms);
}

static void add_resource(const Snapshot *snapshot, size_t index, Text *fields)
{
    static const char *const mark_names[MARK_COUNT] = {"normal", "medium", "high",
                                                       "high_to_medium"};
    const Resource *resource = &snapshot->plan->resources[index];
    const ResourceState *it = &snapshot->state.resources[index];
    const uint64_t *shown = it->thresholds.shown;
    const char *name = resource->name;
    fields_add(fields, NULL, "resource", name);
    fields_add(fields, name, "measure", measure_names[resource->measure]);
    if (it->has_value)
        fields_add_number(fields, name, "value", it->value);
    else
        fields_add(fields, name, "value", "");
    fields_add(fields, name, "level", level_names[it->level]);
    for (Mark mark = 0; it->has_thresholds && mark < MARK_COUNT; mark++)
        if (mark != MARK_EASE || shown[mark] != shown[MARK_MEDIUM])
            fields_add_number(fields, name, mark_names[mark], shown[mark]);
    fields_add(fields, name, "since", time_phrase(it->since / SECOND * SECOND).text);
    fields_add_number(fields, name, "streak", it->streak);
    fields_add_bool(fields, name, "refuses", resource_counts(resource));
    fields_add_bool(fields, name, "refusing", it->refuses_at != LEVEL_NORMAL);
    fields_add_bool(fields, name, "unreadable", it->unreadable);
    if (resource->measure == MEASURE_DISK)
        add_disk(snapshot, index, fields);
    if (resource->measure == MEASURE_PROCESS && it->has_value)
        fields_add_number(fields, name, "bytes", it->reading.amount);
    add_facts(snapshot, index, fields);
}

static void add_decisions(const State *state, Text *fields)
{
    for (Source source = 0; source < SOURCE_COUNT; source++) {
        const Decision decision = policy_decide_for(state, source);
        fields_add(fields, source_table[source].name, "action", verdict_names[decision.verdict]);
        fields_add_number(fields, source_table[source].name, "delay_ms", decision.delay_ms);
    }
    for (Action action = 0; action < ACTION_COUNT; action++)
        if (state->actions[action])
            fields_add(fields, NULL, "action", action_names[action]);
}

static void add_enforcers(const Snapshot *snapshot, Text *fields)
{
    fields_add_bool(fields, NULL, "enforce", snapshot->plan->config->number[KEY_EnforceDecisions]);
    if (snapshot_exchange_enforces(snapshot))
        fields_add(fields, NULL, "enforcer", "exchange");
    if (snapshot_pipe_enforces(snapshot))
        fields_add(fields, NULL, "enforcer", "pipe");
    for (FrontEnd front_end = 0; front_end < FRONT_END_COUNT; front_end++) {
        const FrontEndStatus *status = &snapshot->activity.front_ends[front_end];
        const char *name = front_end_names[front_end];
        if (snapshot_front_end_enforces(snapshot, front_end))
            fields_add(fields, NULL, "enforcer", name);
        fields_add_bool(fields, name, "listening", status->listening);
        fields_add_number(fields, name, "sessions", status->sessions);
        fields_add_number(fields, name, "held", status->held);
        for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
            fields_add_number(fields, name, count_names[verdict], status->messages[verdict]);
    }
}

void status_write_messages(Text *fields, const char *name, const Messages *messages)
{
    static char buffer[MESSAGES_LIST_SIZE];
    Text lines = TEXT_ON(buffer);
    config_list_messages(messages, &lines);
    fields_add_lines(fields, name, lines.data);
}

/* What may be long comes last, so that a client with little room still gets the decisions. */
void status_write(const Snapshot *snapshot, uint64_t now, Text *fields)
{
    const Plan *plan = snapshot->plan;
    const State *state = &snapshot->state;
    static char buffer[WARNINGS_SIZE];
    Text lines = text_on(buffer, HEALTH_FINDINGS_SIZE);
    fields_add_number(fields, NULL, "protocol", 1);
    fields_add(fields, NULL, "level", level_names[state->pressure.overall]);
    fields_add(fields, NULL, "health", health_names[health_assess(snapshot, now, &lines)]);
    fields_add(fields, NULL, "version", BP_VERSION);
    fields_add(fields, NULL, "config", plan->config->files[0].path);
    fields_add_bool(fields, NULL, "defaults", plan->config->files[0].missing);
    fields_add(fields, NULL, "rules", plan->set->names[0]);
    fields_add_bool(fields, NULL, "monitoring", plan->config->number[KEY_EnableResourceMonitoring]);
    add_decisions(state, fields);
    add_enforcers(snapshot, fields);
    exchange_write_fields(snapshot, fields);
    exchange_write_sentences(snapshot, EXCHANGE_SCOPE, "summary", fields);
    if (state->override) {
        fields_add_number(fields, "override", "remaining_ms",
                          excess_u64(snapshot->override.until, now));
        fields_add(fields, "override", "by", snapshot->override.by);
        if (*snapshot->override.reason)
            fields_add(fields, "override", "reason", snapshot->override.reason);
        if (snapshot->override.floor > 0)
            fields_add_number(fields, "override", "until_free", snapshot->override.floor);
    }
    if (snapshot->traces)
        fields_add(fields, NULL, "traces", snapshot->traces);
    for (Fault fault = 0; fault < FAULT_COUNT; fault++)
        if (*snapshot->faults[fault])
            fields_add(fields, NULL, "fault", fault_names[fault]);
    for (size_t i = 0; i < plan->count; i++)
        add_resource(snapshot, i, fields);
    fields_add_lines(fields, "finding", lines.data);
    if (snapshot->config_errors)
        status_write_messages(fields, "config_error", snapshot->config_errors);
    lines = TEXT_ON(buffer);
    warnings_list(snapshot, &lines);
    text_mark_cut(&lines, "...\n");
    fields_add_lines(fields, "warning", lines.data);
}
