/* The report for programs: as the pipe's lines, as JSON and as Prometheus text. */
#pragma once

#include "monitor/wording/report.h"

enum { REPORT_JSON_SIZE = 1024 * 1024, METRICS_SIZE = 128 * 1024 };

void report_write_pipe(const Report *report, ReportPart part, Text *fields);
/* Takes one decoded "name=value" of a reply. A name that the report lacks is passed over. */
void report_read_field(Report *report, Span field);

void report_write_json(const Report *report, ReportPart part, Text *text);
/* `report` is NULL if the service did not answer. */
void report_write_metrics(const Report *report, Text *text);
