/* Counts that the mail server reports. Each expires, so a reporter that dies stops no mail. */
#pragma once

#include "monitor/rules/terms.h"

enum { REPORTS_MOST = 256, REPORT_NAME_MOST = 64, REPORT_SENDER_SIZE = 128 };

/* Whatever its lifetime, a report that has been renewed lapses once its reporter has been silent
   for this many times its longest pause, and at least for the time below. */
enum { REPORT_PAUSES_MOST = 10 };
#define REPORT_SILENCE_LEAST_MS (15 * MINUTE)

/* Times are milliseconds on a clock that never goes back. */
typedef struct {
    const char *resource; /* its rule's name, which is static */
    char name[REPORT_NAME_MOST + 1];
    char sender[REPORT_SENDER_SIZE]; /* its account and process, as the system gives them */
    uint64_t value;
    uint64_t made;
    uint64_t longest_pause;
    uint64_t expires;
} CountReport;

typedef struct {
    CountReport slots[REPORTS_MOST];
} CountReports;

/* Replaces the report of that resource and name, and returns it for its sender to be filled in.
   NULL if every slot holds another live one. */
CountReport *count_reports_put(CountReports *reports, const char *resource, Span name,
                               uint64_t value, uint64_t now, uint64_t lifetime);
/* The greatest live report, or NULL. */
const CountReport *count_reports_greatest(const CountReports *reports, const char *resource,
                                          uint64_t now);
/* Absent if `report` is NULL. */
Reading count_report_reading(const CountReport *report);

/* Adds who made the report, when, and how long it lasts; nothing if it has expired. */
void count_report_describe(const CountReport *report, uint64_t now, Text *text);
