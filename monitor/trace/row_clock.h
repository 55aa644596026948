/* How long each row of a replay lasts. */
#pragma once

#include "monitor/rules/policy.h"

/* All zeros at first. */
typedef struct {
    bool has_row;
    uint64_t time;
} RowClock;

/* The time from the row before to this one: by their Time cells if those can be read, else
   `interval` for each row that is one. Time across a restart, when nothing ran, is one interval. */
uint64_t row_clock_advance(RowClock *clock, const Sample *sample, uint64_t interval);
