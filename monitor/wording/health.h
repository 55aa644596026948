/* Whether all is well, judged from what senders meet and what is measured at this moment. */
#pragma once

#include "monitor/wording/report.h"

/* Sets the report's health and its findings, the level first. Its resources must be there. */
void health_assess(Report *report, const Snapshot *snapshot, const Outcome *outcome);
