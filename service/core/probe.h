/* One probe, on a Worker of its own, so that one that hangs holds up no other. */
#pragma once

#include "monitor/probes/probes.h"
#include "monitor/rules/snapshot.h"

typedef enum { PROBE_DISK, PROBE_PROCESS, PROBE_COUNTER, PROBE_SPOOL } ProbeKind;

/* What to read. Two resources with equal tasks share one probe. */
typedef struct {
    ProbeKind kind;
    char target[VALUE_TEXT_MOST + 1];
    uint64_t option; /* a process's IfNoProcess, or how far a spool is counted */
    SpoolFilter filter;
} ProbeTask;

typedef struct {
    Reading reading;
    char note[NOTE_SIZE];
    Volume volume;   /* of a disk */
    uint64_t oldest; /* of a spool, as in Facts */
} ProbeResult;

typedef struct Probe Probe;
/* Called on the loop. */
typedef void ProbeDone(void *context, const ProbeResult *result);

enum { PROBES_PER_RESOURCE = 2 };

/* Lists what must be read for a resource, and returns how many tasks that is. */
size_t probe_tasks_for(const Config *config, const Resource *resource,
                       ProbeTask tasks[PROBES_PER_RESOURCE]);
bool probe_tasks_equal(const ProbeTask *a, const ProbeTask *b);

/* NULL if there is no memory or thread for it. A spool's tells `tally` which files it finds. */
Probe *probe_create(const ProbeTask *task, Tally *tally, ProbeDone *done, void *context);
/* Starts a reading. The last one must have ended. */
void probe_start(Probe *probe);
/* How far the count of a PROBE_SPOOL has come. It may be read while the count is under way. */
const SpoolProgress *probe_progress(const Probe *probe);
/* Gives the probe up without waiting for it; `done` is not called again. It may be NULL. */
void probe_abandon(Probe *probe);
