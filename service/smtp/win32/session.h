/* Sessions of both front ends: a state machine, its sockets and its timer. They run on the mail
   loops; the functions here are for the main loop. */
#pragma once

#include "service/io/sockets.h"
#include "service/link/link.h"

/* Call before any other function here. */
void sessions_open(const CoreLink *core);
/* Starts the mail loops. False, with the cause added to `why`, if no session could run. */
bool sessions_prepare(Text *why);
/* Takes over an accepted socket. Where there is no room it turns the client away. Call it
   once sessions_prepare has succeeded. */
void session_start(FrontEnd front_end, SOCKET socket, const Endpoint *client,
                   const Endpoint *local);

/* Hands the mail loops the decisions and the drill as they now are. */
void sessions_publish(void);
/* What was last published differs: has every held sender and every tunnel run. */
void sessions_reconsider(void);
/* Lets transactions go on until that time, and ends all else now. A session whose server may owe
   the reply to a message outlasts it. */
void sessions_stop(uint64_t stop_by);
bool sessions_are_over(void);
