/* Traces: samples as CSV. docs/traces.md gives the format. */
#pragma once

#include "config/base/csv.h"
#include "monitor/rules/outcome.h"
#include "monitor/trace/columns.h"

enum { TRACE_LINE_MOST = 16 * 1024, TRACE_CELLS_MOST = 160, TRACE_ROW_SIZE = 6 * 1024 };
/* Room for a title, Excel's "sep=" and PowerShell's "#TYPE" above the header. */
enum { TRACE_LINES_BEFORE_HEADER_MOST = 20 };
/* Room for a note. Even if it is all quotes, which are doubled, it fits in a row. */
enum { TRACE_NOTE_SIZE = 1400 };

/* Where the recorder keeps its files, inside the state folder. */
#define TRACES_FOLDER_NAME "traces"
#define TRACE_FILE_PATTERN "trace-*.csv"
/* The line that the recorder leaves where it could not, or was not to, keep rows. */
#define TRACE_GAP "# rows are missing here"

extern const char *const step_names[STEP_KIND_COUNT];

/* What the service made of a sample. It is recorded for people and history; replay ignores it. */
typedef struct {
    Level level;
    Level refuses_at;
    uint64_t delay_ms;
    Guard guard;
    Flow flow;            /* what senders met */
    uint64_t interval_ms; /* when the next row or entry is due; 0 if none is, or it is not known */
    bool lacks_counts;    /* it is of version 1 */
    uint64_t refused_messages, delayed_messages; /* by all front ends, since the row before */
    bool causes[RESOURCES_MOST];
} Recorded;

/* What senders met if the guard did all that it was told. */
Flow trace_implied_flow(const Recorded *recorded);

/* What an entry of the journal tells of. */
typedef enum {
    ENTRY_NONE, /* a row of readings */
    ENTRY_START,
    ENTRY_STOP,
    ENTRY_CRASH,
    ENTRY_GAP,
    ENTRY_CONFIG,
    ENTRY_CONFIG_REJECTED,
    ENTRY_OVERRIDE,
    ENTRY_OVERRIDE_END,
    ENTRY_FAULT,
    ENTRY_FAULT_END,
    ENTRY_FORECAST,
    ENTRY_EXCHANGE,
    ENTRY_MOVED,
    ENTRY_CLEAN,
    ENTRY_GROWTH,
    ENTRY_FLOOD,
    ENTRY_FLOOD_END,
    ENTRY_DOUBT,
    ENTRY_DOUBT_END,
    ENTRY_BLOCK,
    ENTRY_BLOCK_END,
    ENTRY_STUCK,
    ENTRY_STUCK_END,
    ENTRY_UNREADABLE,
    ENTRY_READABLE,
    ENTRY_STATE, /* the last that is written; readers find those that follow */
    ENTRY_UNRECORDED,
    ENTRY_DAMAGE,
    ENTRY_KIND_COUNT
} EntryKind;

/* Its readings and causes are in the order of the catalog, not of any plan. */
typedef struct {
    const TraceCatalog *catalog; /* the reader's */
    Sample sample;               /* its time is 0 unless the cell is in ISO 8601 UTC */
    Span time;                   /* the cell as written; valid as long as the line is */
    bool has_record;
    Recorded recorded;
    EntryKind entry;
    bool follows_gap;    /* a TRACE_GAP line */
    bool follows_damage; /* a line that could not be read */
    /* One line, unescaped, valid until the next is read. On a STEP_OVERRIDE row, who and why, or
       how it ended; on a STEP_RELOAD row, the keys that changed; else empty. */
    Span note;
} TraceRow;

/* What the last header said. */
typedef struct {
    char separator[2]; /* empty until the header is found */
    char thousands;    /* the comma or point known to separate thousands in this file, or 0 */
    size_t width;
    Column first, last;              /* NO_COLUMN for one that is not ours */
    uint8_t positions[COLUMN_COUNT]; /* counted from 1; 0 for a column that is not there */
} TraceHeader;

/* All zeros before the first file. Before each further one, clear `line` and `header`. */
typedef struct {
    uint64_t line;
    TraceHeader header;
    TraceCatalog catalog;
    bool is_after_gap, is_after_damage;
    char note[TRACE_NOTE_SIZE];
} TraceReader;

typedef enum { TRACE_ROW, TRACE_NO_ROW, TRACE_WARNING, TRACE_ERROR } TraceResult;

/* Reads the next line, given without its ending; `ended` says whether it had one. A warning or an
   error is added to `message`, and gives no row. */
TraceResult trace_read_line(TraceReader *reader, Span line, bool ended, TraceRow *result,
                            Text *message);
/* Call after the last line. False, with a message, if the file had no header. */
bool trace_finish(const TraceReader *reader, Text *message);

/* Which series gives each of a plan's resources its readings. All zeros at first. */
typedef struct {
    uint64_t catalog_serial;
    size_t series[RESOURCES_MOST];
} TraceMatch;

/* The row as a sample for the plan. A resource that the trace lacks is absent. */
void trace_sample_for(const TraceRow *row, const Plan *plan, TraceMatch *match, Sample *sample);

/* Each adds one line, shorter than TRACE_ROW_SIZE. The first rule set's columns are always there
   and in their places; those of other resources follow. `state` is the result of the sample;
   `recorded` gives the counts and the outcome. What of the note does not fit in TRACE_NOTE_SIZE is
   dropped. */
void trace_write_header(Text *text, const Plan *plan);
void trace_write_row(Text *text, const Plan *plan, const Sample *sample, const State *state,
                     const Recorded *recorded, Span note);
/* Adds the names of the resources above Normal, with spaces between. */
void trace_add_causes(Text *text, const Plan *plan, const State *state);
/* Room for 7 days of the plan's rows at the default interval, with volumes under 100 TB. */
uint64_t trace_week_bytes(const Plan *plan);
