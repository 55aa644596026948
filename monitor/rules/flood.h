/* What the search for heavy senders is shown, and when finding them spares everyone else. */
#pragma once

#include "monitor/rules/snapshot.h"

/* What flood_step would show it. */
HeavySight flood_see(const Snapshot *snapshot, const Sample *sample);
/* Call before policy_step, with the sample that it is to get. Sets the snapshot's heavy senders,
   and the sample's `spares_queue`. */
void flood_step(Snapshot *snapshot, Tally *tally, Sample *sample, uint64_t now);
/* Call after policy_step. Sets the snapshot's backlog. */
void flood_judge_queue(Snapshot *snapshot, const Tally *tally);
