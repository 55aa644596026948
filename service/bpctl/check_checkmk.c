/* A Checkmk local check: https://docs.checkmk.com/latest/en/localchecks.html
   It is one service, not one for each resource, since those would vanish while ours is down. */
#include "service/bpctl/check_format.h"
#include "service/bpctl/output.h"

#include <inttypes.h>

/* No resource's name has an underscore, so these names cannot collide with one. */
static void out_metrics(const Report *report)
{
    EACH_RESOURCE (it, report) {
        if (it->has_value)
            out("%s=%" PRIu64 ";%" PRIu64 ";%" PRIu64 ";0%s|", it->name, it->value, it->medium,
                it->high, it->measure == MEASURE_COUNT ? "" : ";100");
        if (it->has_volume)
            out("%s_free=%" PRIu64 ";;;0;%" PRIu64 "|", it->name, it->free, it->size);
    }
    out("delay_ms=%" PRIu64, report->sources[SOURCE_EXCHANGE].delay_ms);
}

Exit check_print_checkmk(const CheckResult *result)
{
    out("%u BackPressure ", health_codes[result->health]);
    if (result->status)
        out_metrics(result->status);
    else
        out("-");
    out(" ");
    /* Checkmk reads the \n in D:\new as a line break, and has no escape for it. */
    for (const char *c = result->causes; *c; c++)
        out("%c", c[0] == '\\' && c[1] == 'n' ? '/' : *c);
    out("\n");
    return EXIT_FINE;
}
