/* A report's storage. */
#include "monitor/wording/report_fields.h"

#include <string.h>

const char *const health_names[HEALTH_COUNT] = {"OK", "UNKNOWN", "WARNING", "CRITICAL"};
const uint8_t health_codes[HEALTH_COUNT] = {0, 3, 1, 2};

static void clear_texts(ReportGroup group, char *item)
{
    const char *none = "";
    EACH_FIELD (field, group)
        if (field->type == FIELD_TEXT || field->type == FIELD_LINES)
            memcpy(item + field->offset, &none, sizeof(const char *));
}

void report_clear(Report *report)
{
    memset(report, 0, offsetof(Report, text));
    clear_texts(report_top(report), (char *)report);
    report->health = HEALTH_UNKNOWN;
    for (Source source = 0; source < SOURCE_COUNT; source++)
        report->sources[source].name = source_table[source].name;
    for (FrontEnd front_end = 0; front_end < FRONT_END_COUNT; front_end++)
        report->front_ends[front_end].name = enforcer_names[front_end];
}

const ResourceReport *report_find(const Report *report, Span name)
{
    for (size_t i = report->resource_count; i-- > 0;)
        if (span_is(name, report->resources[i].name))
            return &report->resources[i];
    return NULL;
}

ResourceReport *report_resource(Report *report, Span name)
{
    const ResourceReport *found = report_find(report, name);
    if (found)
        return &report->resources[found - report->resources];
    if (report->resource_count == RESOURCES_MOST)
        return NULL;
    ResourceReport *added = &report->resources[report->resource_count++];
    added->name = report_keep(report, name);
    clear_texts(report_group(report, &(ReportField){.type = FIELD_RESOURCES}), (char *)added);
    return added;
}

const char *report_keep(Report *report, Span text)
{
    char *copy = report->text + report->text_size;
    report->cut |= text.size >= REPORT_TEXT_SIZE - report->text_size;
    if (text.size == 0 || text.size >= REPORT_TEXT_SIZE - report->text_size)
        return "";
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    report->text_size += text.size + 1;
    return copy;
}

void report_add_line(Report *report, const char **lines, Span line)
{
    const Span before = span_of(*lines);
    /* Lines grow in place while they are the last text that was kept, and move otherwise. */
    const bool is_last =
        before.size > 0 && before.data + before.size + 1 == report->text + report->text_size;
    if ((is_last ? 0 : before.size) + line.size + 2 >= REPORT_TEXT_SIZE - report->text_size) {
        report->cut = true;
        return;
    }
    if (!is_last) {
        *lines = memcpy(report->text + report->text_size, before.data, before.size);
        report->text_size += before.size + 1;
    }
    char *end = report->text + report->text_size - 1;
    for (size_t i = 0; i < line.size; i++)
        *end++ = (char)(is_control(line.data[i]) ? ' ' : line.data[i]);
    memcpy(end, "\n", sizeof "\n");
    report->text_size += line.size + 1;
}

void report_say(Report *report, const char **lines, const char *format, ...)
{
    char buffer[SENTENCE_SIZE];
    Text sentence = TEXT_ON(buffer);
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&sentence, format, arguments);
    va_end(arguments);
    text_mark_cut(&sentence, "...");
    report_add_line(report, lines, span_of(sentence.data));
}
