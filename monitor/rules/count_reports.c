#include "monitor/rules/count_reports.h"

#include <string.h>

CountReport *count_reports_put(CountReports *reports, const char *resource, Span name,
                               uint64_t value, uint64_t now, uint64_t lifetime)
{
    CountReport *chosen = NULL;
    for (CountReport *it = reports->slots; it < reports->slots + REPORTS_MOST; it++) {
        if (it->expires <= now) {
            chosen = it;
        } else if (strcmp(it->resource, resource) == 0 && span_is(name, it->name)) {
            chosen = it;
            break;
        }
    }
    if (!chosen)
        return NULL;
    const bool renews = chosen->expires > now;
    const uint64_t pause = renews ? max_u64(chosen->longest_pause, now - chosen->made) : 0;
    if (renews)
        lifetime = min_u64(lifetime, max_u64(REPORT_SILENCE_LEAST_MS, REPORT_PAUSES_MOST * pause));
    *chosen = (CountReport){.resource = resource,
                            .value = value,
                            .made = now,
                            .longest_pause = pause,
                            .expires = now + lifetime};
    Text stored = TEXT_ON(chosen->name);
    text_add_span(&stored, name);
    return chosen;
}

const CountReport *count_reports_greatest(const CountReports *reports, const char *resource,
                                          uint64_t now)
{
    const CountReport *greatest = NULL;
    for (const CountReport *it = reports->slots; it < reports->slots + REPORTS_MOST; it++)
        if (it->expires > now && strcmp(it->resource, resource) == 0 &&
            (!greatest || it->value > greatest->value))
            greatest = it;
    return greatest;
}

Reading count_report_reading(const CountReport *report)
{
    return report ? (Reading){READING_TAKEN, report->value, 0} : (Reading){0};
}

void count_report_describe(const CountReport *report, uint64_t now, Text *text)
{
    if (report->expires <= now)
        return;
    text_add(text, *report->name ? "\"" : "a client");
    text_add_excerpt(text, span_of(report->name));
    text_format(text, "%s (%s) %s ago, for %s more", *report->name ? "\"" : "", report->sender,
                duration_phrase(excess_u64(now, report->made) / SECOND * SECOND).text,
                duration_phrase(report->expires - now).text);
}
