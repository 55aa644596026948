/* The events that follow a step. */
#pragma once

#include "monitor/policy.h"

/* Call when the snapshot holds the result of stepping `before` with the sample. */
void notices_for_step(const State *before, const Sample *sample);
void notice_of_forecast(Resource resource);
