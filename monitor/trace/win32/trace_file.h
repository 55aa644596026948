/* Reading a trace from disk, in memory that does not grow with its rows. It blocks. */
#pragma once

#include "monitor/trace/trace.h"

typedef void RowHandler(void *context, const TraceRow *row);

typedef struct {
    RowHandler *on_row;
    /* Takes each warning or error, with its file and line. It may be NULL. */
    void (*on_message)(void *context, const char *message, bool is_error);
    bool reads_on; /* past a row that is wrong, which is still an error */
    void *context;
    TraceReader reader; /* all zeros at first; it holds the rows' catalog */
} TraceVisit;

/* Visits each row of a file, or of the recorder's files in a folder. False after an error. */
bool trace_file_read(const char *path, TraceVisit *visit);
