#include "monitor/wording/report_formats.h"

#include "config/base/json.h"
#include "monitor/wording/report_fields.h"

typedef struct {
    Json json;
    Span nest; /* the object that the last member was put in; empty if none */
} Writer;

static const char *json_name(const ReportField *field)
{
    return field->json ? field->json : field_pipe_name(field);
}

/* Opens and closes objects as the part of the name before its dot changes. Returns the rest. */
static const char *enter(Writer *writer, const char *name)
{
    Span rest = span_of(name);
    const Span nest = span_has(rest, '.') ? span_cut(&rest, ".") : span_of("");
    if (span_same(nest, writer->nest))
        return rest.data;
    if (writer->nest.size > 0)
        json_end(&writer->json, '}');
    if (nest.size > 0) {
        char buffer[32];
        Text own = TEXT_ON(buffer);
        text_add_span(&own, nest);
        json_begin(&writer->json, own.data, '{');
    }
    writer->nest = nest;
    return rest.data;
}

static void write_field(Writer *writer, const ReportField *field, const char *item)
{
    const bool is_there = field_is_there(field, item);
    if (!is_there && !field->is_null)
        return;
    const char *name = enter(writer, json_name(field));
    Json *json = &writer->json;
    if (field->type == FIELD_LINES) {
        json_begin(json, name, '[');
        EACH_LINE (line, field_text(field, item))
            json_add_span(json, NULL, line);
        json_end(json, ']');
    } else if (field->type == FIELD_TEXT) {
        json_add_string(json, name, field_text(field, item));
    } else if (!is_there || field->type < FIELD_TIME) {
        json_add_literal(json, name, is_there ? field_phrase(field, item).text : "");
    } else {
        json_add_string(json, name, field_phrase(field, item).text);
    }
}

/* The resources are a list, since the admin names them; other items are members. */
static void write_items(Writer *writer, const ReportField *array, ReportGroup group,
                        ReportPart part)
{
    const bool is_list = array->type == FIELD_RESOURCES;
    json_begin(&writer->json, enter(writer, json_name(array)), is_list ? '[' : '{');
    EACH_ITEM (item, group) {
        json_begin(&writer->json, is_list ? NULL : item_name(item), '{');
        if (is_list)
            json_add_string(&writer->json, "name", item_name(item));
        EACH_FIELD (field, group)
            if (field_is_in(field, part))
                write_field(writer, field, item);
        enter(writer, "");
        json_end(&writer->json, '}');
    }
    json_end(&writer->json, is_list ? ']' : '}');
}

void report_write_json(const Report *report, ReportPart part, Text *text)
{
    Writer writer = {.json = {.text = text}, .nest = span_of("")};
    const ReportGroup top = report_top(report);
    json_begin(&writer.json, NULL, '{');
    EACH_FIELD (field, top) {
        if (field_is_in(field, part) && field_is_array(field))
            write_items(&writer, field, report_group(report, field), part);
        else if (field_is_in(field, part) && *json_name(field))
            write_field(&writer, field, top.first);
    }
    enter(&writer, "");
    json_end(&writer.json, '}');
}
