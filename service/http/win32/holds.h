/* Replies to /decide?hold=1 that are waiting out their delay. */
#pragma once

#include "service/http/win32/reply.h"

/* Decides again and sends the reply after its answer's hold_ms. */
void http_hold(const CoreLink *core, HttpReply *reply);
/* Answers every held request now. */
void http_holds_release(void);
/* Answers those that were held for a doubt which has ended. */
void http_holds_review(void);
/* True if no reply is held, or still on its way after a hold. */
bool http_holds_are_over(void);
