/* One request being answered. Shared by the files that hold the verbs. */
#pragma once

#include "service/pipe/verbs.h"

typedef struct {
    const CoreLink *core;
    Caller *caller;
    const Request *request;
    uint64_t now;
    Text *reply;
} Call;

After call_fail(const Call *call, const char *code, const char *message);
After call_succeed(const Call *call);
/* A word that is left out leaves *number as it is, which must then be in range too. */
bool call_number(const Call *call, const char *name, uint64_t least, uint64_t most,
                 uint64_t *number);
/* Adds who is calling: the word `by`, which is the caller's own, then the SID that the system
 * gives. */
void call_add_caller(const Call *call, Text *text);

After verb_senders(const Call *call);
After verb_block(const Call *call);
