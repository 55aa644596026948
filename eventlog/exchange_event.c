/* Reads the text of events 15004 to 15007. */
#include "eventlog/exchange_event.h"

#include "config/base/path.h"
#include "monitor/wording/warnings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef enum { IN_HEADER, IN_PRESSED, IN_DISABLED, IN_NORMAL, IN_XML } Section;

typedef struct {
    ExchangeReport *report;
    Section section;
    bool has_id_line, has_headline;
    Text disabled, notes, *why;
} Reader;

static const char *const headings[IN_XML] = {
    [IN_PRESSED] = "The following resources are under pressure:",
    [IN_DISABLED] = "The following components are disabled due to back pressure:",
    [IN_NORMAL] = "The following resources are in normal state:"};

/* The position of `word`, in any letter case, or the span's size. */
static size_t find(Span span, const char *word)
{
    size_t at = 0;
    while (at < span.size && !span_starts(span_skip(span, at), word))
        at++;
    return at;
}

static bool holds(Span span, const char *word)
{
    return find(span, word) < span.size;
}

static Span after(Span span, const char *word)
{
    return span_skip(span, min_u64(find(span, word) + strlen(word), span.size));
}

Level exchange_event_level(Span word)
{
    const int level = span_index(word, level_names, LEVEL_COUNT);
    return span_is(word, "Low") ? LEVEL_NORMAL : (Level)(level < 0 ? LEVEL_UNSTATED : level);
}

static const Rule *rule_labelled(Span label, Span path)
{
    static const char *const others[][2] = {{"Queue database and disk space", "DatabaseDisk"},
                                            {"System memory", "PhysicalMemory"},
                                            {"QueueLength", "SubmissionQueue"}};
    const RuleSet *set = rule_set_find(span_of("Exchange2016"));
    /* The log's folder and the temporary one share a label, so only the path tells them apart. */
    if (span_is(label, "Used disk space") || span_is(label, "UsedDiskSpace")) {
        const Span folder = path_trim(path);
        const bool temporary =
            span_ends(folder, span_of("\\data")) || span_ends(folder, span_of("Temp"));
        label = span_of(temporary ? "TempDisk" : "LogDisk");
    }
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (span_is(label, others[i][0]))
            label = span_of(others[i][1]);
    for (const Rule *rule = set->rules; rule < set->rules + set->rule_count; rule++)
        if (span_is(label, rule->name) || (rule->label && span_is(label, rule->label)) ||
            (rule->meter && span_is(label, rule->meter)))
            return rule;
    return NULL;
}

/* Control characters would reach the admin's console. */
static void add_printable(Text *text, Span span)
{
    while (span.size > 0) {
        const Span from = span;
        const uint32_t character = span_take_character(&span);
        if (character == REPLACEMENT_CHARACTER)
            text_add(text, "\xef\xbf\xbd");
        else if (is_control(from.data[0]))
            text_add(text, " ");
        else
            text_add_span(text, (Span){from.data, from.size - span.size});
    }
}

ExchangeResource *exchange_event_add(ExchangeReport *report, Span label, Span path, Text *why)
{
    if (report->count == EXCHANGE_RESOURCES_MOST) {
        text_format(why, "there are more than %d resources", EXCHANGE_RESOURCES_MOST);
        return NULL;
    }
    ExchangeResource *it = &report->resources[report->count++];
    Text label_text = TEXT_ON(it->label), path_text = TEXT_ON(it->path);
    add_printable(&label_text, label);
    add_printable(&path_text, path);
    it->rule = rule_labelled(label, path);
    it->level = (Level)LEVEL_UNSTATED;
    if (!label_text.cut && !path_text.cut)
        return it;
    text_add(why, "a resource's name or path is too long");
    return NULL;
}

/* Reads `97% [Medium] [Normal=95% Medium=97% High=99%]` or `88% [limit is 94% ...]`. The marks are
   known by position and the level by the mark of its name, which holds in every language. */
static bool read_figures(Span rest, ExchangeResource *it)
{
    it->has_value = span_take_number(&rest, &it->value);
    rest = span_trim(rest);
    it->in_percent = span_take(&rest, "%");
    rest = span_trim(rest);
    if (!it->has_value || !span_take(&rest, "[") || !span_has(rest, ']'))
        return false;
    Span word = span_trim(span_cut(&rest, "]"));
    rest = span_trim(rest);
    if (!span_take(&rest, "[")) {
        while (word.size > 0 && !is_digit(word.data[0]))
            word = span_skip(word, 1);
        return it->has_mark[MARK_HIGH] = span_take_number(&word, &it->marks[MARK_HIGH]);
    }
    it->level = exchange_event_level(word);
    for (Mark mark = 0; mark < MARK_TRIO; mark++) {
        if (span_same(span_trim(span_cut(&rest, "=")), word))
            it->level = (Level)mark;
        rest = span_trim(rest);
        if (!span_take_number(&rest, &it->marks[mark]))
            return false;
        it->has_mark[mark] = true;
        rest = span_trim(rest);
        span_take(&rest, "%");
    }
    return span_is(rest, "]");
}

static bool has_figures(Span line)
{
    const Span rest = span_trim(after(line, " = "));
    return rest.size > 0 && is_digit(rest.data[0]) && span_has(rest, '[');
}

static bool read_resource(Reader *reader, Span line)
{
    const bool figures = has_figures(line);
    const Span name = span_trim((Span){line.data, figures ? find(line, " = ") : line.size});
    Span path = name;
    const Span label = span_trim(span_cut(&path, "(["));
    if (span_is(label, "Overall Resources"))
        return true;
    path.size -= path.size > 0;
    if (span_take(&path, "\""))
        path = span_cut(&path, "\"");
    ExchangeResource *it = exchange_event_add(reader->report, label, path, reader->why);
    if (!it)
        return false;
    if (figures && !read_figures(span_trim(after(line, " = ")), it)) {
        text_add(reader->why, "the figures are cut short or joined to another line");
        return false;
    }
    if (it->level != (Level)LEVEL_UNSTATED)
        it->pressed = it->level != LEVEL_NORMAL;
    else if (reader->section == IN_HEADER)
        it->pressed = it->has_mark[MARK_HIGH] && it->value >= it->marks[MARK_HIGH];
    else
        it->pressed = reader->section == IN_PRESSED;
    return true;
}

static bool once(Reader *reader, bool *seen)
{
    if (*seen)
        text_add(reader->why, "a second event starts here; save one event in a file");
    const bool first = !*seen;
    *seen = true;
    return first;
}

static unsigned headline_id(Span line)
{
    if (holds(line, "resource pressure increased from "))
        return 15004;
    if (holds(line, "resource pressure decreased from "))
        return 15005;
    if (!holds(line, "rejecting message submissions") && !holds(line, "Mail is to be refused"))
        return 0;
    return holds(line, "disk space") ? 15006 : holds(line, "memory") ? 15007 : 0;
}

/* The header's labels are translated, so any "label: 15004" is the ID. */
static bool read_id(Span line, uint64_t *id)
{
    const Span label = span_trim(span_cut(&line, ":"));
    return span_to_number(span_trim(line), id) &&
           (span_is(label, "Event ID") || (*id >= 15004 && *id <= 15007));
}

static bool is_our_remark(Span line)
{
    return holds(line, " is Medium") || holds(line, " is High") || holds(line, " is unreadable") ||
           span_starts(line, "Nothing is enforcing");
}

static bool read_line(Reader *reader, Span line)
{
    ExchangeReport *report = reader->report;
    uint64_t id;
    if (reader->section == IN_XML || span_starts(line, "<Event") || span_is(line, "Event Xml:")) {
        reader->section = holds(line, "</Event>") ? IN_HEADER : IN_XML;
        return true;
    }
    if (read_id(line, &id)) {
        report->id = (unsigned)id;
        if (id >= 15004 && id <= 15007)
            return once(reader, &reader->has_id_line);
        text_format(reader->why, "this is event %" PRIu64 ", not one of 15004 to 15007", id);
        return false;
    }
    if ((id = headline_id(line)) != 0) {
        if (!once(reader, &reader->has_headline))
            return false;
        report->id = (unsigned)id;
        Span rest = after(line, "creased from ");
        report->before = exchange_event_level(span_cut(&rest, " "));
        rest = after(rest, "to ");
        report->level = exchange_event_level(span_cut(&rest, ". "));
    }
    for (Section section = IN_PRESSED; section < IN_XML; section++)
        if (holds(line, headings[section])) {
            reader->section = section;
            report->lists_components |= section != IN_PRESSED;
            if (after(line, headings[section]).size == 0)
                return true;
            text_add(reader->why, "the lines have been joined; copy the event from Event Viewer");
            return false;
        }
    if (has_figures(line))
        return read_resource(reader, line);
    if (reader->section == IN_HEADER)
        return true;
    const bool remark =
        is_our_remark(line) ||
        (reader->section != IN_DISABLED && report->count > 0 && report->resources[0].has_value);
    if (!remark && reader->section != IN_DISABLED)
        return read_resource(reader, line);
    Text *list = remark ? &reader->notes : &reader->disabled;
    add_printable(list, line);
    text_add(list, "\n");
    if (list->cut)
        text_add(reader->why, "the report is longer than an event's");
    return !list->cut;
}

static bool read_text(Span rest, ExchangeReport *report, Text *why)
{
    char buffer[256];
    Text cause = TEXT_ON(buffer);
    Reader reader = {.report = report,
                     .disabled = TEXT_ON(report->disabled),
                     .notes = TEXT_ON(report->notes),
                     .why = &cause};
    for (unsigned number = 1; rest.size > 0; number++) {
        const Span whole = rest, line = span_cut(&rest, "\r\n");
        if (span_starts(span_skip(whole, line.size), "\r\n"))
            rest = span_skip(rest, 1);
        if (span_trim(line).size > 0 && !read_line(&reader, span_trim(line))) {
            text_format(why, "line %u: %s", number, cause.data);
            return false;
        }
    }
    if (report->id != 0 || report->count > 0)
        return true;
    text_add(why, "it holds no event 15004 to 15007, and no output of Get-ExchangeDiagnosticInfo");
    return false;
}

/* Text that has been through mail or a web page has no-break spaces. */
static void add_with_plain_spaces(Text *text, Span rest)
{
    while (rest.size > 0) {
        const Span before = {rest.data, find(rest, "\xc2\xa0")};
        text_add_span(text, before);
        rest = span_skip(rest, before.size);
        if (span_take(&rest, "\xc2\xa0"))
            text_add(text, " ");
    }
}

bool exchange_event_read(Span input, ExchangeReport *report, Text *why)
{
    memset(report, 0, sizeof *report);
    report->before = report->level = (Level)LEVEL_UNSTATED;
    if (holds(input, "<Diagnostics"))
        return exchange_diagnostic_read(span_skip(input, find(input, "<Diagnostics")), report, why);
    const size_t room = 2 * input.size + 128;
    char *buffer = malloc(room);
    if (!buffer) {
        text_add(why, "there is not enough memory");
        return false;
    }
    Text lines = text_on(buffer, room);
    const bool is_xml = span_starts(span_trim(input), "<");
    if (!is_xml)
        add_with_plain_spaces(&lines, input);
    const bool read = (!is_xml || exchange_event_unwrap(span_trim(input), &lines, why)) &&
                      (holds(input, "CurrentResourceUse") ? exchange_meters_read : read_text)(
                          (Span){lines.data, lines.size}, report, why);
    free(buffer);
    return read;
}
