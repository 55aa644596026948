/* The spool's files that a mail server has reported as a sender's, for as long as counts of the
   spool find them. That shows whose mail waits without opening a file. The caller holds the tally's
   mutex. */
#pragma once

#include "monitor/senders/accounts.h"

enum { FOLLOWED_MOST = 1 << 15, FOLLOWED_LISTS = 1 << 13 };

typedef struct {
    uint64_t word;          /* the hash of a word of its name */
    uint32_t reported_s;    /* 0 if that was before the start */
    Provenance from;        /* all zeros unless it is a stranger's envelope that owns it */
    uint16_t next;          /* in its list: an index plus one; or 0 */
    uint16_t owner : 10;    /* an account's index */
    uint16_t misses : 2;    /* counts in a row that did not find it */
    uint16_t is_listed : 1; /* by the count under way */
    uint16_t waits : 1;     /* the last count found it */
} FollowedFile;

/* All zeros is empty. */
typedef struct {
    size_t count;
    uint64_t counted_at;
    double patience;  /* the part of a minute that any file has to leave; the caller sets it */
    double left_late; /* files that left in about ten minutes, after waiting over a minute */
    uint64_t gone;    /* since the start, whether or not a count ever found them */
    uint64_t ordinary_gone; /* of those, so many were of senders that have not flooded */
    uint16_t lists[FOLLOWED_LISTS];
    FollowedFile all[FOLLOWED_MOST];
} Followed;

/* Each word of `names` stands for one file: six or more letters, digits or hyphens that are a word
   of its name and of no other's. Past FOLLOWED_MOST, files are not followed. */
void followed_add(Followed *followed, Span names, size_t owner, Provenance from, uint64_t now);
/* Gives the words of up to `most` of that account's files, and their number. */
size_t followed_words_of(const Followed *followed, size_t owner, uint64_t words[], size_t most);
/* Takes such a word from before the start. */
void followed_inherit(Followed *followed, uint64_t word, size_t owner);
/* The count under way has found that file. */
void followed_list(Followed *followed, Span name);
/* That count is over. Sets each account's `files`, and those of its origins. */
void followed_end_count(Followed *followed, Accounts *accounts, uint64_t now);
