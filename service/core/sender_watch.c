#include "service/core/sender_watch.h"

#include "monitor/probes/queue_sample.h"
#include "monitor/probes/tracking_files.h"
#include "service/core/sampler.h"
#include "service/io/worker.h"

#define ASK_EVERY_MS MINUTE

typedef struct {
    Records records;
    unsigned troubles; /* for which it is worth reading */
    bool (*applies)(const Snapshot *snapshot);
    /* On the worker. It reads a bounded amount, and sets `error`, or else `total` and then the
       senders by top_senders_offer. */
    void (*read)(const Plan *plan, TopSenders *top);
} SenderSource;

static bool has_tracking_log(const Snapshot *snapshot)
{
    return snapshot->exchange.product || *snapshot->plan->config->text[KEY_MessageTrackingLogPath];
}

static bool has_queue_files(const Snapshot *snapshot)
{
    return queue_sample_applies(snapshot->plan);
}

/* The first that applies is asked. */
static const SenderSource sources[] = {
    {RECORDS_TRACKING_LOG, TROUBLE_QUEUE | TROUBLE_DISK, has_tracking_log, tracking_files_top},
    {RECORDS_QUEUE_FILES, TROUBLE_QUEUE, has_queue_files, queue_sample_top},
};

static struct {
    Snapshot *snapshot;
    Worker worker;
    bool is_started;
    unsigned trouble; /* at the last step */
    uint64_t due_at;
    /* The worker's while it is busy. */
    const SenderSource *source;
    const Plan *plan;
    TopSenders found;
} watch;

static unsigned trouble_of(const Snapshot *snapshot)
{
    unsigned trouble = snapshot->backlog.state != BACKLOG_NONE ? TROUBLE_QUEUE : 0;
    for (size_t i = 0; i < snapshot->plan->count; i++) {
        const Resource *resource = &snapshot->plan->resources[i];
        const bool is_short = snapshot->state.resources[i].level != LEVEL_NORMAL;
        if (resource->rule->is_delivery_queue && is_short)
            trouble |= TROUBLE_QUEUE;
        if (resource->measure == MEASURE_DISK && resource_counts(resource) &&
            (is_short || snapshot->facts[i].outlook.is_near))
            trouble |= TROUBLE_DISK;
    }
    return trouble;
}

static void ask(Worker *worker)
{
    (void)worker;
    watch.source->read(watch.plan, &watch.found);
}

static void on_answer(Worker *worker)
{
    (void)worker;
    Snapshot *snapshot = watch.snapshot;
    plan_free(watch.plan);
    watch.due_at = loop_now() + ASK_EVERY_MS;
    if (watch.found.trouble != watch.trouble)
        return;
    const bool is_news = top_senders_are_news(&watch.found, &snapshot->top_senders);
    snapshot->top_senders = watch.found;
    snapshot->top_sender_news += is_news;
    if (is_news)
        sampler_repeat(STEP_EARLY);
}

void sender_watch_step(Snapshot *snapshot)
{
    const unsigned trouble = trouble_of(snapshot);
    const SenderSource *source = NULL;
    for (size_t i = 0; !source && i < COUNT_OF(sources); i++)
        if ((sources[i].troubles & trouble) && sources[i].applies(snapshot))
            source = &sources[i];
    watch.trouble = source ? trouble : 0;
    if (!source)
        snapshot->top_senders = (TopSenders){0};
    const bool has_shrunk =
        top_senders_are_outdated(&snapshot->top_senders, snapshot->backlog.last.count);
    if (!source || watch.worker.busy ||
        (loop_now() < watch.due_at && snapshot->top_senders.trouble == trouble && !has_shrunk))
        return;
    if (!watch.is_started) {
        watch.worker = (Worker){.run = ask, .done = on_answer};
        watch.is_started = worker_start(&watch.worker);
    }
    if (!watch.is_started)
        return;
    watch.snapshot = snapshot;
    watch.source = source;
    watch.plan = plan_hold(snapshot->plan);
    watch.found = (TopSenders){.is_known = true,
                               .records = source->records,
                               .trouble = trouble,
                               .queued = snapshot->backlog.last.count};
    worker_submit(&watch.worker);
}
