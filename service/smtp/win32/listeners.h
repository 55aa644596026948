/* The ports of the milter and the gate. */
#pragma once

#include "service/link/link.h"

/* Listens where the config now says. Ports that stay are not disturbed, nor are sessions. A port
   that cannot be had is a fault, and is tried again until it can. Also starts the watch on
   the gate's backend. */
void listeners_update(const CoreLink *core);
/* Closes every listener. They cannot be started again. */
void listeners_stop(const CoreLink *core);
