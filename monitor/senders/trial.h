/* Finds out whose mail stays, where the queue's rise is as well explained by one sender as by
   another. The likeliest are deferred until the rise ends. Each is then let send alone, in turn. */
#pragma once

#include "monitor/senders/turn.h"

/* All zeros while there is none. */
typedef struct {
    bool is_on;
    bool is_firm;        /* nobody is let go any more, until the doubt about it ends */
    double level;        /* the queue's lowest, since it last had more tried for its rise */
    uint64_t steady_at;  /* until then the queue gains the mail of one that was just cleared */
    uint64_t drained_at; /* and until then it loses that of one that was just deferred */
    Beside beside;
    Turn turn;
} Trial;

/* Call while the accounts' mail is fresh. It sets their `outcome`. */
void trial_watch(Trial *trial, Accounts *accounts, const TrialSight *sight);
/* Sets each account's `is_tried`. A trial begins if it `is_due`, and ends with the doubt, the
 * shortage, or the means to keep a sender waiting. */
void trial_choose(Trial *trial, Accounts *accounts, const StoreSight *sight, bool is_due,
                  uint64_t now);
/* One that goes on after a restart, with those that were tried. */
Trial trial_resumed(double level, uint64_t now);

/* True if its mail was shown to stay while it was tried. */
static inline bool trial_has_convicted(const Account *it)
{
    return it->outcome == TRIED_STAYS || (it->is_tried && it->is_shown);
}

static inline bool trial_defers(const Trial *trial, const Account *it)
{
    return it->is_tried &&
           !(it->has_turn && trial->turn.is_given && trial->turn.phase == TURN_SENDING);
}
