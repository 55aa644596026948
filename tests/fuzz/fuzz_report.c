/* The input is a reply's fields, one to a line. What is read from them is written in each form. */
#include "monitor/wording/report_formats.h"
#include "tests/fuzz/fuzz.h"

void fuzz(Span input)
{
    static Report report;
    static char buffer[REPORT_JSON_SIZE];
    report_clear(&report);
    while (input.size > 0)
        report_read_field(&report, span_cut(&input, "\n"));
    REQUIRE(report.level < LEVEL_COUNT && report.flow < FLOW_COUNT && report.health < HEALTH_COUNT);
    Text json = TEXT_ON(buffer);
    report_write_json(&report, REPORT_STATUS, &json);
    REQUIRE(!json.cut && span_ends(span_trim(span_of(json.data)), span_of("}")));
    Text metrics = TEXT_ON(buffer);
    report_write_metrics(&report, &metrics);
    REQUIRE(span_ends(span_of(metrics.data), span_of("\n")));
}
