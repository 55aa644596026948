#include "tests/world/readings.h"

#include "monitor/rules/approach.h"
#include "monitor/rules/spool.h"
#include "tests/world/disks.h"
#include "tests/world/mail_server.h"

static struct {
    FixedVolumes latest, in_plan;
    SteadyVolumes steady;
    uint64_t edition, listed_at;
} volumes;

static bool fails(const Disk *disk)
{
    return world_has("failed_readings", (size_t)(disk - disks));
}

static Reading read_disk(const Resource *resource, Facts *facts)
{
    Disk *disk = disk_of(resource->target);
    Text note = TEXT_ON(facts->note), root = TEXT_ON(facts->volume);
    text_add(&root, disk->root);
    if (!fails(disk))
        return (Reading){READING_TAKEN, disk->used, disk->size};
    text_format(&note, "cannot measure %s: The device is not ready", resource->target);
    return (Reading){.state = READING_FAILED};
}

/* A spool is counted only so far. */
static Reading read_queue(const Plan *plan, const Resource *resource, Facts *facts)
{
    const uint64_t most =
        spool_counted_most(thresholds_for(plan->config, resource, 0).amount[MARK_HIGH]);
    mail_server.waiting_when_read = mail_server.waiting;
    facts->is_at_least = mail_server.waiting >= most;
    facts->oldest = mail_server_oldest_stamp();
    if (!facts->is_at_least)
        mail_server_list_files();
    return (Reading){READING_TAKEN, min_u64(mail_server.waiting, most), 0};
}

void readings_take(Snapshot *snapshot, Sample *sample)
{
    const Plan *plan = snapshot->plan;
    mail_server_meter();
    snapshot->exchange = mail_server.exchange;
    Text error = TEXT_ON(snapshot->exchange.error);
    if (snapshot->exchange.product && world_has("event_log_closed", VOLUMES))
        text_add(&error, "the Application log cannot be read: Access is denied");
    else
        mail_server.exchange_level_when_read = mail_server.exchange_level;
    for (Disk *disk = disks; disk < disks + VOLUMES; disk++)
        if (!fails(disk))
            disk->used_when_read = disk->used_when_read_early = disk->used;
    for (size_t i = 0; i < plan->count; i++) {
        const Resource *it = &plan->resources[i];
        Facts *facts = &snapshot->facts[i];
        sample->readings[i] =
            it->measure == MEASURE_DISK          ? read_disk(it, facts)
            : it->rule->is_queue                 ? read_queue(plan, it, facts)
            : it->measure == MEASURE_PROCESS     ? (Reading){READING_TAKEN, GB, 32 * GB}
            : it->measure == MEASURE_MEMORY_LOAD ? (Reading){READING_TAKEN, 40, 100}
                                                 : (Reading){0};
    }
}

bool readings_take_early(const Snapshot *snapshot, Sample *sample)
{
    bool has_crossed = false;
    for (size_t i = 0; i < snapshot->plan->count; i++) {
        const Resource *it = &snapshot->plan->resources[i];
        Disk *disk = it->measure == MEASURE_DISK ? disk_of(it->target) : NULL;
        if (!disk || fails(disk))
            continue;
        const Approach approach = {.last = {READING_TAKEN, disk->used, disk->size}};
        sample->readings[i] = approach.last;
        /* A block's step uses it even if it has crossed no mark. */
        disk->used_when_read_early = max_u64(disk->used_when_read_early, disk->used);
        has_crossed |= approach_has_crossed(&approach, &snapshot->state.resources[i], 0);
    }
    return has_crossed;
}

bool readings_list_volumes(void)
{
    if (world.now < volumes.listed_at + 15 * SECOND)
        return false;
    volumes.listed_at = world.now;
    volumes.latest.count = VOLUMES;
    for (size_t i = 0; i < VOLUMES; i++) {
        FixedVolume *it = &volumes.latest.all[i];
        *it = (FixedVolume){.size = disks[i].size, .free = disks[i].size - disks[i].used};
        Text root = TEXT_ON(it->root);
        text_add(&root, disks[i].root);
    }
    steady_volumes_update(&volumes.steady, &volumes.latest, wall_clock());
    if (fixed_volumes_agree(&volumes.latest, &volumes.in_plan))
        return false;
    volumes.in_plan = volumes.latest;
    volumes.edition++;
    return true;
}

uint64_t readings_volumes_edition(void)
{
    return volumes.edition;
}

void readings_volume_of(const char *folder, Text *root)
{
    text_add(root, disk_of(folder)->root);
}

void readings_add_volumes(Plan *plan)
{
    plan_watch_volumes(plan, &volumes.in_plan, readings_volume_of);
}
