#include "monitor/rules/snapshot.h"

#include <string.h>

const char *const enforcer_names[ENFORCER_COUNT] = {"milter", "gate", "http", "pipe", "balancer"};
const char *const fault_names[FAULT_COUNT] = {
    [FAULT_PIPE] = "pipe",
    [FAULT_WRITERS] = "writers",
    [FAULT_MILTER] = "milter",
    [FAULT_GATE] = "gate",
    [FAULT_BACKEND] = "backend",
    [FAULT_STATE] = "state",
    [FAULT_RECORDER] = "recorder",
    [FAULT_KEEPER] = "keeper",
    [FAULT_MAX_HELD] = "max_held",
    [FAULT_MAX_SESSIONS] = "max_sessions",
    [FAULT_HUNG_UP] = "hung_up",
    [FAULT_NO_HEADER] = "no_header",
    [FAULT_NOT_ALLOWED] = "not_allowed",
    [FAULT_BYPASS] = "bypass",
    [FAULT_DEFERRING] = "deferring",
    [FAULT_JOURNAL] = "journal",
    [FAULT_HTTP] = "http",
    [FAULT_ALERTS] = "alerts",
};

bool snapshot_same_volume(const Snapshot *snapshot, size_t a, size_t b)
{
    const ResourceState *all = snapshot->state.resources;
    const char *volume = snapshot->facts[a].volume;
    return *volume && all[a].has_value && all[b].has_value &&
           all[a].reading.size == all[b].reading.size &&
           span_is(span_of(volume), snapshot->facts[b].volume);
}

size_t snapshot_tightest_disk(const Snapshot *snapshot, const Reading *readings)
{
    size_t tightest = NO_RESOURCE;
    for (size_t i = 0; i < snapshot->plan->count; i++) {
        const Resource *resource = &snapshot->plan->resources[i];
        if (resource->measure == MEASURE_DISK && resource_counts(resource) &&
            readings[i].state == READING_TAKEN &&
            (tightest == NO_RESOURCE ||
             reading_free(readings[i]) < reading_free(readings[tightest])))
            tightest = i;
    }
    return tightest;
}

void deferrals_copy(Deferrals *to, const Deferrals *from)
{
    memcpy(to, from, offsetof(Deferrals, blocks.all) + from->blocks.count * sizeof(Block));
}
