/* All that the service knows at one moment: what events, the pipe and SMTP are made from. */
#pragma once

#include "config/base/address.h"
#include "monitor/rules/count_reports.h"
#include "monitor/rules/exchange_status.h"
#include "monitor/rules/policy.h"

enum { NOTE_SIZE = 640 };

typedef enum { FRONT_END_MILTER, FRONT_END_GATE, FRONT_END_HTTP, FRONT_END_COUNT } FrontEnd;
extern const char *const front_end_names[FRONT_END_COUNT];
/* What a front end's counts are called, in the order of Verdict. */
extern const char *const count_names[VERDICT_COUNT];

/* Ways in which a sender meets something other than the decision. */
typedef enum {
    LAPSE_MAX_HELD,     /* refused because SmtpGateMaxHeld others were being delayed */
    LAPSE_MAX_SESSIONS, /* turned away because SmtpGateMaxSessions were open */
    LAPSE_HUNG_UP,      /* the mail server left the milter in the middle of a delay */
    LAPSE_NO_HEADER,    /* a load balancer sent no valid PROXY header */
    LAPSE_NOT_ALLOWED,  /* a mail server that is not in MilterAllow was turned away */
    LAPSE_COUNT
} Lapse;

typedef struct {
    bool listening;
    uint64_t sessions;
    uint64_t held;
    uint64_t messages[VERDICT_COUNT];
    uint64_t lapses[LAPSE_COUNT]; /* how many of each since the service started */
    Address not_allowed;          /* of the last LAPSE_NOT_ALLOWED */
} FrontEndStatus;

/* One sender address that is refused for a few seconds, to prove that a mail server asks. */
typedef struct {
    char sender[128];
    uint64_t until;     /* on the clock that never goes back */
    const char *met_by; /* the name of the front end that refused it; NULL if none has */
} Drill;

typedef enum { RECEIVER_WEBHOOK, RECEIVER_MAIL, RECEIVER_COUNT } AlertReceiver;
extern const char *const receiver_names[RECEIVER_COUNT];

typedef enum {
    ALERT_TEST_NONE, /* the receiver is not configured, or there has been no test */
    ALERT_TEST_PENDING,
    ALERT_TEST_SENT,
    ALERT_TEST_FAILED
} AlertTestState;

/* What became of the latest test alert at one receiver. */
typedef struct {
    AlertTestState state;
    char answer[NOTE_SIZE];
} AlertTest;

/* How long a request for a decision shows that its sender enforces. */
#define ASKED_LATELY_MS (10 * MINUTE)

/* The part of the snapshot that the front ends write. */
typedef struct {
    FrontEndStatus front_ends[FRONT_END_COUNT];
    uint64_t pipe_used_until; /* until when the last `decide` shows that a client enforces */
    uint64_t http_used_until; /* the same for /decide */
    Drill drill;
    AlertTest alert_tests[RECEIVER_COUNT];
} Activity;

/* Faults of the service's own that last until they are mended. */
typedef enum {
    FAULT_PIPE,
    FAULT_WRITERS,
    FAULT_MILTER,
    FAULT_GATE,
    FAULT_BACKEND,
    FAULT_STATE,
    FAULT_RECORDER,
    FAULT_MAX_HELD, /* this and the next four are in the order of Lapse */
    FAULT_MAX_SESSIONS,
    FAULT_HUNG_UP,
    FAULT_NO_HEADER,
    FAULT_NOT_ALLOWED,
    FAULT_BYPASS,
    FAULT_HTTP,
    FAULT_ALERTS,
    FAULT_COUNT
} Fault;
extern const char *const fault_names[FAULT_COUNT];

/* The last override that a writer asked for. State.override says whether it is in force. */
typedef struct {
    uint64_t until; /* on the clock that never goes back; 0 once it has ended */
    char by[NOTE_SIZE];
    char reason[NOTE_SIZE]; /* "" if none was given */
    uint64_t floor; /* it ends when a refusing disk has no more than this free; 0 if it does not */
} Override;

/* What the forecast expects of a resource that is Normal. */
typedef struct {
    bool has_estimate;
    uint64_t medium_in_ms;
    bool is_near; /* a warning stands; docs/monitoring.md says when */
} Outlook;

/* When a disk reaches Medium at this week's rate. It is for planning, and raises no warning. */
typedef struct {
    bool has_estimate;
    uint64_t medium_in_ms;
} WeeklyOutlook;

/* What is known of a resource besides its rating. */
typedef struct {
    char note[NOTE_SIZE];   /* a probe's word on why the value is missing or in doubt */
    char volume[NOTE_SIZE]; /* where a disk is mounted, such as "D:" */
    CountReport report;     /* the one that gives a count its value; `expires` is 0 if none does */
    Outlook outlook;
    WeeklyOutlook weekly;
} Facts;

typedef struct {
    const Plan *plan;
    const Messages *config_errors; /* of the file as it is now; NULL if it is in force */
    uint64_t time;                 /* of the last step, in Unix ms */
    uint64_t now;                  /* the same on the clock that never goes back */
    Override override;
    const char *traces;                  /* the recorder's folder, or NULL */
    char faults[FAULT_COUNT][NOTE_SIZE]; /* a sentence for each that lasts, else "" */
    Activity activity;
    ExchangeStatus exchange;
    State state;
    Facts facts[RESOURCES_MOST];
} Snapshot;

bool snapshot_front_end_enforces(const Snapshot *snapshot, FrontEnd front_end);
bool snapshot_pipe_enforces(const Snapshot *snapshot);
/* Exchange applies its own decisions, whatever EnforceDecisions says. */
bool snapshot_exchange_enforces(const Snapshot *snapshot);
/* True if something applies our decisions. */
bool snapshot_is_obeyed(const Snapshot *snapshot);
/* True if it is obeyed, or Exchange enforces. */
bool snapshot_is_enforced(const Snapshot *snapshot);
/* The refusing disk with the least free space in `readings`, which has one for each resource; or
   NO_RESOURCE if none was read. */
size_t snapshot_tightest_disk(const Snapshot *snapshot, const Reading *readings);
/* True if two resources are disks that were last read on one volume. */
bool snapshot_same_volume(const Snapshot *snapshot, size_t a, size_t b);
