#include "monitor/wording/report_formats.h"

#include "config/base/fields.h"
#include "monitor/wording/report_fields.h"

static void write_field(const ReportField *field, const char *scope, const char *item, Text *fields)
{
    const char *name = field_pipe_name(field);
    if (!field_is_there(field, item)) {
        if (field->is_blank)
            fields_add(fields, scope, name, "");
    } else if (field->type == FIELD_LINES) {
        EACH_LINE (line, field_text(field, item))
            fields_add_span(fields, scope, name, line);
    } else if (field->type == FIELD_TEXT) {
        fields_add(fields, scope, name, field_text(field, item));
    } else {
        fields_add(fields, scope, name, field_phrase(field, item).text);
    }
}

static void write_items(const ReportField *array, ReportGroup group, ReportPart part, Text *fields)
{
    EACH_ITEM (item, group) {
        if (array->type == FIELD_RESOURCES)
            fields_add(fields, NULL, array->pipe, item_name(item));
        EACH_FIELD (field, group)
            if (field_is_in(field, part))
                write_field(field, item_name(item), item, fields);
    }
}

void report_write_pipe(const Report *report, ReportPart part, Text *fields)
{
    const ReportGroup top = report_top(report);
    EACH_FIELD (field, top) {
        if (field_is_in(field, part) && field_is_array(field))
            write_items(field, report_group(report, field), part, fields);
        else if (field_is_in(field, part))
            write_field(field, NULL, top.first, fields);
    }
}

static const ReportField *find_field(ReportGroup group, Span name)
{
    EACH_FIELD (field, group)
        if (field->type != FIELD_FLAG && span_is(name, field_pipe_name(field)))
            return field;
    return NULL;
}

/* A disk may have the name of a source or a front end, but none of their fields. */
static void read_item_field(Report *report, Span name, Span value)
{
    const Span scope = span_cut(&name, ".");
    const ReportGroup top = report_top(report);
    EACH_FIELD (array, top) {
        const ReportGroup group = report_group(report, array);
        const ReportField *field = find_field(group, name);
        EACH_ITEM (item, group)
            if (field && span_is(scope, item_name(item)))
                field_set(report, field, (char *)report + (item - top.first), value);
    }
}

void report_read_field(Report *report, Span field)
{
    const Span name = span_cut(&field, "=");
    const ReportField *own = find_field(report_top(report), name);
    if (!own)
        read_item_field(report, name, field);
    else if (own->type == FIELD_RESOURCES)
        report_resource(report, field);
    else if (!field_is_array(own))
        field_set(report, own, (char *)report, field);
}
