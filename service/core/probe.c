#include "service/core/probe.h"

#include "service/io/worker.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { IDENTITY_LASTS_MS = 10 * SECOND };

struct Probe {
    Worker worker;
    ProbeTask task;
    ProbeDone *done;
    void *context;
    ProbeResult result;
    uint64_t identified; /* when a disk's volume was last asked who it is */
    ProcessList processes;
    Counter counter;
    SpoolProgress progress;
};

static Reading read_disk(Probe *probe, Text *note)
{
    const Reading reading = probe_disk(probe->task.target, note);
    /* Asking costs several readings, and another size is the cheap sign of another volume. */
    if (reading.state == READING_TAKEN && (reading.size != probe->result.reading.size ||
                                           loop_now() - probe->identified >= IDENTITY_LASTS_MS)) {
        probe_volume_identity(probe->task.target, &probe->result.volume);
        probe->identified = loop_now();
    }
    return reading;
}

static Reading read_process(Probe *probe, Text *note)
{
    return probe_private_bytes(&probe->processes, probe->task.target,
                               (IfNoProcess)probe->task.option, note);
}

static Reading read_counter(Probe *probe, Text *note)
{
    return probe_counter(&probe->counter, probe->task.target, note);
}

static Reading read_spool(Probe *probe, Text *note)
{
    const Reading reading = probe_spool(probe->task.target, &probe->task.filter, probe->task.option,
                                        &probe->progress, note);
    probe->result.oldest = probe->progress.oldest;
    if (reading.state == READING_TAKEN && reading.amount < probe->task.option)
        tally_end_count(probe->progress.tally, loop_now());
    return reading;
}

static Reading (*const readers[])(Probe *probe, Text *note) = {
    [PROBE_DISK] = read_disk,
    [PROBE_PROCESS] = read_process,
    [PROBE_COUNTER] = read_counter,
    [PROBE_SPOOL] = read_spool,
};

/* Returns how many tasks it made: none without a target. */
static size_t make_task(ProbeTask *task, ProbeKind kind, const char *target, uint64_t option)
{
    *task = (ProbeTask){.kind = kind, .option = option};
    Text stored = TEXT_ON(task->target);
    text_add(&stored, target);
    return stored.size > 0;
}

size_t probe_tasks_for(const Config *config, const Resource *resource,
                       ProbeTask tasks[PROBES_PER_RESOURCE])
{
    switch (resource->measure) {
    case MEASURE_DISK:
        return make_task(tasks, PROBE_DISK, resource->target, 0);
    case MEASURE_PROCESS:
        return make_task(tasks, PROBE_PROCESS, resource->target,
                         config_is_set(config, resource->rule->target) ? IF_NONE_ABSENT
                                                                       : IF_NONE_SELF);
    case MEASURE_COUNT: {
        const size_t count = make_task(tasks, PROBE_COUNTER, resource->target, 0);
        const uint64_t high = thresholds_for(config, resource, 0).amount[MARK_HIGH];
        const size_t spools =
            make_task(tasks + count, PROBE_SPOOL, resource->spool, spool_counted_most(high));
        tasks[count].filter = resource->filter;
        return count + spools;
    }
    default:
        return 0;
    }
}

bool probe_tasks_equal(const ProbeTask *a, const ProbeTask *b)
{
    return a->kind == b->kind && a->option == b->option && strcmp(a->target, b->target) == 0 &&
           a->filter.subfolders == b->filter.subfolders &&
           strcmp(a->filter.patterns, b->filter.patterns) == 0;
}

static void run(Worker *worker)
{
    Probe *probe = CONTAINER_OF(worker, Probe, worker);
    Text note = TEXT_ON(probe->result.note);
    probe->result.reading = readers[probe->task.kind](probe, &note);
    text_mark_cut(&note, "...");
}

static void finish(Worker *worker)
{
    const Probe *probe = CONTAINER_OF(worker, Probe, worker);
    probe->done(probe->context, &probe->result);
}

static void release(Worker *worker)
{
    Probe *probe = CONTAINER_OF(worker, Probe, worker);
    process_list_free(&probe->processes);
    counter_close(&probe->counter);
    free(probe);
}

Probe *probe_create(const ProbeTask *task, Tally *tally, ProbeDone *done, void *context)
{
    Probe *probe = calloc(1, sizeof *probe);
    if (!probe)
        return NULL;
    probe->worker = (Worker){.run = run, .done = finish, .release = release};
    probe->task = *task;
    probe->progress.tally = tally;
    probe->done = done;
    probe->context = context;
    if (worker_start(&probe->worker))
        return probe;
    free(probe);
    return NULL;
}

void probe_start(Probe *probe)
{
    assert(!probe->worker.busy);
    worker_submit(&probe->worker);
}

const SpoolProgress *probe_progress(const Probe *probe)
{
    return &probe->progress;
}

void probe_abandon(Probe *probe)
{
    if (probe)
        worker_retire(&probe->worker);
}
