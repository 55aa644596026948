/* Tells whose mail stays in the queue when several send unusually much at once. Spam is often
   undeliverable while a newsletter leaves, and the queue then rises by just what some of them
   bring, or a steady part of that. */
#pragma once

#include "monitor/senders/accounts.h"
#include "monitor/senders/fit.h"

/* Some servers queue a file for each message, and some for each recipient. */
typedef enum { UNIT_MESSAGE, UNIT_RECIPIENT, UNIT_COUNT } QueueUnit;

/* A model of the server is a unit, and a time that mail takes to leave. */
enum { MODEL_COUNT = UNIT_COUNT * TRANSIT_TIMES };

typedef struct {
    size_t model;
    Fit fit;
    bool is_whole;
    unsigned in_any, in_each; /* of the sets that are as good */
} BestFit;

/* All zeros at first. */
typedef struct {
    size_t seats[FIT_SEATS]; /* of the busiest: an account's index plus one; or 0 */
    Moments moments[MODEL_COUNT];
    BestFit best;
    uint64_t best_age_ms, best_age_messages;
    bool has_doubt; /* some account `is_much_doubted` */
} Stayers;

typedef struct {
    double rise;     /* of the queue, in about ten minutes */
    double material; /* a doubt about less mail does not matter */
    uint64_t elapsed_ms;
    bool is_in_turn;  /* the server is seen to deliver so */
    bool is_followed; /* its files show whose mail stays */
    bool has_trial, is_trial_firm;
    bool is_turn_used;      /* mail has come in it, so it will tell */
    bool is_clearing_close; /* some of the mail of one that was cleared did stay */
} StayersSight;

/* Sets what each account has "by the fit". True if it is plain that much of the mail leaves. */
bool stayers_step(Stayers *stayers, Accounts *accounts, const StayersSight *sight);
