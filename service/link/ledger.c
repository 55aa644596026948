#include "service/link/ledger.h"

#include <stdlib.h>

static void close_item(Ledger *ledger, LedgerItem *item)
{
    ledger->closed += item->cost > 0;
    item->cost = 0;
}

static void compact(Ledger *ledger)
{
    size_t kept = 0;
    for (size_t i = 0; i < ledger->count; i++)
        if (ledger->items[i].cost > 0)
            ledger->items[kept++] = ledger->items[i];
    ledger->count = kept;
    ledger->closed = 0;
}

static bool make_room(Ledger *ledger)
{
    if (ledger->count < ledger->capacity)
        return true;
    /* Growing while half are open keeps the cost of compacting constant for each item. */
    if (ledger->closed <= ledger->count / 2 && ledger->capacity < LEDGER_ITEMS_MOST) {
        const size_t capacity = max_u64(64, 2 * ledger->capacity);
        LedgerItem *items = realloc(ledger->items, capacity * sizeof *items);
        if (items) {
            ledger->items = items;
            ledger->capacity = capacity;
        }
    }
    if (ledger->closed > 0)
        compact(ledger);
    return ledger->count < ledger->capacity;
}

void ledger_start(Ledger *ledger, uint64_t seed)
{
    /* Fibonacci hashing: seeds that are close give places that are far apart. */
    ledger->base_id = seed * UINT64_C(0x9e3779b97f4a7c15) >> 34;
    ledger->last_id = ledger->base_id;
}

static uint64_t open_item(Ledger *ledger, const Config *config, const void *owner, uint32_t cost,
                          uint64_t now)
{
    /* Another loop may have read the clock later, and come first. */
    if (ledger->count > 0)
        now = max_u64(now, ledger->items[ledger->count - 1].opened);
    if (!make_room(ledger))
        return 0;
    if (ledger->batch == 0 || ledger->batch_items >= config->number[KEY_BatchPointBatchSize] ||
        excess_u64(now, ledger->batch_opened) >= config->number[KEY_BatchPointBatchTimeout]) {
        ledger->batch++;
        ledger->batch_items = 0;
        ledger->batch_opened = now;
    }
    ledger->batch_items++;
    ledger->items[ledger->count++] =
        (LedgerItem){++ledger->last_id, ledger->batch, now, owner, cost};
    return ledger->last_id;
}

static int compare_id(const void *key, const void *element)
{
    const uint64_t id = *(const uint64_t *)key;
    const LedgerItem *item = element;
    return (id > item->id) - (id < item->id);
}

uint64_t ledger_begin(Ledger *ledger, const Config *config, const void *owner, uint32_t cost,
                      uint64_t now)
{
    mutex_lock(&ledger->mutex);
    const uint64_t id = open_item(ledger, config, owner, cost, now);
    mutex_unlock(&ledger->mutex);
    return id;
}

void ledger_end(Ledger *ledger, uint64_t id)
{
    mutex_lock(&ledger->mutex);
    LedgerItem *item = ledger->count > 0
                           ? bsearch(&id, ledger->items, ledger->count, sizeof *item, compare_id)
                           : NULL;
    if (item)
        close_item(ledger, item);
    mutex_unlock(&ledger->mutex);
}

void ledger_end_all(Ledger *ledger, const void *owner)
{
    mutex_lock(&ledger->mutex);
    for (size_t i = 0; i < ledger->count; i++)
        if (ledger->items[i].owner == owner)
            close_item(ledger, &ledger->items[i]);
    mutex_unlock(&ledger->mutex);
}

static Reading add_up(Ledger *ledger, const Config *config, uint64_t now)
{
    const uint64_t expiry = config->number[KEY_BatchPointItemExpiryInterval];
    for (size_t i = 0; i < ledger->count && excess_u64(now, ledger->items[i].opened) >= expiry; i++)
        close_item(ledger, &ledger->items[i]);
    compact(ledger);
    uint64_t cost = 0;
    uint64_t batches = 0;
    for (size_t i = 0; i < ledger->count; i++) {
        cost += ledger->items[i].cost;
        batches += i == 0 || ledger->items[i].batch != ledger->items[i - 1].batch;
    }
    return (Reading){.state = ledger->last_id > ledger->base_id ? READING_TAKEN : READING_ABSENT,
                     .amount = config->number[KEY_BatchPointUseCostForPressure] ? cost : batches};
}

Reading ledger_read(Ledger *ledger, const Config *config, uint64_t now)
{
    mutex_lock(&ledger->mutex);
    const Reading reading = add_up(ledger, config, now);
    mutex_unlock(&ledger->mutex);
    return reading;
}

void ledger_free(Ledger *ledger)
{
    free(ledger->items);
    *ledger = (Ledger){0};
}
