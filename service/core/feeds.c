#include "service/core/feeds.h"

#include "service/io/loop.h"

#include <assert.h>
#include <string.h>

/* How long a disk goes unread. It must then show that its folder is still there, on that volume. */
enum { ROUNDS_LED_MOST = 15 };

/* How long a count may find no further entry before its folder is taken to hang. */
enum { SPOOL_STALL_MS = 10 * SECOND };

static Feed *find(Feeds *feeds, const ProbeTask *task)
{
    EACH_FEED (feed, feeds)
        if (probe_tasks_equal(&feed->task, task))
            return feed;
    return NULL;
}

static Feed *add(Feeds *feeds, const ProbeTask *task)
{
    size_t slot = 0;
    while (slot < feeds->slot_count && feeds->slots[slot].owner)
        slot++;
    assert(slot < COUNT_OF(feeds->slots));
    feeds->slot_count = max_u64(feeds->slot_count, slot + 1);
    feeds->slots[slot] = (Feed){.owner = feeds, .task = *task};
    return &feeds->slots[slot];
}

static void bind_resources(Feeds *feeds, const Plan *plan, bool may_add)
{
    memset(feeds->of, 0, sizeof feeds->of);
    for (size_t i = 0; i < plan->count; i++) {
        ProbeTask tasks[PROBES_PER_RESOURCE];
        const size_t count = probe_tasks_for(plan->config, &plan->resources[i], tasks);
        for (size_t j = 0; j < count; j++) {
            Feed *feed = find(feeds, &tasks[j]);
            feeds->of[i][j] = !feed && may_add ? add(feeds, &tasks[j]) : feed;
        }
    }
}

static bool is_bound(const Feeds *feeds, const Feed *feed)
{
    for (size_t i = 0; i < RESOURCES_MOST; i++)
        for (size_t j = 0; j < PROBES_PER_RESOURCE; j++)
            if (feeds->of[i][j] == feed)
                return true;
    return false;
}

/* The feed of the plan's spool, or NULL. */
static Feed *find_spool(Feeds *feeds)
{
    EACH_FEED (feed, feeds)
        if (feed->task.kind == PROBE_SPOOL)
            return feed;
    return NULL;
}

/* A new threshold or filter makes a new feed, and a backlog must not vanish while that counts. */
static void inherit_count(Feed *spool, const Feed *old)
{
    if (spool && !spool->counted && old->counted &&
        strcmp(spool->task.target, old->task.target) == 0) {
        spool->result = old->result;
        spool->counted = true;
    }
}

void feeds_follow_plan(Feeds *feeds, const Plan *plan)
{
    const Feed *spool = find_spool(feeds);
    const Feed old_spool = spool ? *spool : (Feed){0};
    bind_resources(feeds, plan, false);
    EACH_FEED (feed, feeds) {
        feed->leader = NULL;
        timer_cancel(&feed->early);
        if (!is_bound(feeds, feed)) {
            probe_abandon(feed->probe);
            feed->owner = NULL;
        }
    }
    bind_resources(feeds, plan, true);
    inherit_count(find_spool(feeds), &old_spool);
}

static void on_probe(void *context, const ProbeResult *result)
{
    Feed *feed = context;
    feed->result = *result;
    feed->running = false;
    feed->fresh = true;
    if (feed->task.kind == PROBE_SPOOL) {
        const uint64_t now = loop_now();
        feed->counted = true;
        /* A failure has not worked the disk, however long it took. */
        if (result->reading.state == READING_TAKEN)
            feed->rests_until = now + spool_pause_ms(now - feed->started);
    }
    feed->owner->on_result(feed);
}

void feed_start(Feed *feed)
{
    if (feed->running || loop_now() < feed->rests_until)
        return;
    if (!feed->probe)
        feed->probe = probe_create(&feed->task, on_probe, feed);
    feed->started = feed->stepped = loop_now();
    feed->running = feed->probe != NULL;
    if (feed->running) {
        probe_start(feed->probe);
    } else {
        feed->result = (ProbeResult){.reading = {.state = READING_FAILED}, .note = "out of memory"};
        feed->fresh = true;
    }
}

static bool count_has_stalled(Feed *feed)
{
    const uint64_t steps = probe_progress(feed->probe)->steps;
    if (steps != feed->steps) {
        feed->steps = steps;
        feed->stepped = loop_now();
    }
    return loop_now() - feed->stepped > SPOOL_STALL_MS;
}

void feeds_stand_in(Feeds *feeds)
{
    Feed *spool = find_spool(feeds);
    if (!spool || spool->fresh || (spool->running && count_has_stalled(spool)))
        return;
    if (!spool->counted && spool->running) {
        Text note = TEXT_ON(spool->result.note);
        text_format(&note, "still counting the files in %s", spool->task.target);
        spool->result.reading = (Reading){READING_TAKEN, probe_progress(spool->probe)->files, 0};
    }
    spool->fresh = true;
}

static bool is_sound_disk(const Feed *feed)
{
    return feed->task.kind == PROBE_DISK && !feed->leader && feed->fresh &&
           feed->result.reading.state == READING_TAKEN && !*feed->result.note;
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

void feeds_regroup(Feeds *feeds)
{
    EACH_FEED (feed, feeds) {
        if (feed->leader &&
            (!is_sound_disk(feed->leader) || !on_one_volume(&feed->leader->result, &feed->result) ||
             ++feed->rounds_led == ROUNDS_LED_MOST)) {
            feed->leader = NULL;
            feed->fresh = false;
        }
        for (Feed *earlier = feeds->slots; earlier < feed && is_sound_disk(feed); earlier++)
            if (earlier->owner && is_sound_disk(earlier) &&
                read_alike(&earlier->result, &feed->result)) {
                feed->leader = earlier;
                feed->rounds_led = 0;
            }
    }
}
