/* What an admin should look at, a line for each. */
#pragma once

#include "monitor/rules/snapshot.h"

enum { WARNINGS_SIZE = 2 * MESSAGES_SIZE };

void warnings_list(const Snapshot *snapshot, Text *lines);
/* Adds those of the same lines that follow from the config alone, on any machine. */
void warnings_foresee(const Plan *plan, Text *lines);
