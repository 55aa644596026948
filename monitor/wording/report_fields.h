/* The rows of report.def as a table, for the code that writes or reads every field alike. */
#pragma once

#include "monitor/wording/report.h"

typedef enum {
    FIELD_FLAG,
    FIELD_BOOL,
    FIELD_NUMBER,
    FIELD_MS,
    FIELD_TIME,
    FIELD_TEXT,
    FIELD_LINES,
    /* Enums, which are written as words. */
    FIELD_LEVEL,
    FIELD_HEALTH,
    FIELD_VERDICT,
    FIELD_MEASURE,
    FIELD_FLOW,
    FIELD_GUARD,
    FIELD_CONNECTION,
    FIELD_EXCHANGE_STATE,
    /* Arrays of items that have fields of their own. */
    FIELD_SOURCES,
    FIELD_FRONT_ENDS,
    FIELD_RESOURCES,
} FieldType;

typedef struct {
    FieldType type;
    ReportPart parts; /* 0 is the status alone */
    const char *member;
    size_t offset;
    size_t when;      /* the offset of the bool that says whether it is there; 0 if it always is */
    const char *pipe; /* its name there, if not the member's */
    const char *json; /* the same, if not the pipe's. A dot nests it, and "" leaves it out */
    bool is_blank;    /* while it is not there, the pipe has it with no value */
    bool is_null;     /* and JSON has it as null */
    const char *metric;
    const char *help;
} ReportField;

/* Items of one kind. Each but the report itself starts with its name. */
typedef struct {
    const ReportField *fields;
    size_t field_count;
    const char *label; /* of its metrics */
    const char *first;
    size_t count;
    size_t size;
} ReportGroup;

#define EACH_FIELD(field, group)                                                                   \
    for (const ReportField *(field) = (group).fields;                                              \
         (field) < (group).fields + (group).field_count; (field)++)
#define EACH_ITEM(item, group)                                                                     \
    for (const char *(item) = (group).first;                                                       \
         (item) < (group).first + (group).count * (group).size; (item) += (group).size)

/* The report as a group of one. */
ReportGroup report_top(const Report *report);
/* The items of one of its fields; none unless that is an array. */
ReportGroup report_group(const Report *report, const ReportField *field);
const char *item_name(const char *item);

const char *field_pipe_name(const ReportField *field);
bool field_is_in(const ReportField *field, ReportPart part);
bool field_is_array(const ReportField *field);
/* Whether the item has a value for it. An empty TEXT has none. */
bool field_is_there(const ReportField *field, const char *item);
/* Of a BOOL, a number, a time or an enum. */
uint64_t field_number(const ReportField *field, const char *item);
/* Of a TEXT or LINES. */
const char *field_text(const ReportField *field, const char *item);
/* Any value but those two, as the pipe spells it. */
Phrase field_phrase(const ReportField *field, const char *item);
/* Sets it from the pipe's spelling, or adds a line. A value that cannot be read is left out. */
void field_set(Report *report, const ReportField *field, char *item, Span value);
