/* The ports of the milter and the gate. */
#pragma once

#include "service/link/link.h"

/* Listens where the config now says. Ports that stay are not disturbed, nor are sessions. A port
   that cannot be had is a trouble, and is tried again until it can. Also starts the watch on
   the gate's backend. Call it on the main loop with the state whole, since it releases the state
   lock for a while. */
void listeners_update(const CoreLink *core);
/* Closes every listener. They cannot be started again. */
void listeners_stop(const CoreLink *core);
