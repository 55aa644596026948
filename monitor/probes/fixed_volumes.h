/* The machine's fixed volumes. These can block for as long as a disk does. */
#pragma once

#include "monitor/rules/plan.h"

/* Each once: by its letter if it has one, else by a folder that it is mounted on. One that is
   mounted nowhere, or cannot be measured, is left out. */
void probe_fixed_volumes(FixedVolumes *fixed);
/* As plan_watch_volumes, for a program that has the time to wait. */
void probe_other_volumes(Plan *plan);
