#include "monitor/wording/report_fields.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

#define IN_STATUS .parts = REPORT_STATUS
#define IN_EXPLANATION .parts = REPORT_EXPLANATION
#define IN_BOTH .parts = REPORT_WHOLE
#define WHEN(flag) .when = offsetof(ITEM, flag)
#define ROW(kind, name, ...)                                                                       \
    {.type = FIELD_##kind, .member = #name, .offset = offsetof(ITEM, name), __VA_ARGS__},

static const ReportField top_fields[] = {
#define ITEM Report
#define TOP ROW
#include "monitor/wording/report.def"
#undef ITEM
};
static const ReportField source_fields[] = {
#define ITEM SourceReport
#define SOURCE ROW
#include "monitor/wording/report.def"
#undef ITEM
};
static const ReportField front_end_fields[] = {
#define ITEM FrontEndReport
#define FRONT_END ROW
#include "monitor/wording/report.def"
#undef ITEM
};
static const ReportField resource_fields[] = {
#define ITEM ResourceReport
#define RESOURCE ROW
#include "monitor/wording/report.def"
#undef ITEM
};

static_assert(sizeof(Level) == sizeof(unsigned), "an enum is copied as an unsigned");

static const char *const truth_names[] = {"false", "true"};
static const struct {
    const char *const *names;
    size_t count;
} words[FIELD_SOURCES] = {
    [FIELD_BOOL] = {truth_names, COUNT_OF(truth_names)},
    [FIELD_LEVEL] = {level_names, LEVEL_COUNT},
    [FIELD_HEALTH] = {health_names, HEALTH_COUNT},
    [FIELD_VERDICT] = {verdict_names, VERDICT_COUNT},
    [FIELD_MEASURE] = {measure_names, COUNT_OF(measure_names)},
    [FIELD_FLOW] = {flow_names, FLOW_COUNT},
    [FIELD_GUARD] = {guard_names, GUARD_COUNT},
    [FIELD_CONNECTION] = {connection_names, CONNECTION_COUNT},
    [FIELD_EXCHANGE_STATE] = {exchange_state_names, EXCHANGE_STATE_COUNT},
};

ReportGroup report_top(const Report *report)
{
    return (ReportGroup){top_fields, COUNT_OF(top_fields), NULL, (const char *)report,
                         1,          sizeof *report};
}

ReportGroup report_group(const Report *report, const ReportField *field)
{
    const char *first = (const char *)report + field->offset;
    switch (field->type) {
    case FIELD_SOURCES:
        return (ReportGroup){source_fields, COUNT_OF(source_fields), "source", first,
                             SOURCE_COUNT,  sizeof(SourceReport)};
    case FIELD_FRONT_ENDS:
        return (ReportGroup){front_end_fields, COUNT_OF(front_end_fields), "front_end", first,
                             FRONT_END_COUNT,  sizeof(FrontEndReport)};
    case FIELD_RESOURCES:
        return (ReportGroup){resource_fields, COUNT_OF(resource_fields), "resource",
                             first,           report->resource_count,    sizeof(ResourceReport)};
    default:
        return (ReportGroup){.fields = top_fields, .first = first};
    }
}

const char *item_name(const char *item)
{
    const char *name;
    memcpy(&name, item, sizeof name);
    return name;
}

const char *field_pipe_name(const ReportField *field)
{
    return field->pipe ? field->pipe : field->member;
}

bool field_is_in(const ReportField *field, ReportPart part)
{
    return field->type != FIELD_FLAG && (field->parts ? field->parts : REPORT_STATUS) & part;
}

bool field_is_array(const ReportField *field)
{
    return field->type >= FIELD_SOURCES;
}

bool field_is_there(const ReportField *field, const char *item)
{
    return (!field->when || item[field->when]) &&
           (field->type != FIELD_TEXT || *field_text(field, item));
}

uint64_t field_number(const ReportField *field, const char *item)
{
    unsigned word;
    uint64_t number;
    if (field->type == FIELD_BOOL)
        return item[field->offset] != 0;
    if (words[field->type].names) {
        memcpy(&word, item + field->offset, sizeof word);
        return word;
    }
    memcpy(&number, item + field->offset, sizeof number);
    return number;
}

const char *field_text(const ReportField *field, const char *item)
{
    return item_name(item + field->offset);
}

Phrase field_phrase(const ReportField *field, const char *item)
{
    const uint64_t number = field_number(field, item);
    if (field->type == FIELD_TIME)
        return time_phrase(number / SECOND * SECOND);
    Phrase phrase;
    Text text = TEXT_ON(phrase.text);
    if (words[field->type].names)
        text_add(&text, words[field->type].names[number]);
    else
        text_format(&text, "%" PRIu64, number);
    return phrase;
}

static bool set_value(Report *report, const ReportField *field, char *member, Span value)
{
    uint64_t number;
    if (field->type == FIELD_TEXT || field->type == FIELD_LINES) {
        const char *text = item_name(member);
        if (field->type == FIELD_TEXT)
            text = report_keep(report, value);
        else
            report_add_line(report, &text, value);
        return memcpy(member, &text, sizeof text);
    }
    if (words[field->type].names) {
        const int word = span_index(value, words[field->type].names, words[field->type].count);
        if (word >= 0 && field->type == FIELD_BOOL)
            *member = (char)word;
        else if (word >= 0)
            memcpy(member, &word, sizeof word);
        return word >= 0;
    }
    return (field->type == FIELD_TIME ? span_to_time : span_to_number)(value, &number) &&
           memcpy(member, &number, sizeof number);
}

void field_set(Report *report, const ReportField *field, char *item, Span value)
{
    if (set_value(report, field, item + field->offset, value) && field->when &&
        field->when != field->offset)
        item[field->when] = true;
}
