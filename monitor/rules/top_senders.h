/* Who sends the most, by the mail server's own logs or queue files. It is for telling: nobody is
   refused for it. */
#pragma once

#include "monitor/rules/terms.h"
#include "monitor/senders/identity.h"

typedef enum { RECORDS_TRACKING_LOG, RECORDS_QUEUE_FILES, RECORDS_COUNT } Records;

/* Why the records are read. Each is a bit. */
typedef enum { TROUBLE_QUEUE = 1, TROUBLE_DISK = 2 } Trouble;

typedef struct {
    uint64_t messages, recipients, bytes;
} Amount;

typedef struct {
    NameKind kind;
    SenderName name;
    Amount amount;
} TopSender;

enum { TOP_SENDERS_MOST = 3, RECORDS_ERROR_SIZE = 320 };

/* All zeros while nothing is in trouble, and until the records have been read. */
typedef struct {
    bool is_known;
    Records records;
    unsigned trouble;
    char error[RECORDS_ERROR_SIZE]; /* why they cannot be read; else "" */
    uint64_t period_ms;             /* that a log's figures cover */
    bool is_sample;                 /* there was more than was read */
    uint64_t queued;                /* when they were asked for */
    Amount total;
    size_t count;
    TopSender senders[TOP_SENDERS_MOST]; /* the largest share first */
} TopSenders;

/* The mail that they tell of may have been removed, if the queue now holds only so much. */
static inline bool top_senders_are_outdated(const TopSenders *top, uint64_t queued)
{
    return top->records == RECORDS_QUEUE_FILES && queued < top->queued * 3 / 4;
}

/* Call it for each sender, once `trouble` and `total` are set. It keeps those whose mail is enough
   to matter to that trouble. */
void top_senders_offer(TopSenders *top, const TopSender *sender);
/* True if `top` leads with a sender whom `before` does not have. */
bool top_senders_are_news(const TopSenders *top, const TopSenders *before);
