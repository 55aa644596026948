/* The journal: what happened, beside the trace's readings. It is a ring of lines of one length, so
   that its file never grows and a full disk cannot stop it. docs/traces.md gives the format. */
#pragma once

#include "monitor/trace/trace.h"

#define JOURNAL_FILE_NAME "journal.log"

enum { JOURNAL_SLOTS = 2048, JOURNAL_LINE_SIZE = 512 };

typedef struct {
    const char *name;  /* in the file */
    const char *title; /* for people; NULL if it is not shown to them */
} EntryKindInfo;

extern const EntryKindInfo entry_kinds[ENTRY_KIND_COUNT];

typedef struct {
    uint64_t number; /* from 1; its slot is the remainder by JOURNAL_SLOTS */
    uint64_t time;   /* Unix ms */
    EntryKind kind;
    bool override;
    Recorded recorded; /* without causes */
    Span causes;       /* names of resources, with spaces between */
    Span note;         /* as the CSV cell has it, in one that was read */
} JournalEntry;

/* Fills the line, which is not terminated. A note that does not fit is cut. */
void journal_write_line(const JournalEntry *entry, char line[JOURNAL_LINE_SIZE]);
void journal_blank_line(char line[JOURNAL_LINE_SIZE]);

/* Its entries borrow from the text that it was read from. */
typedef struct {
    size_t count;
    uint64_t bad_line;                   /* the first that could not be read, or 0 */
    JournalEntry entries[JOURNAL_SLOTS]; /* oldest first */
} Journal;

void journal_read(Span text, Journal *journal);
/* The entry as a row with no readings. Its note is put in `note`. */
void journal_row_of(const JournalEntry *entry, TraceCatalog *catalog, Text *note, TraceRow *row);
