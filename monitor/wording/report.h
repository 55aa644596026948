/* The report: all that people and programs are told of one moment. It points into nothing but
   itself and static text, so another thread may have it. report.def declares its fields. */
#pragma once

#include "monitor/rules/outcome.h"

/* In the order in which one hides another. */
typedef enum { HEALTH_OK, HEALTH_UNKNOWN, HEALTH_WARNING, HEALTH_CRITICAL, HEALTH_COUNT } Health;
extern const char *const health_names[HEALTH_COUNT];
/* Nagios's exit code for each. */
extern const uint8_t health_codes[HEALTH_COUNT];

/* The pipe's verbs `status` and `explain` each give one part. Who sends mail is personal data, so
   only with REPORT_NAMES as well does an explanation name a sender. */
typedef enum {
    REPORT_STATUS = 1,
    REPORT_EXPLANATION = 2,
    REPORT_WHOLE = 3,
    REPORT_NAMES = 4
} ReportPart;

/* The member that each type of row makes. A TEXT is "" if there is none, and in LINES each line
   ends with a line feed. A TIME is in Unix ms. */
#define REPORT_FLAG(member) bool member;
#define REPORT_BOOL(member) bool member;
#define REPORT_NUMBER(member) uint64_t member;
#define REPORT_MS(member) uint64_t member;
#define REPORT_TIME(member) uint64_t member;
#define REPORT_TEXT(member) const char *member;
#define REPORT_LINES(member) const char *member;
#define REPORT_LEVEL(member) Level member;
#define REPORT_HEALTH(member) Health member;
#define REPORT_VERDICT(member) Verdict member;
#define REPORT_MEASURE(member) Measure member;
#define REPORT_FLOW(member) Flow member;
#define REPORT_GUARD(member) Guard member;
#define REPORT_CONNECTION(member) Connection member;
#define REPORT_EXCHANGE_STATE(member) ExchangeState member;
#define REPORT_SOURCES(member) SourceReport member[SOURCE_COUNT];
#define REPORT_FRONT_ENDS(member) FrontEndReport member[FRONT_END_COUNT];
#define REPORT_RESOURCES(member) ResourceReport member[RESOURCES_MOST];

typedef struct {
    const char *name;
#define SOURCE(type, member, ...) REPORT_##type(member)
#include "monitor/wording/report.def"
} SourceReport;

typedef struct {
    const char *name;
#define FRONT_END(type, member, ...) REPORT_##type(member)
#include "monitor/wording/report.def"
} FrontEndReport;

typedef struct {
    const char *name;
#define RESOURCE(type, member, ...) REPORT_##type(member)
#include "monitor/wording/report.def"
} ResourceReport;

enum { REPORT_TEXT_SIZE = 256 * 1024, SENTENCE_SIZE = 2048 };

/* Too large for a stack. */
typedef struct { // NOLINT(clang-analyzer-optin.performance.Padding): the order is the pipe's
    size_t resource_count;
#define TOP(type, member, ...) REPORT_##type(member)
#include "monitor/wording/report.def"
    size_t text_size;
    char text[REPORT_TEXT_SIZE];
} Report;

#define EACH_RESOURCE(it, report)                                                                  \
    for (const ResourceReport *(it) = (report)->resources;                                         \
         (it) < (report)->resources + (report)->resource_count; (it)++)

/* Gives `line` each line of a LINES, without its line feed. */
#define EACH_LINE(line, lines)                                                                     \
    for (Span rest_of_##line = span_of(lines), (line);                                             \
         rest_of_##line.size > 0 && ((line) = span_cut(&rest_of_##line, "\n"), true);)

/* Works out those parts. `now` is on the clock that never goes back. For one thread at a time. */
void report_make(Report *report, const Snapshot *snapshot, uint64_t now, ReportPart parts);
/* Makes it empty, for report_read_field. */
void report_clear(Report *report);
/* NULL if it has no such resource. */
const ResourceReport *report_find(const Report *report, Span name);

/* For those who fill it in. What does not fit sets `cut`. */

/* Gives it a resource of that name unless it has one. NULL if there is no room. */
ResourceReport *report_resource(Report *report, Span name);
/* Returns a copy that lasts as long as the report. */
const char *report_keep(Report *report, Span text);
void report_add_line(Report *report, const char **lines, Span line);
void report_say(Report *report, const char **lines, const char *format, ...) PRINTF_LIKE(3, 4);
