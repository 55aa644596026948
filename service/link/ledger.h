/* The batch point ledger: messages that are being taken in and are not yet stored. */
#pragma once

#include "config/base/mutex.h"
#include "config/config.h"
#include "monitor/rules/terms.h"

enum { LEDGER_ITEMS_MOST = 1 << 18 };

typedef struct {
    uint64_t id;
    uint64_t batch;
    uint64_t opened;
    const void *owner;
    uint32_t cost; /* 0 once closed */
} LedgerItem;

/* All zeros is an empty ledger. Times are milliseconds on a clock that never goes back. */
typedef struct {
    Mutex mutex;       /* held within each call, since every loop opens and closes items */
    LedgerItem *items; /* in the order of their ids */
    size_t count;
    size_t capacity;
    size_t closed;
    uint64_t base_id; /* every id is above it */
    _Atomic uint64_t last_id;
    uint64_t batch;
    uint64_t batch_items;
    uint64_t batch_opened;
} Ledger;

/* Has the ids start from a place that depends on `seed`, so that an id from an earlier run of the
   service names no item of this one. The first billion still fit in 31 bits. */
void ledger_start(Ledger *ledger, uint64_t seed);
/* Opens an item with a cost of 1 or more. Returns its id, or 0 if there is no room. */
uint64_t ledger_begin(Ledger *ledger, const Config *config, const void *owner, uint32_t cost,
                      uint64_t now);
/* Closing an item that has expired or is closed does nothing. */
void ledger_end(Ledger *ledger, uint64_t id);
void ledger_end_all(Ledger *ledger, const void *owner);
/* Forgets expired items and gives the value, which is absent until the first item. */
Reading ledger_read(Ledger *ledger, const Config *config, uint64_t now);
void ledger_free(Ledger *ledger);
