/* The mail server: what it answers, its queue, and the senders' own queues of mail to retry. */
#pragma once

#include "monitor/rules/exchange_status.h"
#include "tests/world/world.h"

/* How senders of one kind behave. */
typedef struct {
    /* Each is a format that is given the message's number, modulo `spread`. */
    const char *login; /* NULL for a stranger */
    const char *from, *address;
    unsigned spread;
    uint64_t size;
    unsigned recipients; /* of each message, if not 1. The queue has a copy for each */
    bool is_honest, retries;
    bool is_undeliverable; /* its mail waits until the admin removes it, while others' passes */
    bool is_rejected;      /* by the server itself, after it has asked */
    uint64_t least_per_hour, most_per_hour, longest;
} Behaviour;

typedef struct {
    const Behaviour *sender;
    unsigned number, tries;
    uint64_t first_at, next_at;
    uint64_t caused_at; /* the checks' own: when a refusal of it last had a cause; or 0 */
} Message;

typedef enum {
    ANSWER_PASSED,
    ANSWER_DELAYED,
    ANSWER_REFUSED,           /* at BackPressure's word */
    ANSWER_REFUSED_BY_SERVER, /* by Exchange's own back pressure, or for a disk with no room */
} Answer;

typedef struct {
    Message *message;
    const char *login, *from;
    Answer answer;
    bool bounces; /* its sender now gives up */
} Attempt;

enum { SENDER_KINDS_MOST = 32 };

typedef struct {
    uint64_t waiting;
    uint64_t waiting_of[SENDER_KINDS_MOST]; /* by the row of sender_kinds */
    uint64_t waiting_when_read;             /* by the service */
    uint64_t asked_at;                      /* when it last asked the service; or 0 */
    uint64_t refused, delayed;              /* at the service's word */
    Level exchange_level;
    Level exchange_level_when_read; /* by the service, which a closed event log prevents */
    ExchangeStatus exchange;        /* as Windows would tell of it */
} MailServerState;

extern MailServerState mail_server;

void mail_server_boot(void);
/* Delivers, and has the senders retry. */
void mail_server_go_on(uint64_t ms);
/* Exchange looks at its disk as often as the service does. */
void mail_server_meter(void);
/* As a count of its spool does. */
void mail_server_list_files(void);
/* 0 if no mail waits. */
uint64_t mail_server_oldest_stamp(void);
/* As the admin would. */
void mail_server_remove_undeliverable(void);
/* Its row in sender_kinds. */
size_t sender_kind_of(const Behaviour *sender);
void mail_server_offer(const Behaviour *sender, unsigned number);
/* Whether the service has the server refuse an ordinary stranger at this moment. */
bool mail_server_refuses_strangers(void);
