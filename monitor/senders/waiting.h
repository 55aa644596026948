/* Whose mail fills the queue or the disk, and the busiest logins' last hour, as text that outlives
   a short stop. It holds no names. docs/contributing/formats.md gives the format. */
#pragma once

#include "config/config.h"
#include "monitor/senders/tally.h"

/* After longer, the same amount of mail could well be other people's. */
#define WAITING_LASTS_MS (30 * MINUTE)

enum {
    WAITING_SENDERS_MOST = 128,
    WAITING_FILES_MOST = 1 << 14,
    WAITING_TEXT_SIZE = 160 + WAITING_SENDERS_MOST * (136 + HOUR_SLICES * 11 + ORIGINS_MOST * 26) +
                        WAITING_FILES_MOST * 27
};

typedef struct {
    AccountKey key;
    SenderStanding standing;
    uint64_t respite_ends_in_ms;
    uint64_t amounts[STORE_COUNT]; /* 0 where it is neither heavy nor in doubt */
    uint32_t slices[HOUR_SLICES];  /* the newest first */
    size_t files;                  /* so many of `words` are its own, after earlier senders' */
    KeptOrigins origins;
} WaitingSender;

/* All zeros is nobody's. */
typedef struct {
    uint64_t time; /* in Unix ms */
    struct {
        uint64_t identity, level;
    } stores[STORE_COUNT];
    size_t count;
    WaitingSender senders[WAITING_SENDERS_MOST];
    size_t files;
    uint64_t words[WAITING_FILES_MOST]; /* of the heavy senders' followed files */
} Waiting;

/* `time` is in Unix ms, and `now` is the same moment on the clock that never goes back. */
void waiting_take(Waiting *waiting, Tally *tally, const Config *config, uint64_t time,
                  uint64_t now);
/* Has the tally follow the heavy senders' files again, from before the first count. They need no
   limit of time: a file that is still there is still that sender's. */
void waiting_follow_files(const Waiting *waiting, Tally *tally);
/* Moves into the tally what these sights allow, before it is given them. A store's part waits for
   that store's first reading, and is dropped if the store may hold other mail by then. False while
   some part still waits. */
bool waiting_restore(Waiting *waiting, Tally *tally, const StoreSight sights[STORE_COUNT],
                     uint64_t time, uint64_t now);

void waiting_write(const Waiting *waiting, Text *text);
/* False if the text is damaged. It is then no evidence, and nothing of it is taken. */
bool waiting_read(Waiting *waiting, Span text);
