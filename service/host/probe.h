/* One probe, on a Worker. */
#pragma once

#include "monitor/snapshot.h"

typedef enum {
    PROBE_DATABASE_DISK,
    PROBE_LOG_DISK,
    PROBE_PROCESS,
    PROBE_BUCKETS_COUNTER,
    PROBE_BATCH_COUNTER,
    PROBE_QUEUE_COUNTER,
    PROBE_QUEUE_DIRECTORY,
    PROBE_DATABASE_EARLY,
    PROBE_LOG_EARLY,
    PROBE_COUNT
} ProbeId;

/* Those that each round runs come first. */
#define ROUND_PROBE_COUNT PROBE_DATABASE_EARLY

typedef struct {
    Reading reading;
    char note[NOTE_SIZE];
    char volume[NOTE_SIZE]; /* of a disk */
} ProbeResult;

typedef void ProbeDone(ProbeId id, const ProbeResult *result);

Resource probe_resource(ProbeId id);
/* The path, name or counter that the config gives the probe; "" if it has nothing to do. */
const char *probe_target(ProbeId id, const Config *config);

bool probe_is_busy(ProbeId id);
/* Starts a reading unless one is under way. False if the probe could not be made. */
bool probe_start(ProbeId id, const Config *config, ProbeDone *done);
/* Abandons the probe if the config now asks something else of it, so that one that hangs on the
   old path does not hold up the new. Returns whether it did. */
bool probe_drop_if_changed(ProbeId id, const Config *config);
