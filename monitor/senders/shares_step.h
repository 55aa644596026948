/* What shares.c, by_files.c, settle.c and stall.c have in common. */
#pragma once

#include "monitor/senders/shares.h"

typedef struct {
    Shares *shares;
    Accounts *accounts;
    Store store;
    Gauge *gauge;
    const StoreSight *sight;
    uint64_t now, elapsed;
    double fresh; /* of all senders */
} SharesStep;

/* How the latest mail divides between the largest senders and the rest. Exempt mail is no evidence
   for or against anyone. */
typedef struct {
    double recent; /* of all, in about ten minutes */
    double large, rest;
    double least;    /* that a large sender has */
    bool has_groups; /* a group is large only if one is the largest of all */
} Split;

static inline double ratio(double part, double whole)
{
    return part <= 0 ? 0 : part < whole ? part / whole : 1;
}

static inline bool split_is_overwhelmed(const Split *split)
{
    return split->large >= 3 * split->rest;
}

bool split_is_large(const Split *split, const Account *it, Store store);
/* Sets each account's `is_beside_stall`. */
void shares_watch_stall(const SharesStep *step, const Split *split);
/* Puts so much more of the store down to that sender. */
void shares_hold(const SharesStep *step, const Split *split, Account *it, double placed);
void stake_release(Stake *share, double gone);
/* Sets `is_followed`, and what each account has from by_files.c. The queue now holds `level`. */
void shares_watch_files(const SharesStep *step, double level);
/* True if mail waits for its turn, and so behind any flood. */
bool shares_leave_in_turn(const SharesStep *step);
/* While `is_followed`, these take the place of the fit and of the estimate. */
void shares_find_staying_files(const SharesStep *step);
void shares_hold_files(const SharesStep *step, const Split *split);
/* Corrects whose mail the queue is taken to hold, by what else is known. It now holds `level`. */
void shares_settle(const SharesStep *step, const Split *split, double level);
