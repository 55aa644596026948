/* The one sender who brings most of the mail. docs/senders.md gives the rule. */
#pragma once

#include "config/config.h"
#include "monitor/senders/tally.h"

#define HEAVY_PERIOD_MS (10 * MINUTE)

/* All zeros is none. */
typedef struct {
    bool is_there;
    bool is_refused;
    bool is_by_bytes; /* its share is of the bytes, and not of the messages */
    NameKind kind;
    SenderName name;
    uint64_t percent;
    Load load;
} HeavySender;

/* Counts a message, an attempt or bytes, as the own load of the names that can answer for them. */
void heavy_count(Tally *tally, const Config *config, const Identity *identity, Load load,
                 uint64_t now);
/* `last` is what the last call gave. It leaves `is_refused` false. For one thread only. */
HeavySender heavy_find(Tally *tally, const Config *config, const HeavySender *last, uint64_t now);
/* True if a message of that identity is the heavy sender's. */
bool heavy_claims(const HeavySender *heavy, const Config *config, const Identity *identity);
bool heavy_is_same(const HeavySender *a, const HeavySender *b);
