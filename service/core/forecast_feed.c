#include "service/core/forecast_feed.h"

#include "service/core/forecast_replay.h"

static struct {
    const Snapshot *snapshot;
    uint64_t now; /* of the last step */
    Forecast forecasts[RESOURCES_MOST];
    Weekly weeks[RESOURCES_MOST];
    bool has_warned[RESOURCES_MOST]; /* since the service started */
    bool is_owed[RESOURCES_MOST];    /* the replay found a warning due that nobody has had */
} feed;

/* What was learnt of a volume of another size is of no use. */
static void adopt(const Replay *replay)
{
    const Plan *plan = feed.snapshot->plan;
    for (size_t i = 0; i < plan->count; i++) {
        const ResourceState *it = &feed.snapshot->state.resources[i];
        const size_t from = plan_find(replay->snapshot.plan, span_of(plan->resources[i].name));
        if (from == NO_RESOURCE || !resource_is_in_bytes(&plan->resources[i]))
            continue;
        /* A disk that is not mounted yet keeps its week, which is dropped if its size differs. */
        if (!it->has_value || it->reading.size == replay->weeks[from].size)
            feed.weeks[i] = replay->weeks[from];
        if (it->has_value &&
            it->reading.size == replay->snapshot.state.resources[from].reading.size) {
            feed.forecasts[i] = replay->forecasts[from];
            feed.is_owed[i] = replay->is_owed[from] && !feed.has_warned[i];
        }
    }
}

static void step_forecasts(Snapshot *snapshot, bool is_due[RESOURCES_MOST])
{
    forecast_step_all(feed.forecasts, snapshot, is_due);
    for (size_t i = 0; i < snapshot->plan->count; i++) {
        is_due[i] |= feed.is_owed[i] && snapshot->facts[i].outlook.is_near;
        feed.is_owed[i] = false;
        feed.has_warned[i] |= is_due[i];
    }
}

static void step_weeks(Snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->plan->count; i++) {
        const ResourceState *it = &snapshot->state.resources[i];
        if (snapshot->plan->resources[i].measure != MEASURE_DISK)
            continue;
        weekly_wait(&feed.weeks[i], snapshot->now - feed.now);
        if (it->has_value)
            weekly_add(&feed.weeks[i], it->reading);
        snapshot->facts[i].weekly = weekly_outlook(&feed.weeks[i], it);
    }
    feed.now = snapshot->now;
}

void forecast_feed_step(Snapshot *snapshot, StepKind kind, bool is_due[RESOURCES_MOST])
{
    if (!feed.snapshot) {
        feed.snapshot = snapshot;
        feed.now = snapshot->now;
        if (snapshot->traces)
            forecast_replay_start(snapshot->traces, snapshot->plan, snapshot->time, adopt);
    }
    if (kind == STEP_INTERVAL)
        step_forecasts(snapshot, is_due);
    step_weeks(snapshot);
}

void forecast_feed_carry(const Plan *old, const Plan *plan)
{
    plan_carry(old, plan, feed.forecasts, sizeof *feed.forecasts);
    plan_carry(old, plan, feed.weeks, sizeof *feed.weeks);
    plan_carry(old, plan, feed.has_warned, sizeof *feed.has_warned);
    plan_carry(old, plan, feed.is_owed, sizeof *feed.is_owed);
    forecast_replay_follow(plan);
}
