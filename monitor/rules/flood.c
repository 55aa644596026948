#include "monitor/rules/flood.h"

/* The queue is judged by the coming sample, so that nobody else is delayed for even one interval.
 */
static bool is_pressed(const Snapshot *snapshot, const Sample *sample, size_t index)
{
    const Resource *resource = &snapshot->plan->resources[index];
    const ResourceState *it = &snapshot->state.resources[index];
    if (resource->rule->is_queue && sample->readings[index].state == READING_TAKEN) {
        const Thresholds thresholds = thresholds_for(snapshot->plan->config, resource, 0);
        return policy_next_level(it->level, sample->readings[index].amount, &thresholds) !=
               LEVEL_NORMAL;
    }
    return (resource->rule->is_queue || resource->measure == MEASURE_DISK) &&
           resource_counts(resource) &&
           (it->level != LEVEL_NORMAL || snapshot->facts[index].outlook.is_near);
}

/* Other senders' mail comes and goes, so the queue may rise by a quarter of the way from Medium to
   High before it counts as growing. A count that has stopped at its cap could grow unseen. */
static bool has_stopped_growing(const Snapshot *snapshot, size_t queue, uint64_t count)
{
    const Thresholds t =
        thresholds_for(snapshot->plan->config, &snapshot->plan->resources[queue], 0);
    const uint64_t slack = excess_u64(t.amount[MARK_HIGH], t.amount[MARK_MEDIUM]) / 4;
    return !snapshot->facts[queue].is_at_least && count <= snapshot->queue_at_refusal + slack;
}

void flood_step(Snapshot *snapshot, Tally *tally, Sample *sample, uint64_t now)
{
    const Plan *plan = snapshot->plan;
    const uint64_t *number = plan->config->number;
    const HeavySender last = snapshot->deferrals.heavy;
    bool is_short = false;
    for (size_t i = 0; i < plan->count && number[KEY_EnableResourceMonitoring]; i++)
        is_short |= is_pressed(snapshot, sample, i);
    HeavySender heavy = is_short ? heavy_find(tally, plan->config, &last, now) : (HeavySender){0};
    heavy.is_refused = heavy.is_there && number[KEY_RefuseHeavySender] &&
                       number[KEY_EnforceDecisions] && !sample->override;
    const bool is_new = !heavy_is_same(&heavy, &last) || heavy.is_refused != last.is_refused;
    snapshot->deferrals.heavy = heavy;
    snapshot->deferrals.edition += is_new;

    const size_t queue = plan_queue(plan);
    sample->spares_queue = false;
    if (queue == NO_RESOURCE)
        return;
    const Reading *reading = &sample->readings[queue];
    const uint64_t count =
        reading->state == READING_TAKEN ? reading->amount : snapshot->state.resources[queue].value;
    if (!last.is_refused)
        snapshot->queue_at_refusal = count;
    sample->spares_queue = heavy.is_refused && has_stopped_growing(snapshot, queue, count);
}

void flood_judge_queue(Snapshot *snapshot, const Tally *tally)
{
    const size_t queue = plan_queue(snapshot->plan);
    const uint64_t *number = snapshot->plan->config->number;
    QueueSight sight = {.now = snapshot->now, .arrived = tally->arrived};
    if (queue != NO_RESOURCE && number[KEY_EnableResourceMonitoring]) {
        const ResourceState *it = &snapshot->state.resources[queue];
        const Facts *facts = &snapshot->facts[queue];
        sight.has_count = it->has_value;
        sight.is_capped = facts->is_at_least;
        sight.count = it->value;
        sight.has_oldest = facts->oldest > 0;
        sight.oldest_ms = excess_u64(snapshot->time, facts->oldest);
        sight.is_above_normal = it->level != LEVEL_NORMAL;
        sight.has_heavy_sender = snapshot->deferrals.heavy.is_there;
    }
    backlog_step(&snapshot->backlog, &sight, number[KEY_SubmissionQueueStuckAfter]);
}
