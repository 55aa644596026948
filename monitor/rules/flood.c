#include "monitor/rules/flood.h"

#include "monitor/rules/outcome.h"

/* Less mail than this makes no disk short, however near its marks lie. */
#define DISK_SCALE_LEAST (200 * MB)

/* A message can be reported this long before its file is made. */
#define FILE_FOLLOWS_MS (5 * SECOND)

/* Some servers date a file by its next try. */
static bool knows_oldest(const Facts *facts, uint64_t time)
{
    return facts->oldest > 0 && facts->oldest <= time + FILE_FOLLOWS_MS;
}

/* The queue is judged by the coming sample, so that nobody else is delayed for even one interval.
 */
static StoreSight see_queue(const Snapshot *snapshot, const Sample *sample)
{
    const Plan *plan = snapshot->plan;
    const size_t queue = plan_queue(plan);
    StoreSight sight = {.minimum = (double)plan->config->number[KEY_HeavySenderMinimum]};
    if (queue == NO_RESOURCE)
        return sight;
    const ResourceState *it = &snapshot->state.resources[queue];
    const Thresholds thresholds = thresholds_for(plan->config, &plan->resources[queue], 0);
    sight.is_read = sample->readings[queue].state == READING_TAKEN;
    const uint64_t count = sight.is_read ? sample->readings[queue].amount : it->value;
    sight.is_short = (sight.is_read ? policy_next_level(it->level, count, &thresholds)
                                    : it->level) != LEVEL_NORMAL;
    sight.is_raised = sight.is_short || count >= thresholds.amount[MARK_NORMAL];
    const Facts *facts = &snapshot->facts[queue];
    sight.is_at_least = facts->is_at_least;
    sight.is_listed = sight.is_read && !facts->is_at_least && facts->oldest > 0;
    sight.time = sample->time;
    if (sight.is_listed && knows_oldest(facts, sample->time))
        sight.oldest_at = excess_u64(facts->oldest, FILE_FOLLOWS_MS);
    sight.amount = (double)count;
    sight.scale = (double)thresholds.amount[MARK_MEDIUM];
    return sight;
}

static bool is_short(const Snapshot *snapshot, size_t disk)
{
    return snapshot->state.resources[disk].level != LEVEL_NORMAL ||
           snapshot->facts[disk].outlook.is_near;
}

/* A refusing disk that is short, or else the one that soonest could be. */
static StoreSight see_disk(const Snapshot *snapshot, const Sample *sample)
{
    const Plan *plan = snapshot->plan;
    size_t disk = snapshot_tightest_disk(snapshot, sample->readings);
    if (disk == NO_RESOURCE)
        return (StoreSight){.scale = DISK_SCALE_LEAST, .minimum = DISK_SCALE_LEAST};
    for (size_t i = 0; i < plan->count && !is_short(snapshot, disk); i++)
        if (plan->resources[i].measure == MEASURE_DISK && resource_counts(&plan->resources[i]) &&
            sample->readings[i].state == READING_TAKEN && is_short(snapshot, i))
            disk = i;
    const Reading *reading = &sample->readings[disk];
    const Thresholds t = thresholds_for(plan->config, &plan->resources[disk], reading->size);
    const uint64_t scale =
        max_u64(excess_u64(t.amount[MARK_HIGH], t.amount[MARK_MEDIUM]), DISK_SCALE_LEAST);
    uint64_t identity = reading->size;
    for (const char *c = snapshot->facts[disk].volume; *c; c++)
        identity = identity * 31 + (unsigned char)*c;
    return (StoreSight){
        .is_read = true,
        .is_short = is_short(snapshot, disk) || reading->amount >= t.amount[MARK_MEDIUM],
        .is_raised = is_short(snapshot, disk) || reading->amount >= t.amount[MARK_NORMAL],
        .identity = identity,
        .amount = (double)reading->amount,
        .scale = (double)scale,
        .minimum = (double)max_u64(scale / 20, DISK_SCALE_LEAST / 2)};
}

HeavySight flood_see(const Snapshot *snapshot, const Sample *sample)
{
    const Config *config = snapshot->plan->config;
    const bool is_watched = config->number[KEY_EnableResourceMonitoring];
    HeavySight sight = {.stores = {see_queue(snapshot, sample), see_disk(snapshot, sample)},
                        .is_new = sample->kind != STEP_EARLY && sample->kind != STEP_OVERRIDE,
                        .is_watched = is_watched,
                        .enforces = is_watched && config->number[KEY_EnforceDecisions] &&
                                    !sample->override};
    sight.stores[STORE_QUEUE].can_hold =
        sight.enforces && config->number[KEY_RefuseHeavySender] && outcome_can_hold(snapshot);
    const bool is_closed =
        policy_decide_for(&snapshot->state, SOURCE_INTERNET).verdict == VERDICT_REJECT;
    for (StoreSight *it = sight.stores; it < sight.stores + STORE_COUNT; it++) {
        it->is_short &= is_watched;
        it->is_raised &= is_watched;
        it->is_closed = is_closed;
    }
    return sight;
}

void flood_step(Snapshot *snapshot, Tally *tally, Sample *sample, uint64_t now)
{
    const Config *config = snapshot->plan->config;
    const HeavySight sight = flood_see(snapshot, sample);
    HeavySenders *heavy = &snapshot->deferrals.heavy;
    const HeavySenders last = *heavy;
    heavy_step(heavy, tally, config, &sight, now);
    snapshot->deferrals.edition += heavy->mark != last.mark || heavy->refused != last.refused ||
                                   heavy->may_refuse != last.may_refuse ||
                                   heavy->defers_in_doubt != last.defers_in_doubt;
    const StoreSight *queue = &sight.stores[STORE_QUEUE];
    const uint64_t explained = heavy->waiting + heavy->undecided;
    sample->spares_queue = config->number[KEY_RefuseHeavySender] && sight.enforces &&
                           explained > 0 && queue->amount - (double)explained < queue->scale;
}

void flood_judge_queue(Snapshot *snapshot, const Tally *tally)
{
    const size_t queue = plan_queue(snapshot->plan);
    const uint64_t *number = snapshot->plan->config->number;
    QueueSight sight = {.now = snapshot->now,
                        .arrived = tally->arrived,
                        .ordinary = tally->shares.gauges[STORE_QUEUE].ordinary,
                        .is_followed = tally->shares.is_followed,
                        .files_gone = tally->shares.files_gone,
                        .ordinary_gone = tally->shares.ordinary_files_gone};
    if (queue != NO_RESOURCE && number[KEY_EnableResourceMonitoring]) {
        const ResourceState *it = &snapshot->state.resources[queue];
        const Facts *facts = &snapshot->facts[queue];
        /* Only mail that is seen to leave ends it. */
        if (it->unreadable && snapshot->backlog.state == BACKLOG_STUCK)
            return;
        sight.has_count = it->has_value;
        sight.is_capped = facts->is_at_least;
        sight.count = it->value;
        sight.has_oldest = knows_oldest(facts, snapshot->time);
        sight.oldest_ms = excess_u64(snapshot->time, facts->oldest);
        sight.is_above_normal = it->level != LEVEL_NORMAL;
        sight.has_heavy_sender = snapshot->deferrals.heavy.waiting > 0;
        sight.has_suspect = snapshot->deferrals.heavy.undecided > 0;
        sight.may_be_stall = snapshot->deferrals.heavy.may_be_stall;
        sight.others_leave = snapshot->deferrals.heavy.others_leave;
    }
    backlog_step(&snapshot->backlog, &sight, number[KEY_SubmissionQueueStuckAfter]);
}
