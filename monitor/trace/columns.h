/* A trace's columns. Some are fixed; the others come from the resources that it has series of. */
#pragma once

#include "monitor/rules/policy.h"

/* One resource's readings through a trace. */
typedef struct {
    char name[RESOURCE_NAME_SIZE];
    Measure measure;
    uint64_t serial;   /* tells it from the series that had its position before */
    uint64_t named_at; /* the catalog's `uses` when a header last had it */
} Series;

/* The series met so far, each of which keeps its position until a new one needs the room. The first
 * are those of the first rule set, in its order. */
typedef struct {
    size_t count;
    uint64_t serial; /* of the newest series */
    uint64_t uses;
    Series series[RESOURCES_MOST];
} TraceCatalog;

void catalog_start(TraceCatalog *catalog);
/* NO_RESOURCE if it has no such series. */
size_t catalog_find(const TraceCatalog *catalog, Span name);
/* Adds the series unless it is there. With no room, it takes the place of the one that has been
 * gone longest. */
size_t catalog_add(TraceCatalog *catalog, Span name, Measure measure);

/* After the fixed ones, each series has one for its value (a disk's free space) and one for its
   size, which only a disk uses. */
typedef enum {
    COLUMN_TIME,
    COLUMN_MEMORY_SIZE,
    COLUMN_OVERRIDE,
    COLUMN_LEVEL,
    COLUMN_REFUSING,
    COLUMN_DELAY,
    COLUMN_CAUSES,
    COLUMN_KIND,
    COLUMN_ENFORCED,
    COLUMN_REFUSED_MESSAGES,
    COLUMN_DELAYED_MESSAGES,
    COLUMN_NOTE,
    COLUMN_INTERVAL,
    COLUMN_SPARED,
    COLUMN_GUARD,
    COLUMN_MAIL,
    COLUMN_FIXED_COUNT,
    COLUMN_COUNT = COLUMN_FIXED_COUNT + 2 * RESOURCES_MOST,
    NO_COLUMN = COLUMN_COUNT
} Column;

static inline Column column_of_value(size_t series)
{
    return (Column)(COLUMN_FIXED_COUNT + 2 * series);
}

static inline Column column_of_size(size_t series)
{
    return column_of_value(series) + 1;
}

extern const char *const column_fixed_names[COLUMN_FIXED_COUNT];
/* What follows a series' name in that of its value's column. */
extern const char *const column_endings[MEASURE_COUNT + 1];
#define COLUMN_SIZE_ENDING "Size"

typedef struct {
    char text[RESOURCE_NAME_SIZE + sizeof COLUMN_SIZE_ENDING];
} ColumnName;

ColumnName column_name(const TraceCatalog *catalog, Column column);
