/* All that the service knows at one moment: what events, the pipe and SMTP are made from. */
#pragma once

#include "monitor/clean/pass.h"
#include "monitor/rules/activity.h"
#include "monitor/rules/backlog.h"
#include "monitor/rules/count_reports.h"
#include "monitor/rules/exchange_status.h"
#include "monitor/rules/top_senders.h"
#include "monitor/senders/blocks.h"
#include "monitor/senders/heavy.h"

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
    FAULT_DEFERRING,
    FAULT_JOURNAL,
    FAULT_KEEPER,
    FAULT_HTTP,
    FAULT_ALERTS,
    FAULT_COUNT
} Fault;

typedef struct {
    const char *name;    /* for programs */
    const char *subject; /* for people, to follow "the trouble with" */
} FaultKind;
extern const FaultKind fault_kinds[FAULT_COUNT];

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
    bool is_near; /* a warning stands; docs/contributing/forecast.md says when */
} Outlook;

/* When a disk reaches Medium at this week's rate. */
typedef struct {
    bool has_estimate;
    uint64_t medium_in_ms;
    double rate; /* bytes a day */
} WeeklyOutlook;

/* What is said of a volume days before it is short. docs/contributing/forecast.md says when each
 * stands. */
typedef enum {
    VOLUME_FILLING,
    VOLUME_OLD_LOGS,
    VOLUME_PAST_MARK,
    VOLUME_WARNING_COUNT
} VolumeWarning;

/* What is known of a resource besides its rating. */
typedef struct {
    char note[NOTE_SIZE];   /* a probe's word on why the value is missing or in doubt */
    char volume[NOTE_SIZE]; /* where a disk is mounted, such as "D:" */
    CountReport report;     /* the one that gives a count its value; `expires` is 0 if none does */
    bool is_at_least;       /* a spool's count stopped at the value, or has not got further yet */
    uint64_t oldest;        /* when a spool's oldest file came, in Unix ms; 0 if it has none */
    uint64_t address_space; /* if that is what a process is rated against; else 0 */
    Outlook outlook;
    WeeklyOutlook weekly;
    bool warnings[VOLUME_WARNING_COUNT]; /* that stand; only the first disk on a volume has them */
    bool has_cause; /* a disk is short, and the keeper's census of its volume says why */
    uint64_t cause_age_ms;
    bool was_in_doubt; /* the last reading before this step that did not fail came with a note */
} Facts;

typedef struct {
    Pass pass;
    /* Since the service started: the passes that took or compressed logs to make room, and the
       censuses of a short volume. */
    uint64_t rescues, findings;
    PassVolume finding; /* the last of those */
    uint64_t found_at;  /* on the clock that never goes back */
} KeeperStatus;

/* The senders who are refused by name, whatever the levels. */
typedef struct {
    uint64_t edition; /* rises when it changes who they are */
    HeavySenders heavy;
    Blocks blocks;
} Deferrals;

/* As an assignment, but it skips the unused blocks. */
void deferrals_copy(Deferrals *to, const Deferrals *from);

typedef struct {
    const Plan *plan;
    const Messages *config_errors; /* of the file as it is now; NULL if it is in force */
    uint64_t time;                 /* of the last step, in Unix ms */
    uint64_t now;                  /* the same on the clock that never goes back */
    uint64_t started;              /* the service, on that clock */
    Override override;
    const char *traces;                  /* the recorder's folder, or NULL */
    char faults[FAULT_COUNT][NOTE_SIZE]; /* a sentence for each that lasts, else "" */
    Activity activity;
    ExchangeStatus exchange;
    TopSenders top_senders;
    uint64_t top_sender_news; /* how often they have had a new name at their head */
    KeeperStatus keeper;
    Deferrals deferrals;
    Backlog backlog;
    char largest_processes[NOTE_SIZE]; /* while memory is short; else "" */
    State state;
    Facts facts[RESOURCES_MOST];
} Snapshot;

/* The refusing disk with the least free space in `readings`, which has one for each resource; or
   NO_RESOURCE if none was read. */
size_t snapshot_tightest_disk(const Snapshot *snapshot, const Reading *readings);
/* True if its reading came with a note. While readings fail, the last that did not counts. */
bool snapshot_is_in_doubt(const Snapshot *snapshot, size_t index);
/* True if two resources are disks that were last read on one volume. */
bool snapshot_same_volume(const Snapshot *snapshot, size_t a, size_t b);
