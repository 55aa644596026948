#include "service/core/memory_watch.h"

#include "monitor/probes/probes.h"

#define LIST_LASTS_MS (10 * SECOND)

static bool is_short(const Snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->plan->count; i++)
        if (snapshot->plan->resources[i].measure == MEASURE_MEMORY_LOAD &&
            snapshot->state.resources[i].level != LEVEL_NORMAL)
            return true;
    return false;
}

/* The list comes from the kernel's memory and cannot hang, so it is read on the loop, in time for
   the alert of this very step. */
void memory_watch_step(Snapshot *snapshot)
{
    static ProcessList list;
    static uint64_t read_at;
    if (is_short(snapshot) && *snapshot->largest_processes &&
        snapshot->now < read_at + LIST_LASTS_MS)
        return;
    Text names = TEXT_ON(snapshot->largest_processes);
    read_at = snapshot->now;
    if (is_short(snapshot))
        probe_largest_processes(&list, &names);
}
