/* Runs the probes, each on its own thread, and gathers their readings into samples. */
#pragma once

#include "monitor/policy.h"

/* Takes the first sample, then one each interval. `on_sample` may change the sample. */
void sampler_start(void (*on_sample)(Sample *sample));
/* The settings changed: takes a STEP_RELOAD sample now. */
void sampler_reconfigure(void);
/* Replaces one of the latest readings. */
void sampler_amend(Resource resource, const Reading *reading);
/* Gives the latest readings again, at once, as a sample of that kind. */
void sampler_repeat(StepKind kind);
