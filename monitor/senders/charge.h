/* Which sender answers for a message. Any loop may call these. */
#pragma once

#include "config/config.h"
#include "monitor/senders/blocks.h"
#include "monitor/senders/tally.h"

typedef struct {
    uint64_t recipients, bytes;
    Span files; /* in the spool, as followed_add takes them; it may be empty */
} AcceptedMail;

/* Counts one message. With no `recipients` it is a mere question, and the server may have rejected
   it. */
void charge_message(Tally *tally, const Config *config, const Identity *identity, AcceptedMail mail,
                    uint64_t now);
/* Shows a refusal in the list of senders. It is no load. */
void charge_refusal(Tally *tally, const Identity *identity, uint64_t now);
/* A login is blocked in any of its spellings. */
bool charge_is_blocked(Tally *tally, const Blocks *blocks, const Identity *identity);
/* For a flood, or for LoginLimit. */
Deferral charge_deferral(Tally *tally, const Config *config, const Identity *identity);
/* Takes a place for a message of a sender in doubt to wait that long. False if it is to be refused
 * instead. */
bool charge_wait(Tally *tally, const Config *config, const Identity *identity, uint64_t wait_ms,
                 uint64_t now);
