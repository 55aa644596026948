/* All that passes between the core and a front end, on the main loop. The core publishes a const
   snapshot to its subscribers; a front end tells of its activity through the link that it is
   handed. */
#pragma once

#include "monitor/rules/snapshot.h"
#include "monitor/rules/volumes.h"
#include "service/link/ledger.h"

typedef struct CoreLink CoreLink;
struct CoreLink {
    const Snapshot *snapshot;
    Activity *activity;
    Ledger *ledger;
    CountReports *reports;
    Tally *tally;
    /* Sets a fault's sentence, or with "" ends it. */
    void (*set_fault)(const CoreLink *link, Fault fault, const char *sentence);
    /* Starts an override, or with `until` 0 cancels any. Subscribers hear of it before it returns.
     */
    void (*set_override)(const CoreLink *link, const Override *override);
    /* Starts or renews a block, or with `until` 0 cancels that WHO's. False if there is no room, or
       none to cancel. Subscribers hear of it before it returns. */
    bool (*set_block)(const CoreLink *link, const Block *block);
    /* Has the config read now. Subscribers hear of the end through on_reloaded. */
    void (*reload)(const CoreLink *link);
    /* Whether the holder of a Windows impersonation token, which may be NULL, is a writer. */
    bool (*is_writer)(const CoreLink *link, void *token);
    /* Has a test alert sent. The answers come in activity->alerts. */
    void (*test_alerts)(const CoreLink *link);
    /* Call after changing activity->drill. Subscribers hear of it before it returns. */
    void (*announce_drill)(const CoreLink *link);
    KnownVolumes *volumes;
};

/* Any member may be NULL. */
typedef struct {
    /* The snapshot is one step on from `before`. Settings are new at STEP_START and STEP_RELOAD. */
    void (*on_step)(StepKind kind, const State *before);
    /* Every reload that was asked for is over; `was_read` is false if memory ran out. */
    void (*on_reloaded)(bool was_read);
    /* A drill has begun or ended. */
    void (*on_drill)(void);
    /* A writer asks for a test alert. */
    void (*on_alert_test)(void);
    /* The service is stopping: take no new work, and end what is under way by that time, unless
       that could double mail. */
    void (*on_stop)(uint64_t deadline);
    /* False while the stop must wait for it. */
    bool (*is_idle)(void);
} Subscriber;

static inline const Config *link_config(const CoreLink *link)
{
    return link->snapshot->plan->config;
}
