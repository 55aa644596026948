/* Who has sent mail in the last hour, in fixed memory. Time is cut into slices, each with its own
   sketches, so that old mail can be forgotten. Times are on the clock that never goes back. */
#pragma once

#include "config/base/mutex.h"
#include "monitor/senders/shares.h"
#include "monitor/senders/sketch.h"

#define TALLY_SLICE_MS (2 * MINUTE)
#define TALLY_LASTS_MS HOUR

enum {
    TALLY_SLICES = TALLY_LASTS_MS / TALLY_SLICE_MS + 1,
    /* Over 100, so that a sender with 1% of the messages is never missed. */
    TALLY_BY_MESSAGES = 128,
    TALLY_BY_BYTES = 32,
};

typedef struct {
    uint64_t number; /* its start, divided by TALLY_SLICE_MS */
    Load total;
    SketchCounter counters[NAME_KIND_COUNT][TALLY_BY_MESSAGES + TALLY_BY_BYTES];
} TallySlice;

/* All zeros is empty. Too large for a stack. */
typedef struct {
    Mutex mutex;              /* every loop counts, so each call but tally_add takes it */
    _Atomic uint64_t arrived; /* every message that was ever let in */
    TallySlice slices[TALLY_SLICES];
    Accounts accounts;
    Shares shares;
} Tally;

/* Each slice that overlaps the time from `from` to `to` counts whole. */
typedef struct {
    uint64_t from, to;
} Period;

/* Counts `load` under each of the identity's names, and says which of them have much of the latest
   mail. The caller holds the mutex. */
void tally_add(Tally *tally, const Identity *identity, Load load, bool stands_out[NAME_KIND_COUNT],
               uint64_t now);

/* For the thread that counts the spool: each file that it finds, and then the end of a whole count.
 */
void tally_list_file(Tally *tally, Span name);
void tally_end_count(Tally *tally, uint64_t now);

Load tally_total(Tally *tally, Period period);

typedef struct {
    SenderName name;
    Load load;              /* at least */
    uint64_t messages_most; /* with the refused attempts */
} TallyRow;

enum { TALLY_ROWS_MOST = TALLY_SLICES * (TALLY_BY_MESSAGES + TALLY_BY_BYTES) };

/* Every name of one kind that has a counter, the most messages first. Too large for a stack. */
typedef struct {
    size_t count;
    TallyRow rows[TALLY_ROWS_MOST];
} TallyList;

void tally_list(Tally *tally, NameKind kind, Period period, TallyList *list);
/* Keeps the ten with the most messages, the five with the most bytes, and every name that may have
   1% of `total`. */
void tally_list_keep_top(TallyList *list, const Load *total);
