/* The service's own faults: their sentences in the snapshot, and their events. */
#pragma once

#include "monitor/rules/snapshot.h"

void faults_start(Snapshot *snapshot);
/* Sets a fault's sentence, or with "" ends it, and writes an event if that is news. */
void faults_set(Fault fault, const char *sentence);
/* Call at each step. Turns mishaps into faults, and writes the events that were held back. */
void faults_review(void);
