/* Keeps FAULT_BYPASS set while another process listens at an address that the gate should have.
 */
#pragma once

#include "service/link/link.h"

/* Looks now, and then every minute while the gate is on. Call it when the settings are new. */
void bypass_watch_update(const CoreLink *core);
