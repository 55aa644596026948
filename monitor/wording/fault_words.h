/* When the service's own faults begin and end, and when that is worth an event. */
#pragma once

#include "monitor/rules/snapshot.h"

/* Long enough for a monitor that polls every five minutes to see it. */
#define LAPSE_LASTS_MS (10 * MINUTE)

/* Turns the front ends' counts of mishaps into faults. All zeros at first. */
typedef struct {
    uint64_t seen[LAPSE_COUNT];
    uint64_t until[LAPSE_COUNT];
} LapseWatch;

/* Adds the fault's sentence if there has lately been such a mishap. */
void fault_word_lapse(LapseWatch *watch, const Snapshot *snapshot, Lapse lapse, Text *text);
/* Adds the fault's sentence while the server behind the gate turns all mail down. */
void fault_word_deferring(const Snapshot *snapshot, Text *text);

enum { FAULT_BURST_MOST = 10 };

/* Lets a burst of events through, then one a minute. All zeros at first. */
typedef struct {
    uint64_t repaid_at; /* when the events so far will have been spread over their minutes */
} Damper;

bool fault_may_tell(Damper *damper, uint64_t now);
