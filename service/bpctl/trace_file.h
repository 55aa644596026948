/* Reading a trace from disk, in memory that does not grow with its rows. */
#pragma once

#include "monitor/trace/win32/journal_file.h"
#include "service/bpctl/commands.h"

/* Gives the handler each row of a file, or of the recorder's files in a folder. Prints any warning
   or error with its file and line; false after an error. The rows' catalog lasts as long as the
   process. */
bool trace_read(const char *path, RowHandler *handler, void *context);
/* Who is shown a record. */
typedef struct {
    const History *history; /* which on_row keeps up */
    RowHandler *on_row;
    void (*on_damage)(void *context, const char *message); /* may be NULL */
    void *context;
    bool is_quiet; /* a second reading will tell of any damage */
} RecordReader;

/* The same for a command that shows outcomes, and takes --config and --counters. It reads on past a
   bad row, and gives the journal's entries too. The path may also be of a Performance Monitor log,
   whose rows get the outcomes that the config gives. */
bool trace_read_record(const Arguments *arguments, const char *path, const RecordReader *reader);
/* Loads the plan to rate rows by, and prints its warnings and errors. NULL if it has errors. */
Plan *trace_load_plan(const char *path);
