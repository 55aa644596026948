/* A decision is what the policy wants. The outcome is what senders really meet, given who applies
   the decision and what they can do. All that people are told comes from the outcome. */
#pragma once

#include "monitor/rules/snapshot.h"

/* What becomes of mail, from best to worst. */
typedef enum {
    FLOW_OPEN,
    FLOW_DELAYED,
    FLOW_SOME_REFUSED, /* by one of the gate's limits */
    FLOW_EXCHANGE_MEDIUM,
    FLOW_INTERNET_REFUSED,
    FLOW_EXCHANGE_HIGH,
    FLOW_ALL_REFUSED,
    FLOW_EXCHANGE_STOPPED,
    FLOW_BLOCKED, /* the gate or the server behind it is down, at any level */
    FLOW_COUNT
} Flow;

/* Whether our decisions are applied, or why not. */
typedef enum {
    GUARD_ENFORCED,
    GUARD_EXCHANGE, /* it applies its own, and nothing applies ours */
    GUARD_OVERRIDE,
    GUARD_MONITORING_OFF,
    GUARD_WATCHING,
    GUARD_UNDECIDED, /* watching, because space was short at set-up */
    GUARD_NOT_CONNECTED,
    GUARD_SILENT,
    GUARD_COUNT
} Guard;

typedef enum { CONNECTION_NONE, CONNECTION_SILENT, CONNECTION_LIVE, CONNECTION_COUNT } Connection;
/* How long an enforcer may not ask before it is taken to have gone. */
#define CONNECTION_LASTS_MS DAY

typedef enum {
    SENDER_INTERNET,
    SENDER_TRUSTED,   /* from TrustedServers, or logged in */
    SENDER_TLS_LOGIN, /* a user who logs in after STARTTLS, which the gate cannot see */
    SENDER_COUNT
} Sender;

extern const char *const flow_names[FLOW_COUNT];
extern const char *const guard_names[GUARD_COUNT];
extern const char *const connection_names[CONNECTION_COUNT];

typedef struct {
    Connection connection;
    uint64_t asked_at; /* Unix ms; 0 if it never has */
    bool applies;      /* senders who come through it meet the decisions */
} EnforcerOutcome;

typedef struct {
    Flow flow;
    Guard guard;
    Flow wanted;                 /* what the decision alone would make of mail */
    Verdict meets[SENDER_COUNT]; /* the worst of the ways in, for a message of ordinary size */
    uint32_t delay_ms;           /* of those that are delayed */
    bool skips_delay;            /* an enforcer that cannot delay lets such mail pass at once */
    bool server_cannot_ask;      /* and the admin has put nothing before it */
    bool refuses_heavy;          /* a heavy sender meets a refusal of its own */
    FloodKind refused_flood;     /* whose it then is */
    bool holds_in_doubt;         /* a sender in doubt meets a delay of its own */
    size_t blocked;              /* how many of the admin's blocks senders meet */
    Fault blockage;              /* with FLOW_BLOCKED, the fault that says why */
    EnforcerOutcome enforcers[ENFORCER_COUNT];
} Outcome;

/* `now` is on the clock that never goes back. */
Outcome outcome_of(const Snapshot *snapshot, uint64_t now);
/* True if a server applies the decisions on senders, and each that does can keep one waiting. */
bool outcome_can_hold(const Snapshot *snapshot);

Flow flow_of_decision(Level refuses_at, uint64_t delay_ms);
/* How bad it is, on the scale of the resources. */
Level flow_level(Flow flow);
/* True if it is known that no mail from the Internet can pass. */
bool flow_is_outage(Flow flow);
/* True if the decisions reach nobody although the admin has not asked for that. */
bool guard_is_missing(Guard guard);
/* True if the front ends only count what they would have done. */
bool guard_only_watches(Guard guard);

typedef enum { DEFERRING_NONE, DEFERRING_MANY, DEFERRING_ALL } Deferring;
/* Whether the server behind the gate is turning mail down. DEFERRING_ALL is an outage: several
   clients have met its own failure, and no mail can have passed unread inside TLS. */
Deferring backend_deferring(const Activity *activity, uint64_t now);
