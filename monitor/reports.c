#include "monitor/reports.h"

bool reports_put(Reports *reports, Resource resource, Span name, uint64_t value, uint64_t now,
                 uint64_t lifetime)
{
    size_t chosen = REPORTS_MOST;
    for (size_t i = 0; i < REPORTS_MOST; i++) {
        if (reports->slots[i].expires <= now) {
            chosen = i;
        } else if (reports->slots[i].resource == resource &&
                   span_is(name, reports->slots[i].name)) {
            chosen = i;
            break;
        }
    }
    if (chosen == REPORTS_MOST)
        return false;
    Text stored = TEXT_ON(reports->slots[chosen].name);
    text_add_span(&stored, name);
    reports->slots[chosen].resource = resource;
    reports->slots[chosen].value = value;
    reports->slots[chosen].expires = now + lifetime;
    return true;
}

Reading reports_read(const Reports *reports, Resource resource, uint64_t now)
{
    Reading greatest = {0};
    for (size_t i = 0; i < REPORTS_MOST; i++)
        if (reports->slots[i].expires > now && reports->slots[i].resource == resource)
            greatest =
                reading_greater(greatest, (Reading){READING_TAKEN, reports->slots[i].value, 0});
    return greatest;
}
