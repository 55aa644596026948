#include "monitor/wording/status_json.h"

#include "config/base/json.h"
#include "monitor/wording/exchange_words.h"

/* Adds each of the space-separated names that the status has. */
static void add_fields(Json *json, FieldList status, const char *scope, const char *names,
                       void (*add)(Json *json, const char *name, const char *value))
{
    for (Span rest = span_of(names); rest.size > 0;) {
        char buffer[32];
        Text name = TEXT_ON(buffer);
        text_add_span(&name, span_cut(&rest, " "));
        const char *value = field_list_get(status, scope, name.data);
        if (*value)
            add(json, name.data, value);
    }
}

static void add_resource(Json *json, FieldList status, const char *name)
{
    json_begin(json, NULL, '{');
    json_add_string(json, "name", name);
    json_add_literal(json, "value", field_list_get(status, name, "value"));
    json_add_string(json, "level", field_list_get(status, name, "level"));
    json_begin(json, "thresholds", '{');
    json_add_literal(json, "normal", field_list_get(status, name, "normal"));
    json_add_literal(json, "medium", field_list_get(status, name, "medium"));
    json_add_literal(json, "high", field_list_get(status, name, "high"));
    add_fields(json, status, name, "high_to_medium", json_add_literal);
    json_end(json, '}');
    add_fields(json, status, name, "measure since path volume note reporter", json_add_string);
    add_fields(
        json, status, name,
        "streak refuses refusing unreadable size free normal_free medium_free high_free bytes "
        "medium_in_ms medium_soon medium_at_weekly_rate_ms",
        json_add_literal);
    json_end(json, '}');
}

static void add_status(Json *json, FieldList status)
{
    json_begin(json, NULL, '{');
    json_add_string(json, "level", field_list_get(status, NULL, "level"));
    json_begin(json, "resources", '[');
    for (const char *name = NULL; (name = field_list_next(status, "resource", name));)
        add_resource(json, status, name);
    json_end(json, ']');
    json_begin(json, "decisions", '{');
    for (Source source = 0; source < SOURCE_COUNT; source++) {
        json_begin(json, source_table[source].name, '{');
        add_fields(json, status, source_table[source].name, "action", json_add_string);
        add_fields(json, status, source_table[source].name, "delay_ms", json_add_literal);
        json_end(json, '}');
    }
    json_end(json, '}');
    json_add_values(json, "actions", status, "action");
    json_add_values(json, "enforcers", status, "enforcer");
    if (*field_list_get(status, EXCHANGE_SCOPE, "product")) {
        json_begin(json, EXCHANGE_SCOPE, '{');
        add_fields(json, status, EXCHANGE_SCOPE, "product version state time direction level",
                   json_add_string);
        add_fields(json, status, EXCHANGE_SCOPE, "differs", json_add_literal);
        json_add_values(json, "summary", status, EXCHANGE_SCOPE ".summary");
        json_end(json, '}');
    }
    json_begin(json, "front_ends", '{');
    for (FrontEnd front_end = 0; front_end < FRONT_END_COUNT; front_end++) {
        json_begin(json, front_end_names[front_end], '{');
        add_fields(json, status, front_end_names[front_end],
                   "listening sessions held accepted delayed refused", json_add_literal);
        json_end(json, '}');
    }
    json_end(json, '}');
    if (*field_list_get(status, "override", "by")) {
        json_begin(json, "override", '{');
        add_fields(json, status, "override", "by reason", json_add_string);
        add_fields(json, status, "override", "remaining_ms until_free", json_add_literal);
        json_end(json, '}');
    }
    add_fields(json, status, NULL, "health", json_add_string);
    json_add_values(json, "findings", status, "finding");
    json_add_values(json, "faults", status, "fault");
    json_add_values(json, "warnings", status, "warning");
    json_add_values(json, "config_errors", status, "config_error");
    add_fields(json, status, NULL, "monitoring enforce cut", json_add_literal);
    add_fields(json, status, NULL, "config rules version traces", json_add_string);
    json_end(json, '}');
}

void status_json_write(FieldList status, Text *text)
{
    add_status(&(Json){.text = text}, status);
}
