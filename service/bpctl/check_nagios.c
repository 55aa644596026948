/* A Nagios plugin: one line on standard output, and the state as the exit code. */
#include "service/bpctl/check_format.h"
#include "service/bpctl/output.h"

#include <inttypes.h>

static void out_performance(const ResourceReport *it)
{
    if (it->has_value)
        out("%s=%" PRIu64 "%s;%" PRIu64 ";%" PRIu64 ";0%s ", it->name, it->value,
            measure_unit(it->measure), it->medium, it->high,
            it->measure == MEASURE_COUNT ? "" : ";100");
    if (it->has_volume)
        out("%sFree=%" PRIu64 "B;;;0;%" PRIu64 " ", it->name, it->free, it->size);
}

Exit check_print_nagios(const CheckResult *result)
{
    out("BACKPRESSURE %s%s", health_names[result->health], *result->causes ? " - " : "");
    /* A bar would start the performance data. */
    for (const char *c = result->causes; *c; c++)
        out("%c", *c == '|' ? ' ' : *c);
    if (result->status) {
        out(" | ");
        EACH_RESOURCE (it, result->status)
            out_performance(it);
        out("Delay=%" PRIu64 "ms;;;0", result->status->sources[SOURCE_EXCHANGE].delay_ms);
    }
    out("\n");
    return health_codes[result->health];
}
