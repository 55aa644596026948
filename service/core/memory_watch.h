/* Names the largest processes while memory is short. */
#pragma once

#include "monitor/rules/snapshot.h"

/* Call after each policy_step. Sets the snapshot's largest_processes. */
void memory_watch_step(Snapshot *snapshot);
