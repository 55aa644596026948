/* Learns what senders usually bring, and from which addresses. That outlives a restart, as text
 * with no names. docs/contributing/formats.md gives the format. */
#pragma once

#include "monitor/senders/logins.h"
#include "monitor/senders/tally.h"

enum {
    USUAL_SENDERS_MOST = 128,
    USUAL_TEXT_SIZE = 32 + USUAL_SENDERS_MOST * 112 + LOGINS_TEXT_SIZE + REGULARS_TEXT_SIZE
};

/* `gain` is what the queue gained in that hour, and less than `minimum` waiting is no pile. */
void usual_end_hour(Accounts *accounts, double minimum, double gain, uint64_t now);
/* Gives what the new addresses hold of the queue, which is the next call's `held_before`. */
double usual_end_minute(Accounts *accounts, double minimum, double held_before);
/* True if that should not wait for the hour to end. */
bool usual_needs_saving(Tally *tally);
void usual_write(Tally *tally, Text *text);
/* False if the text is damaged, in which case what can be read of it is taken. */
bool usual_read(Tally *tally, Span text);
