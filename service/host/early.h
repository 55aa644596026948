/* Reads a disk between intervals while it is near a threshold or filling fast. These probes have
   threads of their own, made when first needed, so a round never waits for one. */
#pragma once

#include "monitor/policy.h"

/* Call after each round's sample has been stepped. */
void early_plan(const Sample *sample);
/* Call as a round begins, so that its readings cannot undo a newer one. */
void early_stop(void);
