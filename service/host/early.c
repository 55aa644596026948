#include "service/host/early.h"

#include "monitor/approach.h"
#include "service/host/engine.h"
#include "service/host/loop.h"
#include "service/host/probe.h"
#include "service/host/sampler.h"

typedef struct {
    Timer timer;
    Approach approach;
    bool is_awaited; /* false once a round has begun */
} Watch;

static Watch watches[DISK_COUNT];

/* One watch serves both disks if they are on one volume. */
static bool serves(Resource watch, Resource disk)
{
    return watch == (monitor.snapshot.disks_share_volume ? DATABASE_DISK : disk);
}

static void schedule(Resource which)
{
    const Snapshot *snapshot = &monitor.snapshot;
    const uint64_t interval = snapshot->config->number[KEY_ResourceMonitoringInterval];
    Watch *watch = &watches[which];
    uint64_t wait = interval;
    for (Resource disk = 0; disk < DISK_COUNT; disk++)
        if (serves(which, disk))
            wait = min_u64(
                wait, approach_wait(&watch->approach, &snapshot->state.resources[disk], interval));
    if (wait < interval && snapshot->config->number[KEY_EnableResourceMonitoring])
        timer_after(&watch->timer, wait);
    else
        timer_cancel(&watch->timer);
}

static void on_reading(ProbeId id, const ProbeResult *result)
{
    const Resource which = probe_resource(id);
    Watch *watch = &watches[which];
    if (!watch->is_awaited)
        return;
    approach_add(&watch->approach, &result->reading, loop_now());
    bool has_crossed = false;
    for (Resource disk = 0; disk < DISK_COUNT; disk++)
        if (serves(which, disk) && result->reading.state == READING_TAKEN) {
            sampler_amend(disk, &result->reading);
            has_crossed |=
                approach_has_crossed(&watch->approach, &monitor.snapshot.state.resources[disk]);
        }
    if (has_crossed)
        sampler_repeat(STEP_EARLY);
    schedule(which);
}

static ProbeId probe_of(const Watch *watch)
{
    return watch == &watches[DATABASE_DISK] ? PROBE_DATABASE_EARLY : PROBE_LOG_EARLY;
}

static void on_timer(Timer *timer)
{
    Watch *watch = CONTAINER_OF(timer, Watch, timer);
    watch->is_awaited = !probe_is_busy(probe_of(watch)) &&
                        probe_start(probe_of(watch), monitor.snapshot.config, on_reading);
}

void early_plan(const Sample *sample)
{
    for (Resource disk = 0; disk < DISK_COUNT; disk++) {
        Watch *watch = &watches[disk];
        watch->timer.fire = on_timer;
        approach_add(&watch->approach, &sample->readings[disk], loop_now());
        schedule(disk);
    }
}

void early_stop(void)
{
    for (Watch *watch = watches; watch < watches + DISK_COUNT; watch++) {
        timer_cancel(&watch->timer);
        watch->is_awaited = false;
        probe_drop_if_changed(probe_of(watch), monitor.snapshot.config);
    }
}
