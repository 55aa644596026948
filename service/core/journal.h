/* Writes the journal, on a Worker. */
#pragma once

#include "monitor/trace/journal.h"

/* Without a state folder nothing is written. */
bool journal_start(const char *state_folder, const Snapshot *snapshot);
bool journal_is_idle(void);
/* Notes an entry. It is written by the next journal_flush, with the state of that moment. Never
   waits, and allocates nothing. */
void journal_note(EntryKind kind, const char *note);
/* The same for an entry about one resource, whose name takes the place of the causes. */
void journal_note_about(EntryKind kind, const char *resource, const char *note);
/* Writes what was noted. The first entry takes the counts out of `recorded`, if `takes_counts`. */
void journal_flush(uint64_t time, Recorded *recorded, bool takes_counts);
