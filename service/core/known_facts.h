/* What the service knows of its machine and keeps across restarts: the volume that each folder
   belongs on, when each mail server last asked, and what the admin has proven. */
#pragma once

#include "monitor/rules/activity.h"
#include "monitor/rules/volumes.h"

/* Reads them into `volumes` and `activity`, which must last. */
bool known_facts_start(const char *state_folder, KnownVolumes *volumes, Activity *activity);
/* Call at each step, with its Unix time. Dates the contacts, and saves what is new. */
void known_facts_step(uint64_t time);
/* For a stop: saves what is new since the last step. Call it until it returns true. */
bool known_facts_flush(uint64_t time);
