/* Keeps FAULT_BACKEND set for as long as no mail can pass the gate. Real sessions show that the
   backend works; while none does, it is probed, over one connection at a time. It runs on the
   main loop. */
#pragma once

#include "service/link/link.h"

/* Follows the settings: probes at once if they name another backend or introduction, and ends
   the trouble if the gate is off. */
void backend_watch_update(const CoreLink *core);
/* Until the next update. The trouble stays as it is. */
void backend_watch_stop(void);

/* These two are for any loop. */

/* The backend has taken a sender in a session that began at that time. */
void backend_watch_proved(uint64_t opened_at);
/* A session has broken off, perhaps through the backend's fault. */
void backend_watch_doubt(void);
