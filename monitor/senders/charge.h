/* Which sender answers for a message. Any loop may call these. */
#pragma once

#include "config/config.h"
#include "monitor/senders/tally.h"

/* Counts one message. With no `recipients` it is a mere question, and the server may have rejected
   it. */
void charge_message(Tally *tally, const Config *config, const Identity *identity,
                    uint64_t recipients, uint64_t bytes, uint64_t now);
/* Shows a refusal in the list of senders. It is no load. */
void charge_refusal(Tally *tally, const Identity *identity, uint64_t now);
/* For a flood, or for LoginLimit. */
Deferral charge_deferral(Tally *tally, const Config *config, const Identity *identity);
/* Takes a place for a message of a sender in doubt to wait that long. False if it is to be refused
 * instead, as it may be for a wait of 0. */
bool charge_wait(Tally *tally, const Config *config, const Identity *identity, uint64_t wait_ms,
                 uint64_t now);
