#include "service/core/forecast_replay.h"

#include "config/flatten.h"
#include "config/win32/system.h"
#include "monitor/trace/win32/trace_file.h"
#include "service/io/worker.h"

#include <stdlib.h>
#include <string.h>

/* The worker's while it is busy. A reload frees the plan in force, so it makes its own. */
static struct {
    const char *folder;
    uint64_t started; /* Unix ms */
    char *config;     /* as config_flatten wrote it */
    Plan *plan;
    Replay *replay;
    TraceMatch match;
    OtherVolumes others;
    bool is_owed[RESOURCES_MOST];
} job;

static struct {
    Worker worker;
    ReplayHandler *handler;
    const Plan *newer; /* the plan in force, if it is not the job's */
} replayer;

static FileResult give_config(const char *path, char **data, size_t *size, Text *why)
{
    (void)path, (void)why;
    if (!job.config)
        return FILE_MISSING;
    *data = job.config;
    *size = strlen(job.config);
    job.config = NULL;
    return FILE_READ;
}

static void on_row(void *unused, const TraceRow *row)
{
    (void)unused;
    Sample sample;
    bool is_due[RESOURCES_MOST];
    trace_sample_for(row, job.plan, &job.match, &sample);
    replay_add(job.replay, &sample, is_due);
    for (size_t i = 0; i < job.plan->count; i++)
        job.is_owed[i] |= is_due[i] && sample.time >= job.started;
}

/* A file that is damaged or has just been pruned is a gap, and the others still count. */
static void run(Worker *worker)
{
    (void)worker;
    SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL);
    ConfigIo io = system_config_io;
    io.read = give_config;
    job.plan = plan_load(&io, job.folder, MUST_EXIST);
    if (job.plan)
        plan_copy_volumes(job.plan, &job.others);
    if (!job.plan || job.plan->config->errors.count > 0 || !(job.replay = replay_new(job.plan)))
        return;
    trace_file_read(job.folder, &(TraceVisit){.on_row = on_row});
    replay_end(job.replay, wall_clock_ms());
    for (size_t i = 0; i < job.plan->count; i++)
        job.replay->is_owed[i] |= job.is_owed[i];
}

static void submit(const Plan *plan)
{
    job.config = config_flatten(plan->config);
    job.others = plan->others;
    job.match = (TraceMatch){0};
    memset(job.is_owed, 0, sizeof job.is_owed);
    replayer.newer = NULL;
    worker_submit(&replayer.worker);
}

static void done(Worker *worker)
{
    if (job.replay && !replayer.newer)
        replayer.handler(job.replay);
    free(job.config);
    free(job.replay);
    plan_free(job.plan);
    job.replay = NULL;
    if (replayer.newer)
        submit(replayer.newer);
    else
        worker_retire(worker);
}

/* The Worker is static, and `done` has freed the rest. */
static void release(Worker *worker)
{
    (void)worker;
}

void forecast_replay_start(const char *folder, const Plan *plan, uint64_t started,
                           ReplayHandler *handler)
{
    job.folder = folder;
    job.started = started;
    replayer.handler = handler;
    replayer.worker = (Worker){.run = run, .done = done, .release = release};
    if (worker_start(&replayer.worker))
        submit(plan);
}

void forecast_replay_follow(const Plan *plan)
{
    replayer.newer = plan;
}
