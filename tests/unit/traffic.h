/* Offers mail to a stand-in service, and moves its clock, for the tests of senders. */
#pragma once

#include "service/pipe/verbs.h"
#include "tests/unit/support.h"

extern StandInCore core;
extern const HeavySenders *const heavy;
extern uint64_t now;
/* Of the mail server that offers. Each is false after a reset. */
extern bool is_old_connector, is_unverified;
extern Caller writer, reader;

void reset(const char *pairs);
/* The pattern, with the number in place of each "%u". */
Phrase numbered(const char *pattern, uint64_t number);

/* As a front end does it. True if the message is let in at once. */
bool offer_sized(const char *login, const char *from, const char *ip, uint64_t size);
bool offer(const char *login, const char *from, const char *ip);
/* From one of 250 strangers. */
bool offer_other(uint64_t number);
/* By the login Alice, with changing envelopes and addresses. */
void flood_by_login(unsigned count);
/* 2,500 messages. The last two are patterns. */
void flood_from(const char *login, const char *from, const char *ip);

/* One interval, with the queue at that count and the disks at that percentage. */
void step_at(uint64_t queue, uint64_t disk, bool override);
void step(uint64_t queue);

/* A request on the pipe, from `writer` or `reader`. The reply lasts until the next. */
const char *ask(Caller *caller, const char *words);
