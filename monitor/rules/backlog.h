/* Whether mail leaves the queue: tells one that is stuck from one that is flooded.
   docs/contributing/senders.md gives the rule. */
#pragma once

#include "monitor/rules/terms.h"

typedef enum {
    BACKLOG_NONE,
    BACKLOG_OLD,     /* mail has waited long, and it is too soon to say whether any leaves */
    BACKLOG_UNKNOWN, /* above Normal, for a cause that cannot be told */
    BACKLOG_FLOODED,
    BACKLOG_STUCK
} BacklogState;

/* What is seen of the queue at one step. Times are on the clock that never goes back. */
typedef struct {
    uint64_t now;
    bool has_count;
    bool is_capped; /* there may be more */
    uint64_t count;
    uint64_t arrived;       /* through the front ends, since the service started */
    uint64_t ordinary;      /* of those, from small senders of whom little waits */
    bool is_followed;       /* the queue is mostly files that were reported, */
    uint64_t files_gone;    /* of which so many have gone, since the service started */
    uint64_t ordinary_gone; /* and so many of those were no heavy sender's */
    bool has_oldest;
    uint64_t oldest_ms; /* how long the oldest file has waited */
    bool is_above_normal;
    bool has_heavy_sender; /* whose mail fills it */
    bool has_suspect;      /* whose mail may */
    bool may_be_stall;     /* ordinary mail that is stuck could explain its rise */
    bool others_leave;     /* while one sender's mail piles up */
} QueueSight;

/* The running totals at one moment. */
typedef struct {
    uint64_t at, count, arrived, fallen, ordinary, files_left;
} QueueMark;

/* `older` is one to two periods old, or less after a start. */
typedef struct {
    QueueMark older, newer;
} QueueWindow;

/* All zeros at first. */
typedef struct {
    BacklogState state;
    bool was_stuck; /* since it was last Normal */
    /* To remove a heavy sender's mail ends no stall, so other files must then be seen to go. */
    bool awaits_ordinary;
    uint64_t ordinary_gone; /* when that began */
    QueueSight last;
    /* The last five to ten minutes, or less after a start. */
    uint64_t period_ms, arrived, left;

    uint64_t fallen;     /* the sum of every fall in the count */
    uint64_t files_left; /* and of the files that went while the queue was followed */
    QueueWindow window, minute;
    bool has_just_stopped; /* in the last minute or two mail came, and none left */
    bool is_gaining;       /* or part of it stayed */
    bool is_draining;      /* or the count fell by a quarter of what is left */
    QueueMark still;       /* since when next to nothing has left */
    bool has_paused;       /* and half of what waits has come since */
    bool has_halted;       /* or enough ordinary mail has come to show it */
    QueueMark moved;       /* when mail was last seen to leave, or else the start */
    bool has_moved;        /* so what waited then may only be waiting for a retry */
    uint64_t pile_at;      /* since when ten or more than that have waited; 0 if they do not */
} Backlog;

/* `patience_ms` is how long mail may wait, with none leaving; with 0 nothing is ever stuck. */
void backlog_step(Backlog *backlog, const QueueSight *sight, uint64_t patience_ms);
