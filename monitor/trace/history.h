/* What a trace says about time: how long each row lasted, and the episodes of pressure. */
#pragma once

#include "monitor/trace/trace.h"

/* Tells how long each row's decisions lasted. All zeros at first. */
typedef struct {
    bool has_row;
    uint64_t time;
} RowClock;

/* The time from the row before to this one: by their Time cells if those can be read, else
   `interval` for each row that is one. Time across a restart, when nothing ran, is one interval. */
uint64_t row_clock_advance(RowClock *clock, const Sample *sample, uint64_t interval);

/* A stretch above Normal. A restart of the service ends one, for nothing is known of the gap. */
typedef struct {
    uint64_t began; /* Unix ms */
    uint64_t lasted_ms;
    uint64_t refused_ms; /* for senders on the Internet */
    uint64_t delayed_ms;
    uint64_t unenforced_ms; /* with EnforceDecisions false; never counted as refused or delayed */
    Level peak;             /* Normal if there is no episode */
    bool causes[RESOURCES_MOST]; /* in the order of the trace's catalog */
} Episode;

/* All zeros at first. */
typedef struct {
    Recorded last;
    Episode open;
} History;

/* Takes a recorded row that came `elapsed` after the last. Returns the episode that it ends. */
Episode history_add(History *history, const TraceRow *row, uint64_t elapsed);
