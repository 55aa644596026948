/* When the heavy sender is looked for and refused, and when that spares everyone else. */
#pragma once

#include "monitor/rules/snapshot.h"

/* Call before policy_step, with the sample that it is to get. Sets the snapshot's heavy sender, and
   the sample's `spares_queue`. */
void flood_step(Snapshot *snapshot, Tally *tally, Sample *sample, uint64_t now);
/* Call after policy_step. Sets the snapshot's backlog. */
void flood_judge_queue(Snapshot *snapshot, const Tally *tally);
