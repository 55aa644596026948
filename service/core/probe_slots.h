/* The probes that a plan needs, with the latest result of each. */
#pragma once

#include "config/base/timers.h"
#include "monitor/rules/approach.h"
#include "service/core/probe.h"

typedef struct ProbeSlots ProbeSlots;
typedef struct ProbeSlot ProbeSlot;
struct ProbeSlot {
    ProbeSlots *owner; /* NULL while it is free */
    ProbeTask task;
    Probe *probe;
    ProbeResult result;
    uint64_t started;
    bool running;
    bool fresh;   /* no round has used the result */
    bool awaited; /* by the round under way */
    bool late;    /* it missed a round, so none waits for it until it is prompt again */
    /* A disk on the volume of an earlier one takes that one's readings, and is not read itself. */
    ProbeSlot *leader;
    uint32_t rounds_led;
    /* A disk's readings between rounds. */
    Timer early;
    Approach approach;
    /* A spool is counted at its own pace, and its last count serves the rounds between. */
    bool counted;         /* `result` is of a whole count */
    uint64_t rests_until; /* the next count does not start sooner */
    uint64_t steps;       /* its progress when last looked at */
    uint64_t stepped;     /* when that had last grown */
};

/* All zeros at first, but for the first two. */
struct ProbeSlots {
    void (*on_result)(ProbeSlot *slot);
    Tally *tally;
    size_t count;                                       /* of those ever used */
    ProbeSlot *of[RESOURCES_MOST][PROBES_PER_RESOURCE]; /* each resource's; the unused are NULL */
    ProbeSlot all[RESOURCES_MOST * PROBES_PER_RESOURCE];
};

#define EACH_PROBE_SLOT(slot, slots)                                                               \
    for (ProbeSlot * (slot) = (slots)->all; (slot) < (slots)->all + (slots)->count; (slot)++)      \
        if ((slot)->owner)

/* Keeps the slots that the plan still needs and abandons the rest, so that one that hangs on an old
   path does not hold up the new. */
void probe_slots_follow_plan(ProbeSlots *slots, const Plan *plan);
/* Starts a reading unless one is under way or a spool is resting. If it cannot, a failed one is the
   result at once. */
void probe_slot_start(ProbeSlot *slot);
/* Call before a round reads the results. Gives each spool with no new count its last, or during its
   first the files found so far, unless its folder has stopped answering. */
void probe_slots_stand_in(ProbeSlots *slots);
/* Call at the end of each round, before clearing `fresh`. Finds which disks can share a reading. */
void probe_slots_regroup(ProbeSlots *slots);

/* The slot whose readings serve this one. */
static inline ProbeSlot *probe_slot_source(ProbeSlot *slot)
{
    return slot->leader ? slot->leader : slot;
}
