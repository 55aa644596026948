/* Tells whose mail stays in the queue when several send unusually much at once. Spam is often
   undeliverable while a newsletter leaves, and the queue then rises by just what some of them
   bring. */
#pragma once

#include "monitor/senders/accounts.h"

enum { STAYERS_MOST = 6, STAYER_SETS = 1 << STAYERS_MOST };

/* Some servers queue a file for each message, and some for each recipient. */
typedef enum { UNIT_MESSAGE, UNIT_RECIPIENT, UNIT_COUNT } QueueUnit;

/* A model of the server is a unit, and a time that mail takes to leave. */
enum { MODEL_COUNT = UNIT_COUNT * TRANSIT_TIMES };

/* All zeros at first. A set has a bit for each seat. */
typedef struct {
    size_t seats[STAYERS_MOST]; /* of the busiest: an account's index plus one; or 0 */
    double misfits[MODEL_COUNT][STAYER_SETS]; /* how far the rise has been from a set's mail */
} Stayers;

/* Sets `staying`, `passing` and `is_doubted` of each account. `rise` is that of about ten minutes.
   A doubt about less mail than `material` does not matter. True if it is plain that much of the
   mail leaves. */
bool stayers_step(Stayers *stayers, Accounts *accounts, double rise, double material,
                  uint64_t elapsed_ms);
