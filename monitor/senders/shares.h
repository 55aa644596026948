/* Whose mail is in the queue and on the disk. Where only totals can be read, a rise is put down to
   the mail that has just come, and a fall is shared out. docs/contributing/senders.md gives the
   rule. */
#pragma once

#include "monitor/senders/batches.h"
#include "monitor/senders/followed.h"
#include "monitor/senders/stayers.h"
#include "monitor/senders/trial.h"

/* All zeros at first. */
typedef struct {
    bool has_level;
    uint64_t identity;
    double level;
    double rise, fall;  /* in about ten minutes */
    double rise_latest; /* the same, or in less time where much mail comes */
    double dip, swing;  /* the fall with no limit, and the deepest of late */
    double came_in_fall;
    double left,
        rest; /* messages that left in about an hour, and that came from the smaller senders */
    double left_lately; /* in about ten minutes */
    uint64_t ordinary;  /* messages since the start, from senders that are beyond suspicion */
    bool is_leaving; /* the queue: the smaller senders' mail leaves, so delivery has not stopped */
    bool could_be_stall; /* the queue: it gains no more than the smaller senders bring */
    bool rest_piles_up;  /* the queue: it gains more than the large senders bring */
    bool is_ebbing;      /* plainly more leaves than comes */
    bool is_mail;        /* the disk: mail is most of what it gains, and the latest still adds */
    bool is_latest_mail; /* or of what it has gained in the time of the latest mail */
} Gauge;

/* The part of the queue that is not in followed files. */
typedef struct {
    double amount;
    double rise;  /* in about ten minutes */
    double least; /* so much came before the start, and is no sender's */
} Unfollowed;

typedef struct {
    uint64_t began_at, stepped_at, minute_at, hour_at;
    double minute_held; /* of the queue by new addresses, when this minute began */
    double hour_level;  /* the queue's, when this hour began */
    Gauge gauges[STORE_COUNT];
    Followed followed;
    Unfollowed unfollowed;
    bool is_followed;    /* the queue's shares are those of followed files */
    uint64_t files_gone; /* at the last step; unlike `followed`, it needs no mutex on that thread */
    uint64_t ordinary_files_gone; /* likewise */
    bool files_leave;             /* some went in that step */
    Stayers stayers;
    Batches batches;
    Trial trial;
} Shares;

/* True if that sender's mail may be what the disk gains. Soon after something else has written
   much, only files that are still in the spool show that. */
bool shares_disk_gains_by(const Gauge *disk, const Account *it);
/* Its busiest hour of those that count as usual. */
double shares_usual(const Shares *shares, const Stake *share);
void shares_step(Shares *shares, Accounts *accounts, const StoreSight sights[STORE_COUNT],
                 uint64_t now);
