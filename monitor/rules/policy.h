/* The one step that turns readings into levels, and the one function that decides on mail. */
#pragma once

#include "monitor/rules/thresholds.h"
#include "monitor/senders/identity.h"

#define REFUSAL_REPLY "452 4.3.1 Insufficient system resources"

/* How many intervals the last value stands in for failed readings. */
enum { STAND_IN_MOST = 5 };

/* Streaks, stand-ins and the tarpit advance only on STEP_INTERVAL and STEP_START. */
typedef enum {
    STEP_INTERVAL,
    STEP_START,    /* the first interval: nothing before it counts */
    STEP_RELOAD,   /* rates again under new settings */
    STEP_EARLY,    /* between intervals: it can raise a disk's level or suspect memory, no more */
    STEP_OVERRIDE, /* an override began or ended; nothing is rated */
    STEP_KIND_COUNT
} StepKind;

typedef struct {
    StepKind kind;
    uint64_t time; /* Unix ms; it labels changes and decides nothing */
    bool override;
    bool spares_queue; /* but for the heavy senders' mail, the queue would not be short */
    Reading readings[RESOURCES_MOST];
} Sample;

typedef struct {
    bool has_value;
    bool has_thresholds;
    bool has_failed; /* its last reading did; the one before may be standing in */
    bool unreadable;
    uint8_t failures; /* consecutive intervals without a reading */
    bool was_read;    /* since the start */
    Level level;      /* Normal while it is unreadable: a broken monitor must not stop mail */
    Level last_level; /* the same, but it stands while the resource is unreadable */
    Level refuses_at;
    uint64_t value; /* a percentage, or a count */
    uint64_t streak;
    uint64_t since;      /* when it took this level */
    bool is_since_start; /* or when it was first rated, which may be later */
    Reading reading;
    Thresholds thresholds;
    uint64_t thresholds_size; /* for which they were derived, under this plan */
} ResourceState;

/* The levels whose changes are events 15004 to 15007. */
typedef struct {
    Level overall;
    Level disk;   /* the highest at which a disk refuses */
    Level memory; /* likewise for the two memory resources */
} Pressure;

/* All zeros is the state before the first step, and accepts everything. */
typedef struct {
    Pressure pressure;
    Pressure inherited; /* what was last logged before the start */
    Level hidden;       /* the highest that an unreadable resource which can refuse last had */
    Level refuses_at;
    size_t cause; /* while mail is refused: the first resource that refuses at that level */
    bool override;
    bool spares_queue; /* so the queue delays and refuses nobody else */
    bool actions[ACTION_COUNT];
    /* An early reading of the memory load would refuse more mail. It may be a spike, so senders are
       only held, until an interval rates it. */
    bool suspects_memory;
    uint32_t tarpit_ms; /* goes on stepping while suspended */
    uint32_t delay_ms;  /* what senders meet */
    size_t count;       /* of the plan's resources */
    ResourceState resources[RESOURCES_MOST];
} State;

void policy_step(State *state, const Plan *plan, const Sample *sample);
/* Makes a state of the old plan one of the new. Resources keep their ratings until the next step.
 */
void policy_carry(State *state, const Plan *old, const Plan *plan);
/* As an assignment, but it skips the unused resources, which are most of a State. */
void policy_copy(State *to, const State *from);
/* The level that an amount gives a resource that was at level `was`. */
Level policy_next_level(Level was, uint64_t amount, const Thresholds *thresholds);
/* True if the resource never refuses a sender who did not fill it. */
bool policy_only_delays(const Plan *plan, size_t index);
/* True if an early step with that reading of the resource would suspect memory. */
bool policy_suspects(const State *state, const Plan *plan, size_t index, const Reading *reading);

typedef enum { VERDICT_ACCEPT, VERDICT_DELAY, VERDICT_REJECT, VERDICT_COUNT } Verdict;
extern const char *const verdict_names[VERDICT_COUNT];

typedef struct {
    Verdict verdict;
    uint32_t delay_ms;
    size_t cause; /* of a refusal; it can be NO_RESOURCE for a moment after the plan changes */
} Decision;

/* What is known of a message at MAIL FROM. */
typedef struct {
    Source source;
    Span domain;   /* the sender's; it may be empty */
    uint64_t size; /* in bytes, as announced; 0 if it was not */
    Identity identity;
    /* Whoever asks will call envelope_accept if the server takes the message. Otherwise the
       question is all that will be known of it. */
    bool reports_acceptance;
    /* Anyone could have asked, so the question must have no effect on its sender. */
    bool is_hearsay;
} Envelope;

/* The decision for a message of which nothing else is known. */
Decision policy_decide_for(const State *state, Source source);
/* Also counts an internet sender in an authoritative domain as exchange, and weighs the size. */
Decision policy_decide(const State *state, const Plan *plan, Envelope envelope);
/* True if any level, decision, action, the override or what can be read differs. */
bool states_differ(const State *a, const State *b);

enum { PRESSURE_EVENTS_MOST = 3 };

typedef enum {
    EVENT_PRESSURE_ROSE = 15004,
    EVENT_PRESSURE_FELL = 15005,
    EVENT_DISK_REFUSES = 15006,
    EVENT_MEMORY_REFUSES = 15007,
} PressureEvent;

/* The levels that events give. A shortage has not ended because it can no longer be read. */
Pressure policy_logged_pressure(const State *state);
/* Lists the events that a change calls for, in the order to write them; returns how many. */
size_t pressure_events(Pressure before, Pressure after, PressureEvent events[PRESSURE_EVENTS_MOST]);

/* The level that refused mail when events were last written. It also holds for the state that a
   restart restores, which has only its Pressure. */
Level policy_logged_refusal(const State *state);
/* True if a step changed what is refused, and neither a PressureEvent nor the start of an override
   says so. */
bool policy_refusal_is_untold(const State *before, const State *after);
