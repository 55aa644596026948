/* The flight recorder: each step as a row of a trace, written on a Worker. */
#pragma once

#include "monitor/trace/trace.h"

/* Without a state folder nothing is recorded. */
bool recorder_start(const char *state_folder);
/* Where the traces are, or NULL. */
const char *recorder_folder(void);
bool recorder_is_idle(void);
/* `state` is the result of stepping the sample. Never waits, and allocates nothing. */
void recorder_add(const Plan *plan, const Sample *sample, const State *state,
                  const Recorded *recorded);
/* At a stop, adds the counts of the rows that could not be written. */
void recorder_add_lost_counts(Recorded *recorded);
/* The note for the next row of that kind, STEP_RELOAD or STEP_OVERRIDE. An override that ends
   within a step of another kind gets a row of its own after that step's. */
void recorder_note(StepKind kind, const char *note);
