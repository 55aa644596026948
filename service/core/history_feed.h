/* What each step leaves in the record: its row in the trace, and its entries in the journal. */
#pragma once

#include "monitor/rules/snapshot.h"

bool history_feed_start(const char *state_folder, const Snapshot *snapshot);
/* Call last in each step. */
void history_feed_step(const Sample *sample);
/* Call once, when no more mail can come. It records the counts that no row has. */
void history_feed_stop(void);
bool history_feed_is_idle(void);
/* Keeps what is known of each resource with it, when the plan changes. */
void history_feed_carry(const Plan *old, const Plan *plan);
