/* Finds out whose mail stays, where the queue's rise is as well explained by one sender as by
   another. The likeliest are deferred until the rise ends. Each is then let send alone, in turn. */
#pragma once

#include "monitor/senders/accounts.h"

typedef enum { TURN_NONE, TURN_SENDING, TURN_SETTLING, TURN_COMPARING } TurnPhase;

/* A turn's figures when its mail had settled. */
typedef struct {
    double gain, of_cleared;
    double least;     /* gain that names it */
    uint64_t ends_at; /* if those that were cleared have stopped, the turn is taken again */
} Comparison;

typedef struct {
    TurnPhase phase;
    uint64_t since; /* when the phase began, or last had mail of those whose turn it is */
    bool is_given;  /* to one that is tried; otherwise it is of all in doubt that are not */
    bool has_paused;
    double level;         /* of the queue, as the turn began */
    double own, messages; /* their recipients since then, and their messages */
    double let_in;        /* of the others that are tried, after a hold */
    double rest;          /* other messages, which a stall could hold */
    double of_cleared;    /* recipients of senders that a turn has cleared */
    uint64_t began_at;
    Comparison compared;
} Turn;

/* All zeros while there is none. */
typedef struct {
    bool is_on;
    bool rest_leaves;    /* as was seen between turns */
    bool is_firm;        /* nobody is let go any more, until the doubt about it ends */
    double level;        /* the queue's lowest, since it last had more tried for its rise */
    double cleared_part; /* of the cleared senders' mail, that may stay; 0 until measured */
    Turn turn;
} Trial;

typedef struct {
    double level, scale; /* the queue's length, and its Medium */
    double swing;        /* its deepest fall of late */
    uint64_t now;
} TrialSight;

/* Call while the accounts' mail is fresh. It sets their `outcome`. */
void trial_watch(Trial *trial, Accounts *accounts, const TrialSight *sight);
/* Sets each account's `is_tried`. A trial begins if it `is_due`, and ends with the doubt or the
 * shortage. */
void trial_choose(Trial *trial, Accounts *accounts, const StoreSight *sight, bool is_due,
                  uint64_t now);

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
