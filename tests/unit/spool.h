/* A spool whose files are reported and counted, for the tests of senders. */
#pragma once

#include "tests/unit/traffic.h"

#define STAYS UINT64_MAX

/* Of its disk, in bytes. The test keeps it. */
extern uint64_t spool_disk_used;

/* Empties it. */
void spool_reset(void);
/* Adds a file that leaves at that time. Gives its name, which lasts until the next. */
Span spool_add(const char *sender, uint64_t leaves_at);
void spool_remove(const char *sender);
/* Counts it, two seconds on, and takes a step. Gives the count. */
uint64_t spool_step(void);
