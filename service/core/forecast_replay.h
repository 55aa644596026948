/* Replays the recorder's traces on a Worker, so that the forecasts know what they knew before the
   service stopped. Nothing waits for it; if it fails, they start with no memory. */
#pragma once

#include "monitor/trace/replay.h"

/* Called on the loop. The replay is of a plan like the one in force, and is freed afterwards. Its
   `is_owed` also holds the warnings that came due in this run's own rows. */
typedef void ReplayHandler(const Replay *replay);

/* Call once. `folder` must outlast the replay. */
void forecast_replay_start(const char *folder, const Plan *plan, uint64_t started,
                           ReplayHandler *handler);
/* A replay that is under way is dropped when it ends, and done again for this plan. */
void forecast_replay_follow(const Plan *plan);
