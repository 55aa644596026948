/* What a reload changed, for the recorder's note. */
#pragma once

#include "monitor/rules/plan.h"

/* A config's values, which outlive it. All zeros at first. */
typedef struct {
    char *pairs; /* each key's name and then its value, both terminated; an empty name ends them */
} Changes;

/* Adds "KEY from OLD to NEW" for each key that differs from the config of the last call, and
   remembers this one. Adds nothing at the first call, or after one that ran out of memory. */
void changes_describe(Changes *changes, const Plan *plan, Text *note);
void changes_free(Changes *changes);
