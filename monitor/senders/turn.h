/* One turn of a trial: some senders are let send, and the queue shows whether their mail stays. */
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
    double low;       /* the queue when it was last seen to fall, */
    uint64_t fell_at; /* in this phase */
    Comparison compared;
} Turn;

/* What a trial has seen of the mail that comes beside a turn. */
typedef struct {
    bool rest_leaves;
    double cleared_part; /* of the cleared senders' mail, that may stay; 0 until measured */
} Beside;

typedef struct {
    double level, scale; /* the queue's length, and its Medium */
    double swing;        /* its deepest fall of late */
    uint64_t now;
} TrialSight;

typedef enum {
    TURN_GOES_ON,
    TURN_MAIL_STAYS, /* in a turn that was not given, that of at least one */
    TURN_MAIL_LEAVES,
    TURN_OVERRUN, /* the queue gained more than they and the cleared senders brought */
    TURN_UNUSED
} TurnResult;

/* For the accounts with `has_turn`. */
void turn_begin(Turn *turn, Accounts *accounts, bool is_given, const TrialSight *sight);
/* Call while the accounts' mail is fresh. Between turns it only counts that mail. */
TurnResult turn_follow(Turn *turn, Beside *beside, Accounts *accounts, const TrialSight *sight);
/* True once the queue has not fallen for a while, so that no mail is on its way out. */
bool turn_is_settled(const Turn *turn, uint64_t now);
/* So much of a gain may be the mail of those that are not tried, on its way out. */
double turn_slack(Accounts *accounts, const TrialSight *sight);
