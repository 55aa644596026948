/* A line of text for each resource over time, in constant memory however long the trace is. */
#pragma once

#include "monitor/trace/history.h"

enum { CHART_WIDTH = 48 };

/* The highest of each in a stretch of time. */
typedef struct {
    bool has_rows;
    Level level;
    bool has_value[RESOURCES_MOST];
    uint64_t value[RESOURCES_MOST];
} ChartCell;

/* All zeros at first. */
typedef struct {
    const TraceCatalog *catalog; /* the rows' */
    uint64_t from;               /* Unix ms */
    uint64_t to;
    uint64_t cell_ms; /* doubles whenever the cells run out */
    size_t width;
    uint64_t serials[RESOURCES_MOST]; /* of the series that the values are of */
    ChartCell cells[CHART_WIDTH];
} Chart;

/* Takes a recorded row of that time. `elapsed` is 0 after a gap. */
void chart_add(Chart *chart, const TraceRow *row, uint64_t time, uint64_t elapsed);
/* Adds the lines, or nothing if there were no rows. */
void chart_draw(const Chart *chart, Text *text);
