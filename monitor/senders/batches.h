/* Who sent the latest mail, in order. No message waits that came before the queue's oldest file, so
   this bounds whose mail waits on a server that delivers in turn. Times are in Unix ms, as files'
   are. */
#pragma once

#include "monitor/senders/accounts.h"

/* All zeros at first. Each account has its own part of each batch. */
typedef struct {
    uint64_t began_at[BATCHES_KEPT]; /* or 0 */
    size_t newest;
    double size, full;    /* of that */
    uint64_t oldest_at;   /* at the last step, if enough mail waited to show an order; or 0 */
    bool is_in_turn;      /* the oldest files have been leaving first */
    bool is_out_of_order; /* the dates have not always fitted, since the queue was last small */
} Batches;

/* Takes in each account's fresh mail. The next batch begins once this one has `size`. */
void batches_step(Batches *batches, Accounts *accounts, double size, uint64_t time);
/* Sets each account's `since_oldest`, for a queue of `level` messages. Gives the part of all that
   mail which waits; or 0 if the server is not seen to deliver in turn, and then there is no bound.
 */
double batches_weigh(Batches *batches, Accounts *accounts, uint64_t oldest_at, double level);
