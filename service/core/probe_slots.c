#include "service/core/probe_slots.h"

#include "service/io/loop.h"

#include <assert.h>
#include <string.h>

/* How long a disk goes unread. It must then show that its folder is still there, on that volume. */
enum { ROUNDS_LED_MOST = 15 };

/* How long a count may find no further entry before its folder is taken to hang. */
enum { SPOOL_STALL_MS = 10 * SECOND };

static ProbeSlot *find(ProbeSlots *slots, const ProbeTask *task)
{
    EACH_PROBE_SLOT (slot, slots)
        if (probe_tasks_equal(&slot->task, task))
            return slot;
    return NULL;
}

static ProbeSlot *add(ProbeSlots *slots, const ProbeTask *task)
{
    size_t index = 0;
    while (index < slots->count && slots->all[index].owner)
        index++;
    assert(index < COUNT_OF(slots->all));
    slots->count = max_u64(slots->count, index + 1);
    slots->all[index] = (ProbeSlot){.owner = slots, .task = *task};
    return &slots->all[index];
}

static void bind_resources(ProbeSlots *slots, const Plan *plan, bool may_add)
{
    memset(slots->of, 0, sizeof slots->of);
    for (size_t i = 0; i < plan->count; i++) {
        ProbeTask tasks[PROBES_PER_RESOURCE];
        const size_t count = probe_tasks_for(plan->config, &plan->resources[i], tasks);
        for (size_t j = 0; j < count; j++) {
            ProbeSlot *slot = find(slots, &tasks[j]);
            slots->of[i][j] = !slot && may_add ? add(slots, &tasks[j]) : slot;
        }
    }
}

static bool is_bound(const ProbeSlots *slots, const ProbeSlot *slot)
{
    for (size_t i = 0; i < RESOURCES_MOST; i++)
        for (size_t j = 0; j < PROBES_PER_RESOURCE; j++)
            if (slots->of[i][j] == slot)
                return true;
    return false;
}

/* The slot of the plan's spool, or NULL. */
static ProbeSlot *find_spool(ProbeSlots *slots)
{
    EACH_PROBE_SLOT (slot, slots)
        if (slot->task.kind == PROBE_SPOOL)
            return slot;
    return NULL;
}

/* A new threshold or filter makes a new slot, and a backlog must not vanish while that counts. */
static void inherit_count(ProbeSlot *spool, const ProbeSlot *old)
{
    if (spool && !spool->counted && old->counted &&
        strcmp(spool->task.target, old->task.target) == 0) {
        spool->result = old->result;
        spool->counted = true;
    }
}

void probe_slots_follow_plan(ProbeSlots *slots, const Plan *plan)
{
    const ProbeSlot *spool = find_spool(slots);
    const ProbeSlot old_spool = spool ? *spool : (ProbeSlot){0};
    bind_resources(slots, plan, false);
    EACH_PROBE_SLOT (slot, slots) {
        slot->leader = NULL;
        timer_cancel(&slot->early);
        if (!is_bound(slots, slot)) {
            probe_abandon(slot->probe);
            slot->owner = NULL;
        }
    }
    bind_resources(slots, plan, true);
    inherit_count(find_spool(slots), &old_spool);
}

static void on_probe(void *context, const ProbeResult *result)
{
    ProbeSlot *slot = context;
    slot->result = *result;
    slot->running = false;
    slot->fresh = true;
    if (slot->task.kind == PROBE_SPOOL) {
        const uint64_t now = loop_now();
        slot->counted = true;
        /* A failure has not worked the disk, however long it took. */
        if (result->reading.state == READING_TAKEN)
            slot->rests_until = now + spool_pause_ms(now - slot->started);
    }
    slot->owner->on_result(slot);
}

void probe_slot_start(ProbeSlot *slot)
{
    if (slot->running || loop_now() < slot->rests_until)
        return;
    if (!slot->probe)
        slot->probe = probe_create(&slot->task, slot->owner->tally, on_probe, slot);
    slot->started = slot->stepped = loop_now();
    slot->running = slot->probe != NULL;
    if (slot->running) {
        probe_start(slot->probe);
    } else {
        slot->result = (ProbeResult){.reading = {.state = READING_FAILED}, .note = "out of memory"};
        slot->fresh = true;
    }
}

static bool count_has_stalled(ProbeSlot *slot)
{
    const uint64_t steps = probe_progress(slot->probe)->steps;
    if (steps != slot->steps) {
        slot->steps = steps;
        slot->stepped = loop_now();
    }
    return loop_now() - slot->stepped > SPOOL_STALL_MS;
}

void probe_slots_stand_in(ProbeSlots *slots)
{
    ProbeSlot *spool = find_spool(slots);
    if (!spool || spool->fresh || (spool->running && count_has_stalled(spool)))
        return;
    if (!spool->counted && spool->running) {
        Text note = TEXT_ON(spool->result.note);
        text_format(&note, "still counting the files in %s", spool->task.target);
        spool->result.reading = (Reading){READING_TAKEN, probe_progress(spool->probe)->files, 0};
    }
    spool->fresh = true;
}

static bool is_sound_disk(const ProbeSlot *slot)
{
    return slot->task.kind == PROBE_DISK && !slot->leader && slot->fresh &&
           slot->result.reading.state == READING_TAKEN && !*slot->result.note;
}

static bool on_one_volume(const ProbeResult *a, const ProbeResult *b)
{
    return a->reading.size == b->reading.size && a->volume.serial == b->volume.serial &&
           span_is(span_of(a->volume.root), b->volume.root);
}

/* A share can hide several volumes behind one name, so their figures must agree too. */
static bool read_alike(const ProbeResult *a, const ProbeResult *b)
{
    const uint64_t apart = max_u64(a->reading.amount, b->reading.amount) -
                           min_u64(a->reading.amount, b->reading.amount);
    return on_one_volume(a, b) && apart <= a->reading.size / 1000;
}

void probe_slots_regroup(ProbeSlots *slots)
{
    EACH_PROBE_SLOT (slot, slots) {
        if (slot->leader &&
            (!is_sound_disk(slot->leader) || !on_one_volume(&slot->leader->result, &slot->result) ||
             ++slot->rounds_led == ROUNDS_LED_MOST)) {
            slot->leader = NULL;
            slot->fresh = false;
        }
        for (ProbeSlot *earlier = slots->all; earlier < slot && is_sound_disk(slot); earlier++)
            if (earlier->owner && is_sound_disk(earlier) &&
                read_alike(&earlier->result, &slot->result)) {
                slot->leader = earlier;
                slot->rounds_led = 0;
            }
    }
}
