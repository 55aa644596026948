/* Trying a change to the gate on the real mail server, before it is written. */
#pragma once

#include "service/setup/win32/draft.h"

/* True if the draft leaves the gate's way to the mail server alone, or mail could pass by it.
   Otherwise adds a sentence to `problem`. It takes 15 s at most, and sends no message. */
bool gate_trial_passes(const Draft *draft, Text *problem);
