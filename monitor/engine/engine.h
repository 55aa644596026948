/* The service's whole step, as pure functions on one struct. Readings, commands, the keeper's
   results and the time go in; what is to be done comes out through EngineEffects. The service and
   the simulator both run it. `now` is always on the clock that never goes back. */
#pragma once

#include "eventlog/events.h"
#include "monitor/rules/volumes.h"
#include "monitor/senders/usual.h"
#include "monitor/senders/waiting.h"
#include "monitor/trace/changes.h"
#include "monitor/trace/journal.h"
#include "monitor/trace/replay.h"
#include "monitor/wording/fault_words.h"

/* What outlives a restart. */
typedef enum {
    SAVED_LEVEL,
    SAVED_BLOCKS,
    SAVED_CONTACTS,
    SAVED_VOLUMES,
    SAVED_WARNINGS,
    SAVED_USUAL,
    SAVED_WAITING,
    SAVED_COUNT
} SavedFile;

/* None may wait. What each is given lasts only for the call. */
typedef struct {
    void (*write_event)(const Event *event);
    /* The snapshot is one step on from `before`: front ends and alerts take it from here. */
    void (*publish)(StepKind kind, const State *before);
    /* The entry has no number yet. False if there is no room for it. */
    bool (*write_entry)(const JournalEntry *entry);
    void (*write_row)(const Snapshot *snapshot, const Sample *sample, const Recorded *recorded,
                      const char *note);
    /* engine_write_saved has something new to say of that file. */
    void (*save)(SavedFile file);
    /* Has the keeper started, and leads to engine_see_keeper. False if that must wait. NULL for a
       service that has no keeper. */
    bool (*start_keeper)(void);
    /* Adds the names and sizes of the largest. */
    void (*name_processes)(Text *names);
} EngineEffects;

/* The last census of a disk's volume, and whether it still tells why that is short. */
typedef struct {
    uint64_t at, used;     /* as the keeper gave them */
    uint64_t seen_at, age; /* when it was first seen, and how old it then was */
    uint64_t peak;         /* the most used since */
    uint64_t fall;         /* the deepest from that, less what the keeper has freed */
    bool is_of_this_shortage;
    bool is_in_episode; /* the journal has it since the level rose */
    bool is_outdated;   /* space has since been freed, and not by the keeper */
} CensusMemory;

/* All that the engine privately knows of one resource. A reload moves it whole. */
typedef struct {
    Forecast forecast;
    Weekly week;
    bool is_warning_owed; /* the replay found one due that nobody has had */
    bool has_warned;      /* of a fill, since the service started */
    bool is_warning_due;  /* in this step */
    bool is_volume_warning_due[VOLUME_WARNING_COUNT]; /* likewise */
    uint64_t filling_waits_until; /* a day after its volume was last above Normal */
    bool is_noted_unreadable;     /* by the journal */
    Damper readability;
    uint8_t urgency; /* of a pass: 0 with room to spare, and higher with each further reason */
    bool was_short;  /* now, or during the pass under way */
    CensusMemory census;
    char volume[NOTE_SIZE]; /* where it was last read */
} ResourceMemory;

/* The warnings that stand for one volume. */
typedef struct {
    char root[PASS_ROOT_SIZE];
    WeeklyWarning filling;
    bool has_old_logs, is_past_mark;
    uint64_t unseen_ms; /* since a disk was last read there */
} WarnedVolume;

typedef struct {
    size_t count;
    WarnedVolume all[RESOURCES_MOST];
} WarnedVolumes;

enum { WARNED_VOLUMES_TEXT_SIZE = 64 + RESOURCES_MOST * (PASS_ROOT_SIZE + 32) };

typedef struct {
    bool is_under_way, is_wanted, has_read, has_made_room;
    uint64_t ended_at, due_at;
} KeeperSchedule;

typedef struct {
    EntryKind kind;
    char resource[RESOURCE_NAME_SIZE]; /* that it is about, in place of the causes; or "" */
    char note[JOURNAL_LINE_SIZE];
} PendingEntry;

/* How far the journal and the traces have got. */
typedef struct {
    size_t pending_count;
    PendingEntry pending[32];  /* they are written with the state after the next step */
    uint64_t refused, delayed; /* the front ends' totals, as far as they are in the record */
    Recorded last;
    uint64_t last_time; /* of that, in Unix ms */
    bool last_override;
    uint64_t state_at; /* when the journal last had it */
    bool lacks_rows, is_stopped;
    Phrase exchange;
    Changes changes;
    char reload_note[TRACE_NOTE_SIZE], override_note[TRACE_NOTE_SIZE];
} RecordState;

/* Too large for a stack. Whoever takes readings fills the snapshot's `facts` and `exchange`, and
   front ends its `activity` and the tally. All else is the engine's. */
typedef struct {
    const EngineEffects *effects;
    Snapshot snapshot;
    Tally tally;
    KnownVolumes volumes;
    ResourceMemory resources[RESOURCES_MOST];
    WarnedVolumes warned;
    KeeperSchedule keeper;
    RecordState record;
    LapseWatch lapses;
    Damper dampers[FAULT_COUNT];
    char told_faults[FAULT_COUNT][NOTE_SIZE]; /* what the event log last heard of each */
    uint64_t told_heavy;                      /* their mark plus one, or 0 for none */
    bool told_doubt, told_stuck;
    uint64_t processes_read_at;
    struct {
        uint64_t asked_at[ENFORCER_COUNT], proven_at[PROOF_COUNT];
        bool is_limited[ENFORCER_COUNT];
        Waiting waiting; /* as it was read, until that is restored */
        bool is_waiting_restored;
    } saved;
} Engine;

/* The engine must be all zeros. Give it its saved files and a plan before the first step. */
void engine_start(Engine *engine, const EngineEffects *effects, uint64_t now);
void engine_free(Engine *engine);
/* The old plan is not used after this. Unless it is the first, a STEP_RELOAD must follow. */
void engine_adopt_plan(Engine *engine, const Plan *plan);
/* Gives the forecasts what the recorded traces knew. */
void engine_adopt_replay(Engine *engine, const Replay *replay);
/* It may change the sample. */
void engine_step(Engine *engine, Sample *sample, uint64_t now);
/* Ends the record, and has all saved. `lost` counts messages whose rows were never written. */
void engine_stop(Engine *engine, uint64_t time, const Recorded *lost);

/* Starts an override, or with `until` 0 cancels any. If true, a STEP_OVERRIDE must follow, and
   another when it runs out. */
bool engine_set_override(Engine *engine, const Override *wanted, uint64_t now);
/* Starts or renews a block, or with `until` 0 cancels that WHO's. If true, a STEP_EARLY must
   follow; else there is no room, or none to cancel. */
bool engine_set_block(Engine *engine, const Block *block);
/* Sets a fault's sentence, or with "" ends it. */
void engine_set_fault(Engine *engine, Fault fault, const char *sentence, uint64_t now);
/* For the journal. It is written with the state after the next step. */
void engine_note(Engine *engine, EntryKind kind, const char *note);

/* One look at the keeper. */
typedef struct {
    const Pass *pass; /* what it has left so far; NULL if that cannot be read */
    bool was_running; /* already, when it was to be started */
    bool is_running;
    const char *failure; /* a sentence if it cannot start or has failed; else "" */
    uint64_t time;       /* in Unix ms; the clock may have been set since the last step */
} KeeperSight;

/* Call at the start and now and then; and after start_keeper, or a result of true, soon again. */
bool engine_see_keeper(Engine *engine, const KeeperSight *sight, uint64_t now);

enum { SAVED_TEXT_SIZE = USUAL_TEXT_SIZE };
/* What this run has learnt already is the newer. False if the text is damaged, in which case
   what can be read of it is taken. */
bool engine_read_saved(Engine *engine, SavedFile file, Span text);
void engine_write_saved(Engine *engine, SavedFile file, Text *text);
