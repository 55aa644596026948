/* Whose share of a store is evidence that it makes that store short. */
#pragma once

#include "monitor/senders/tally.h"

/* What is held by suspects that are not named. */
typedef struct {
    double suspect, in_doubt;
    bool is_piling; /* the mail of one in doubt */
} Unnamed;

/* Sets each account's `fills` and `is_counted`. For one thread only. */
Unnamed suspects_judge(Tally *tally, Store store, const StoreSight *sight, uint64_t now);
