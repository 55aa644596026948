/* Starts the keeper when a pass is due or a disk is short, and tells of what it did. */
#pragma once

#include "monitor/rules/snapshot.h"

/* Only the installed service has a keeper. */
bool keeper_watch_start(Snapshot *snapshot, bool is_installed);
/* Call at each step, before the front ends hear of it. Never waits. */
void keeper_watch_step(StepKind kind);
