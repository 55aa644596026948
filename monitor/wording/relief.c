#include "monitor/wording/relief.h"

#include <inttypes.h>
#include <string.h>

static uint64_t threshold_to_pass(const ResourceState *it, Level target)
{
    return it->thresholds.amount[target == LEVEL_NORMAL ? MARK_NORMAL : MARK_EASE];
}

uint64_t relief_headroom(const ResourceState *it)
{
    return excess_u64(it->thresholds.amount[MARK_MEDIUM], it->reading.amount);
}

uint64_t relief_amount(const ResourceState *it, Level target)
{
    return excess_u64(it->reading.amount + 1, threshold_to_pass(it, target));
}

/* A name that a shell could read as anything but text is not put in a command. */
static void add_withdrawal(const Snapshot *snapshot, size_t index, Text *text)
{
    const CountReport *report = &snapshot->facts[index].report;
    const char *name = report->name;
    const bool is_plain =
        !name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 ._-")];
    text_add(text, "; it was reported by ");
    count_report_describe(report, snapshot->now, text);
    text_format(text, ", and if that is stale, bpctl report %s 0",
                snapshot->plan->resources[index].name);
    if (*name)
        text_format(text, " --name \"%s\"", is_plain ? name : "NAME");
    text_add(text, " withdraws it");
}

void relief_describe(const Snapshot *snapshot, size_t index, Level target, Text *text)
{
    const ResourceState *it = &snapshot->state.resources[index];
    const uint64_t threshold = threshold_to_pass(it, target);
    const Phrase size = size_phrase(relief_amount(it, target), ROUND_UP);
    const Resource *resource = &snapshot->plan->resources[index];
    const Key key = resource->keys[target == LEVEL_NORMAL ? MARK_NORMAL : MARK_MEDIUM];
    if (threshold == 0)
        text_format(text, "set %s below the size of the volume",
                    key != NO_KEY ? snapshot->plan->config->name[key] : "its thresholds");
    else if (resource->measure == MEASURE_DISK)
        text_format(text, "free %s on %s", size.text, snapshot->facts[index].volume);
    else if (resource->measure == MEASURE_PROCESS)
        text_format(text, "have %s release %s, or restart it,", resource->target, size.text);
    else if (resource->measure == MEASURE_MEMORY_LOAD)
        text_format(text, "bring the memory load below %" PRIu64 "%%", threshold);
    else
        text_format(text, "bring %s below %" PRIu64, resource->name, threshold);
    text_format(text, " to %s", target == LEVEL_NORMAL ? "return to Normal" : "drop to Medium");
    if (target == LEVEL_NORMAL && snapshot->facts[index].report.expires > snapshot->now)
        add_withdrawal(snapshot, index, text);
}
