/* The report inside an event. Admins' scripts match Exchange's labels, so it stays in English. */
#include "eventlog/events.h"

#include "monitor/relief.h"

#include <inttypes.h>

static void add_label(const Snapshot *snapshot, Resource resource, Text *text)
{
    text_add(text, resources[resource].label);
    if (resources[resource].kind != KIND_DISK)
        return;
    Span folder = span_of(disk_path(snapshot->config, resource));
    while (folder.size > 0 && span_has(span_of("\\/"), folder.data[folder.size - 1]))
        folder.size--;
    text_format(text, " (\"%.*s\\%s\")", SPAN_ARGS(folder),
                resource == DATABASE_DISK ? "mail.que" : "");
}

static void add_resource(const Snapshot *snapshot, Resource resource, Text *text)
{
    const ResourceState *it = &snapshot->state.resources[resource];
    const uint64_t *shown = it->thresholds.shown;
    const char *unit = resources[resource].kind == KIND_COUNT ? "" : "%";
    add_label(snapshot, resource, text);
    /* Exchange's form has no way to say "no value". */
    text_format(text, " = %" PRIu64 "%s ", it->has_value ? it->value : 0, unit);
    if (resource == PHYSICAL_MEMORY)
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
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        const ResourceState *it = &snapshot->state.resources[resource];
        if (!it->unreadable && (it->level != LEVEL_NORMAL) == pressed) {
            open_section(text, &heading);
            add_resource(snapshot, resource, text);
        }
    }
}

static void add_components(const Snapshot *snapshot, Text *text)
{
    const char *heading = "\nThe following components are disabled due to back pressure:\n";
    for (Source source = 0; source < SOURCE_COUNT; source++)
        if (decide_for(&snapshot->state, source).verdict == VERDICT_REJECT) {
            open_section(text, &heading);
            text_format(text, "%s\n", sources[source].component);
        }
}

static void add_our_lines(const Snapshot *snapshot, Text *text)
{
    const char *heading = "\n";
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        const ResourceState *it = &snapshot->state.resources[resource];
        if (it->unreadable) {
            open_section(text, &heading);
            add_label(snapshot, resource, text);
            text_format(text, " is unreadable: %s.\n", snapshot->notes[resource]);
        } else if (it->level != LEVEL_NORMAL) {
            open_section(text, &heading);
            text_format(text, "%s is %s", resources[resource].name, level_names[it->level]);
            if (resources[resource].kind == KIND_DISK)
                text_format(text, " with %s free",
                            size_phrase(it->reading.size - it->reading.amount, ROUND_DOWN).text);
            text_add(text, ": ");
            relief_describe(snapshot, resource, LEVEL_NORMAL, text);
            text_add(text, ".\n");
        }
    }
    if (!anything_enforces(snapshot)) {
        open_section(text, &heading);
        text_add(text, NOTHING_ENFORCES "\n");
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
