/* The heavy senders: those whose mail makes the queue or the disk short, and logins that send too
   much. docs/contributing/senders.md gives the rule. */
#pragma once

#include "config/config.h"
#include "monitor/senders/tally.h"

/* HEAVY_IN_DOUBT stands for senders that cannot be told apart, and is of ACCOUNT_NOBODY. */
typedef enum { HEAVY_IN_QUEUE, HEAVY_ON_DISK, HEAVY_IN_DOUBT, HEAVY_IN_HOUR } HeavyReason;

typedef struct {
    AccountKind kind;
    SenderName name; /* empty for a crowd */
    HeavyReason reason;
    uint64_t amount; /* about so many waiting messages, or bytes; or the hour's recipients */
    bool is_refused; /* or, in doubt, deferred */
    uint64_t named_at;
} HeavySender;

enum { HEAVY_LISTED_MOST = 10 };

/* All zeros is none. */
typedef struct {
    size_t count, refused; /* of all, listed or not; nobody in doubt counts as refused */
    size_t prolific;       /* of the count, logins that only send much */
    size_t crowds_refused;
    bool has_crowd, fills_disk;
    uint64_t doubt_since; /* when HEAVY_IN_DOUBT was listed; or 0 */
    bool defers_in_doubt;
    bool has_refused_in_doubt; /* and not all that mail could wait */
    bool has_presumed;         /* the rise may be one sender's mail, or a stall */
    bool may_be_stall;         /* the smaller senders' mail could explain the queue's rise */
    bool may_refuse;           /* so a front end must ask charge_deferral */
    uint64_t exempt;           /* about so much of the queue is of senders made exempt since */
    uint64_t waiting;          /* about so much of the queue is theirs */
    uint64_t undecided;        /* and so much is of suspects that are not named */
    uint64_t mark;             /* changes when another is named */
    bool others_leave;         /* someone's mail piles up, and yet delivery has not stopped */
    HeavySender listed[HEAVY_LISTED_MOST]; /* the gravest first */
} HeavySenders;

typedef struct {
    StoreSight stores[STORE_COUNT];
    bool is_new;     /* the readings are */
    bool is_watched; /* otherwise nobody is named */
    bool enforces;
} HeavySight;

/* `heavy` holds what the last call gave. For one thread only. */
void heavy_step(HeavySenders *heavy, Tally *tally, const Config *config, const HeavySight *sight,
                uint64_t now);

/* The recipients in an hour from which that kind of sender is named; or 0. */
uint64_t heavy_hourly_mark(const Config *config, AccountKind kind);

typedef enum {
    FLOOD_NONE,
    FLOOD_OF_ONE,
    FLOOD_OF_SEVERAL,
    FLOOD_OF_STRANGERS,
    FLOOD_IN_DOUBT
} FloodKind;

/* True if the only heavy senders are logins whose mail leaves, which no other trouble is due to. */
static inline bool heavy_only_sends_much(const HeavySenders *heavy)
{
    return heavy->count > 0 && heavy->listed->reason == HEAVY_IN_HOUR;
}

/* Beside those that make something short, a login that only sends much is no part of the flood. */
static inline size_t heavy_flooders(const HeavySenders *heavy)
{
    return heavy->count - (heavy_only_sends_much(heavy) ? 0 : heavy->prolific);
}

static inline FloodKind heavy_flood_kind(const HeavySenders *heavy)
{
    return heavy->listed->reason == HEAVY_IN_DOUBT ? FLOOD_IN_DOUBT
           : heavy->has_crowd                      ? FLOOD_OF_STRANGERS
           : heavy_flooders(heavy) > 1             ? FLOOD_OF_SEVERAL
           : heavy->count > 0                      ? FLOOD_OF_ONE
                                                   : FLOOD_NONE;
}

static inline size_t heavy_listed(const HeavySenders *heavy)
{
    return (size_t)min_u64(heavy->count, HEAVY_LISTED_MOST);
}
