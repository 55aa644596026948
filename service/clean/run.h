/* Carries a plan out, or previews it. It blocks. */
#pragma once

#include "monitor/clean/clean_plan.h"

/* Told how many files have been dealt with, a few times a second. False stops the run. */
typedef bool CleanProgress(size_t done, size_t count);

/* Counts each file's fate in its target, and leaves in each volume what is then used: as measured,
   or in a preview as expected. A preview opens each file as a run does, and changes nothing.
   `progress` may be NULL. Adds to `why` a failure of the record of removed files. */
void clean_run(CleanPlan *plan, bool is_preview, CleanProgress *progress, Text *why);
