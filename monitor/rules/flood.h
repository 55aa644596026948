/* What the search for heavy senders is shown, and when finding them spares everyone else. */
#pragma once

#include "monitor/rules/snapshot.h"

/* No waiting mail was reported before this, in Unix ms; 0 if that is not known. */
uint64_t flood_oldest_mail(const Snapshot *snapshot, size_t queue);
/* Call before policy_step, with the sample that it is to get. Sets the snapshot's heavy senders,
   and the sample's `spares_queue`. */
void flood_step(Snapshot *snapshot, Tally *tally, Sample *sample, uint64_t now);
/* Call after policy_step. Sets the snapshot's backlog. */
void flood_judge_queue(Snapshot *snapshot, const Tally *tally);
