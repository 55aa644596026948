#include "monitor/wording/metrics.h"

#include "monitor/wording/health.h"

#include <inttypes.h>
#include <string.h>

typedef enum {
    AS_NUMBER,
    AS_SECONDS,
    AS_TRUTH,
    AS_LEVEL,
    AS_REFUSED,
    AS_PRESENT,
    AS_HEALTH,
    AS_LISTED
} Conversion;
typedef enum { ONCE, BY_RESOURCE, BY_SOURCE, BY_FRONT_END, BY_FAULT } Breakdown;

typedef struct {
    const char *name;
    const char *field;
    Breakdown breakdown;
    Conversion conversion;
    const char *help;
} Metric;

static const Metric metrics[] = {
    {"level", "level", ONCE, AS_LEVEL, "The overall level: 0 Normal, 1 Medium, 2 High."},
    {"health", "health", ONCE, AS_HEALTH,
     "As bpctl check: 0 OK, 1 WARNING, 2 CRITICAL, 3 UNKNOWN."},
    {"monitoring", "monitoring", ONCE, AS_TRUTH, "Whether monitoring is on."},
    {"enforced", "enforcer", ONCE, AS_PRESENT, "Whether anything applies the decisions."},
    {"config_error", "config_error", ONCE, AS_PRESENT, "Whether the config file has an error."},
    {"fault", "fault", ONCE, AS_PRESENT, "Whether the service has a fault of its own."},
    {"fault_active", "fault", BY_FAULT, AS_LISTED, "Whether the service has this fault."},
    {"override", "override.by", ONCE, AS_PRESENT, "Whether an override accepts all mail."},
    {"override_remaining_seconds", "override.remaining_ms", ONCE, AS_SECONDS,
     "Time left of the override."},
    {"resource_level", "level", BY_RESOURCE, AS_LEVEL, "0 Normal, 1 Medium, 2 High."},
    {"resource_unreadable", "unreadable", BY_RESOURCE, AS_TRUTH, "Whether readings are failing."},
    {"resource_in_doubt", "note", BY_RESOURCE, AS_PRESENT,
     "Whether what it watches is missing or cannot be read."},
    {"resource_value", "value", BY_RESOURCE, AS_NUMBER, "Percent used, or a count."},
    {"resource_normal_threshold", "normal", BY_RESOURCE, AS_NUMBER,
     "Normal again below this value."},
    {"resource_medium_threshold", "medium", BY_RESOURCE, AS_NUMBER, "Medium from this value."},
    {"resource_high_threshold", "high", BY_RESOURCE, AS_NUMBER, "High from this value."},
    {"resource_medium_soon", "medium_soon", BY_RESOURCE, AS_TRUTH,
     "Whether the early warning stands; absent without a rising trend."},
    {"resource_medium_in_seconds", "medium_in_ms", BY_RESOURCE, AS_SECONDS,
     "The forecast time to Medium; absent without a rising trend."},
    {"resource_medium_at_weekly_rate_seconds", "medium_at_weekly_rate_ms", BY_RESOURCE, AS_SECONDS,
     "The time to Medium at this week's rate; absent beyond 90 days."},
    {"disk_size_bytes", "size", BY_RESOURCE, AS_NUMBER, "The size of the volume."},
    {"disk_free_bytes", "free", BY_RESOURCE, AS_NUMBER, "The free space on the volume."},
    {"process_private_bytes", "bytes", BY_RESOURCE, AS_NUMBER,
     "The monitored processes' private bytes."},
    {"source_refused", "action", BY_SOURCE, AS_REFUSED, "Whether its mail is refused."},
    {"source_delay_seconds", "delay_ms", BY_SOURCE, AS_SECONDS, "How long MAIL FROM is held."},
    {"front_end_listening", "listening", BY_FRONT_END, AS_TRUTH, "Whether it takes connections."},
    {"front_end_sessions", "sessions", BY_FRONT_END, AS_NUMBER, "Open sessions."},
    {"front_end_held_sessions", "held", BY_FRONT_END, AS_NUMBER, "Sessions in the tarpit."},
    {"messages_accepted_total", "accepted", BY_FRONT_END, AS_NUMBER,
     "MAIL FROM let through at once."},
    {"messages_delayed_total", "delayed", BY_FRONT_END, AS_NUMBER, "MAIL FROM held."},
    {"messages_refused_total", "refused", BY_FRONT_END, AS_NUMBER, "MAIL FROM refused."},
};

static void add_heading(Text *text, const char *name, const char *help)
{
    text_format(text, "# HELP backpressure_%s %s\n# TYPE backpressure_%s %s\n", name, help, name,
                span_ends(span_of(name), span_of("_total")) ? "counter" : "gauge");
}

static bool is_listed(FieldList status, const char *list, const char *item)
{
    for (const char *value = NULL; (value = field_list_next(status, list, value));)
        if (span_is(span_of(value), item))
            return true;
    return false;
}

static void add_sample(Text *text, FieldList status, const Metric *metric, const char *label,
                       const char *scope)
{
    const char *value = field_list_get(status, scope, metric->field);
    const uint64_t number = field_list_number(status, scope, metric->field);
    if (!*value && metric->conversion != AS_PRESENT && metric->conversion != AS_LISTED)
        return;
    text_format(text, "backpressure_%s", metric->name);
    if (label)
        text_format(text, "{%s=\"%s\"}", label, scope);
    switch (metric->conversion) {
    case AS_NUMBER:
        text_format(text, " %" PRIu64 "\n", number);
        break;
    case AS_SECONDS:
        text_format(text, " %" PRIu64 ".%03" PRIu64 "\n", number / SECOND, number % SECOND);
        break;
    case AS_TRUTH:
        text_format(text, " %d\n", strcmp(value, "true") == 0);
        break;
    case AS_LEVEL:
        text_format(text, " %d\n", span_index(span_of(value), level_names, LEVEL_COUNT));
        break;
    case AS_REFUSED:
        text_format(text, " %d\n", strcmp(value, verdict_names[VERDICT_REJECT]) == 0);
        break;
    case AS_PRESENT:
        text_format(text, " %d\n", *value != '\0');
        break;
    case AS_HEALTH:
        text_format(text, " %u\n", health_codes[health_named(value)]);
        break;
    case AS_LISTED:
        text_format(text, " %d\n", is_listed(status, metric->field, scope));
        break;
    }
}

static void add_metric(Text *text, FieldList status, const Metric *metric)
{
    add_heading(text, metric->name, metric->help);
    if (metric->breakdown == ONCE)
        add_sample(text, status, metric, NULL, NULL);
    if (metric->breakdown == BY_RESOURCE)
        for (const char *name = NULL; (name = field_list_next(status, "resource", name));)
            add_sample(text, status, metric, "resource", name);
    for (Source i = 0; metric->breakdown == BY_SOURCE && i < SOURCE_COUNT; i++)
        add_sample(text, status, metric, "source", source_table[i].name);
    for (FrontEnd i = 0; metric->breakdown == BY_FRONT_END && i < FRONT_END_COUNT; i++)
        add_sample(text, status, metric, "front_end", front_end_names[i]);
    for (Fault i = 0; metric->breakdown == BY_FAULT && i < FAULT_COUNT; i++)
        add_sample(text, status, metric, "fault", fault_names[i]);
}

void metrics_write(FieldList status, Text *text)
{
    add_heading(text, "up", "Whether the service answered.");
    text_format(text, "backpressure_up %d\n", status.size > 0);
    for (size_t i = 0; status.size > 0 && i < COUNT_OF(metrics); i++)
        add_metric(text, status, &metrics[i]);
}
