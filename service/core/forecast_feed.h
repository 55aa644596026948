/* What is expected of each resource: the forecasts, kept from step to step. */
#pragma once

#include "monitor/rules/snapshot.h"

/* Call after the policy, for a step of any kind. It puts each resource's outlook in the snapshot,
   and sets `is_due` for those that call for a warning. It never waits. */
void forecast_feed_step(Snapshot *snapshot, StepKind kind, bool is_due[RESOURCES_MOST]);
/* What is known of each resource moves to its place in the new plan. */
void forecast_feed_carry(const Plan *old, const Plan *plan);
