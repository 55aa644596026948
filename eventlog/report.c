/* The report inside an event. Admins' scripts match Exchange's labels, so it stays in English. */
#include "eventlog/events.h"

#include "config/base/path.h"
#include "monitor/rules/outcome.h"
#include "monitor/wording/relief.h"

#include <inttypes.h>

static void add_label(const Snapshot *snapshot, size_t index, Text *text)
{
    const Resource *resource = &snapshot->plan->resources[index];
    const Rule *rule = resource->rule;
    const Span folder = path_trim(span_of(resource->target));
    text_add(text, rule->label ? rule->label : resource->name);
    if (resource->measure == MEASURE_DISK)
        text_format(text, " (\"%.*s\\%s\")", SPAN_ARGS(folder), rule->file ? rule->file : "");
}

static void add_resource(const Snapshot *snapshot, size_t index, Text *text)
{
    const ResourceState *it = &snapshot->state.resources[index];
    const uint64_t *shown = it->thresholds.shown;
    const Measure measure = snapshot->plan->resources[index].measure;
    const char *unit = measure_unit(measure);
    add_label(snapshot, index, text);
    /* Exchange's form has no way to say "no value". */
    text_format(text, " = %" PRIu64 "%s ", it->has_value ? it->value : 0, unit);
    if (measure == MEASURE_MEMORY_LOAD)
        text_format(text, "[limit is %" PRIu64 "%% to start dehydrating messages.]\n",
                    shown[MARK_HIGH]);
    else
        text_format(text, "[%s] [Normal=%" PRIu64 "%s Medium=%" PRIu64 "%s High=%" PRIu64 "%s]\n",
                    level_names[it->level], shown[MARK_NORMAL], unit, shown[MARK_MEDIUM], unit,
                    shown[MARK_HIGH], unit);
}

/* Adds a section's heading before its first line, so an empty section is left out. */
static void open_section(Text *text, const char **heading)
{
    text_add(text, *heading);
    *heading = "";
}

static void add_resources(const Snapshot *snapshot, bool pressed, const char *heading, Text *text)
{
    for (size_t index = 0; index < snapshot->plan->count; index++) {
        const ResourceState *it = &snapshot->state.resources[index];
        if (!it->unreadable && (it->level != LEVEL_NORMAL) == pressed) {
            open_section(text, &heading);
            add_resource(snapshot, index, text);
        }
    }
}

static void add_components(const Snapshot *snapshot, Text *text)
{
    const char *heading = "\nThe following components are disabled due to back pressure:\n";
    for (Source source = 0; source < SOURCE_COUNT; source++)
        if (policy_decide_for(&snapshot->state, source).verdict == VERDICT_REJECT) {
            open_section(text, &heading);
            text_format(text, "%s\n", source_table[source].component);
        }
}

static void add_our_lines(const Snapshot *snapshot, Text *text)
{
    const char *heading = "\n";
    for (size_t index = 0; index < snapshot->plan->count; index++) {
        const ResourceState *it = &snapshot->state.resources[index];
        if (it->unreadable) {
            open_section(text, &heading);
            add_label(snapshot, index, text);
            text_format(text, " is unreadable: %s.\n", snapshot->facts[index].note);
        } else if (it->level != LEVEL_NORMAL) {
            open_section(text, &heading);
            text_format(text, "%s is %s", snapshot->plan->resources[index].name,
                        level_names[it->level]);
            if (snapshot->plan->resources[index].measure == MEASURE_DISK)
                text_format(text, " with %s free",
                            size_phrase(it->reading.size - it->reading.amount, ROUND_DOWN).text);
            if (snapshot->facts[index].is_at_least)
                text_format(text, " with %s or more", count_phrase(it->value).text);
            text_add(text, ": ");
            relief_describe(snapshot, index, LEVEL_NORMAL, text);
            text_add(text, ".\n");
        }
    }
    const Outcome outcome = outcome_of(snapshot, snapshot->now);
    if (!outcome.enforcers[FRONT_END_GATE].applies &&
        (guard_is_missing(outcome.guard) || guard_only_watches(outcome.guard))) {
        open_section(text, &heading);
        text_format(
            text, "Nothing is enforcing these decisions: %s, so no sender is delayed or refused.\n",
            guard_is_missing(outcome.guard) ? "no mail server has asked for a day"
                                            : "it is watching only");
    }
}

void event_report(const Snapshot *snapshot, Text *text)
{
    text_add(text, "\n");
    add_resources(snapshot, true, "\nThe following resources are under pressure:\n", text);
    add_components(snapshot, text);
    add_resources(snapshot, false, "\nThe following resources are in normal state:\n", text);
    add_our_lines(snapshot, text);
}
