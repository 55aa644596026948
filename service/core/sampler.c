#include "service/core/sampler.h"

#include "config/win32/system.h"
#include "service/core/early.h"
#include "service/core/gather.h"
#include "service/io/loop.h"

/* How long a round waits for its probes. A later answer serves the next round. */
enum { WAIT_MS = 250, FIRST_WAIT_MS = 1800 };
/* How long a disk that crosses a threshold during a round waits for that round to end. */
enum { CROSSING_WAIT_MS = 25 };

static struct {
    const CoreLink *link;
    Facts *facts;
    void (*on_sample)(Sample *sample);
    Sample last;
    StepKind kind; /* of the round under way */
    bool reload_wanted;
    uint64_t tick_due; /* of the interval under way */
    Timer tick;
    Timer deadline; /* set while a round is under way */
    Timer crossing; /* set while a disk's rise waits to see whether the round is about to end */
    Timer memory;   /* for the memory load's next early reading */
    ProbeSlots slots;
} sampler;

static uint64_t interval(void)
{
    return link_config(sampler.link)->number[KEY_ResourceMonitoringInterval];
}

static uint64_t patience(void)
{
    return min_u64(WAIT_MS, interval() * 3 / 4);
}

static bool any_awaited(void)
{
    EACH_PROBE_SLOT (slot, &sampler.slots)
        if (slot->awaited)
            return true;
    return false;
}

void sampler_repeat(StepKind kind)
{
    Sample sample = sampler.last;
    sample.kind = kind;
    sample.time = wall_clock_ms();
    sampler.on_sample(&sample);
    /* Any step can move a level or a floor, and so what each disk is watched against. */
    if (!sampler.deadline.is_set)
        EACH_PROBE_SLOT (slot, &sampler.slots)
            early_schedule(slot, sampler.link->snapshot);
}

static void on_crossing(Timer *timer)
{
    (void)timer;
    sampler_repeat(STEP_EARLY);
}

static void watch_memory(Timer *timer)
{
    if (early_read_memory(sampler.link->snapshot, &sampler.last, timer))
        sampler_repeat(STEP_EARLY);
}

/* A disk that has crossed a threshold does not wait for a round that another probe holds up. */
static void on_disk(ProbeSlot *slot)
{
    const Snapshot *snapshot = sampler.link->snapshot;
    const bool in_round = sampler.deadline.is_set;
    approach_add(&slot->approach, &slot->result.reading, loop_now());
    if (in_round && (sampler.kind != STEP_INTERVAL || sampler.reload_wanted))
        return;
    if (early_amend(slot, snapshot, &sampler.last)) {
        if (!in_round)
            sampler_repeat(STEP_EARLY);
        else if (!sampler.crossing.is_set)
            timer_after(&sampler.crossing, CROSSING_WAIT_MS);
    }
    early_schedule(slot, snapshot);
}

static void on_result(ProbeSlot *slot)
{
    slot->awaited = false;
    slot->late = loop_now() - slot->started > patience();
    if (slot->task.kind == PROBE_DISK)
        on_disk(slot);
    if (sampler.deadline.is_set && !any_awaited())
        timer_after(&sampler.deadline, 0);
}

static void begin_round(StepKind kind)
{
    sampler.kind = kind;
    timer_cancel(&sampler.crossing);
    timer_cancel(&sampler.memory);
    EACH_PROBE_SLOT (slot, &sampler.slots) {
        timer_cancel(&slot->early);
        if (!slot->leader)
            probe_slot_start(slot);
        slot->awaited = !slot->leader && slot->running && !slot->late;
    }
    timer_after(&sampler.deadline, !any_awaited()       ? 0
                                   : kind == STEP_START ? FIRST_WAIT_MS
                                                        : patience());
}

static void end_round(Timer *timer)
{
    (void)timer;
    timer_cancel(&sampler.crossing);
    probe_slots_stand_in(&sampler.slots);
    gather_sample(sampler.link, &sampler.slots, &sampler.last, sampler.facts);
    probe_slots_regroup(&sampler.slots);
    sampler_repeat(sampler.kind);
    EACH_PROBE_SLOT (slot, &sampler.slots) {
        slot->late |= slot->awaited;
        slot->awaited = slot->fresh = false;
    }
    watch_memory(&sampler.memory);
    timer_at(&sampler.tick, sampler.tick_due + interval());
    if (sampler.reload_wanted)
        sampler_reconfigure();
}

static void on_tick(Timer *timer)
{
    /* After a stall, such as a paused virtual machine, the missed intervals are not made up. */
    sampler.tick_due = loop_now() - timer->due < interval() ? timer->due : loop_now();
    begin_round(STEP_INTERVAL);
}

void sampler_start(const CoreLink *link, Facts *facts, void (*on_sample)(Sample *sample))
{
    sampler.link = link;
    sampler.facts = facts;
    sampler.on_sample = on_sample;
    sampler.slots.on_result = on_result;
    sampler.slots.tally = link->tally;
    sampler.tick.fire = on_tick;
    sampler.deadline.fire = end_round;
    sampler.crossing.fire = on_crossing;
    sampler.memory.fire = watch_memory;
    sampler.tick_due = loop_now();
    probe_slots_follow_plan(&sampler.slots, link->snapshot->plan);
    begin_round(STEP_START);
}

void sampler_reconfigure(void)
{
    probe_slots_follow_plan(&sampler.slots, sampler.link->snapshot->plan);
    sampler.last = (Sample){0};
    /* A round under way is started again, so that no sample mixes old paths with new thresholds. */
    sampler.reload_wanted = sampler.deadline.is_set;
    timer_cancel(&sampler.tick);
    begin_round(sampler.reload_wanted ? sampler.kind : STEP_RELOAD);
}
