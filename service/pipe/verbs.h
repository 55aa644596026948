/* What each request does. */
#pragma once

#include "monitor/wording/report.h"
#include "service/link/link.h"
#include "service/pipe/protocol.h"

typedef struct Caller Caller;
struct Caller {
    /* Asked only for the verbs that need it. */
    bool (*is_writer)(Caller *caller);
    /* Adds the caller's SID, and sets process_id. */
    void (*identify)(Caller *caller, Text *text);
    uint32_t process_id; /* 0 if it is not known */
    bool has_items;      /* in the ledger, whose owner is this Caller */
};

/* What the server must do besides sending the reply. */
typedef enum {
    AFTER_NOTHING,
    AFTER_WATCH,  /* there is no reply yet: send a status now and at each change */
    AFTER_RELOAD, /* there is no reply yet: call reply_to_reload once the reload ends */
} After;

/* `now` is on a clock that never goes back. The caller ends the reply. */
After verb_run(const CoreLink *core, Caller *caller, const Request *request, uint64_t now,
               Text *reply);

void reply_to_reload(const Snapshot *snapshot, bool was_read, Text *reply);
/* The reply to `status` or `explain`. For one thread only. */
void reply_with_report(const Snapshot *snapshot, uint64_t now, ReportPart part, Text *reply);
