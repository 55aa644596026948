/* Whose mail fills the queue, as text that outlives a short stop. It holds no names.
   docs/contributing/formats.md gives the format. */
#pragma once

#include "monitor/senders/tally.h"

/* After longer, the same number of messages could well be other people's. */
#define WAITING_LASTS_MS (30 * MINUTE)

enum { WAITING_SENDERS_MOST = 128, WAITING_TEXT_SIZE = 96 + WAITING_SENDERS_MOST * 112 };

typedef struct {
    AccountKey key;
    uint64_t messages;
    uint64_t respite_ends_in_ms;
} WaitingSender;

/* All zeros is nobody's. */
typedef struct {
    uint64_t time;  /* in Unix ms */
    uint64_t level; /* of the queue */
    size_t count;
    WaitingSender senders[WAITING_SENDERS_MOST];
} Waiting;

/* `time` is in Unix ms, and `now` is the same moment on the clock that never goes back. */
void waiting_take(Waiting *waiting, Tally *tally, uint64_t time, uint64_t now);
/* Call before the queue's first count is given to the tally. Does nothing if it is too old, or
 * older than `oldest_mail`, which may be 0. */
void waiting_restore(const Waiting *waiting, Tally *tally, uint64_t oldest_mail, uint64_t time,
                     uint64_t now);

void waiting_write(const Waiting *waiting, Text *text);
/* False if the text is damaged. It is then no evidence, and nothing of it is taken. */
bool waiting_read(Waiting *waiting, Span text);
