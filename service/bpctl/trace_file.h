/* Reading a trace from disk, in constant memory. */
#pragma once

#include "monitor/trace.h"

typedef void RowHandler(void *context, const TraceRow *row);

/* Gives each row of a file to the handler. Prints any warning or error with its file and line;
   false after an error. */
bool trace_file_read(const char *path, RowHandler *handler, void *context);

/* Tells how long each row's decisions lasted. All zeros at first. */
typedef struct {
    bool has_row;
    uint64_t time;
} RowClock;

/* The time from the row before to this one: by their Time cells if those can be read, else
   `interval` for each row that is one. Time across a restart, when nothing ran, is one interval. */
uint64_t row_clock_advance(RowClock *clock, const Sample *sample, uint64_t interval);
