/* Counts that the mail server reports. Each expires, so a reporter that dies stops no mail. */
#pragma once

#include "monitor/resource.h"

enum { REPORTS_MOST = 256, REPORT_NAME_MOST = 64 };

typedef struct {
    struct {
        Resource resource;
        char name[REPORT_NAME_MOST + 1];
        uint64_t value;
        uint64_t expires;
    } slots[REPORTS_MOST];
} Reports;

/* Replaces the report of that resource and name. False if every slot holds another live one. */
bool reports_put(Reports *reports, Resource resource, Span name, uint64_t value, uint64_t now,
                 uint64_t lifetime);
/* The greatest live report. */
Reading reports_read(const Reports *reports, Resource resource, uint64_t now);
