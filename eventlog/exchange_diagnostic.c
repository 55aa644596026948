/* Reads the output of Get-ExchangeDiagnosticInfo, as XML or as a list, and an event's own XML. */
#include "config/xml.h"
#include "eventlog/exchange_event.h"

typedef struct {
    XML_Parser parser;
    Text *why; /* empty until something fails */
    size_t depth;
    bool ended;
    Text content; /* of the element that is open */
    ExchangeReport *report;
    ExchangeResource *meter;
    Text observer, paused, denial;
    size_t string_start; /* in `content`, of the event's string that is open */
    Level before;
} Reader;

static void on_text(void *context, const char *data, int size)
{
    text_add_span(&((Reader *)context)->content, (Span){data, (size_t)size});
}

static Span attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (span_is(span_of(attributes[0]), name))
            return span_of(attributes[1]);
    return span_of("");
}

/* `name` is as PrivateBytes or UsedDiskSpace[D:\Queue]. */
static ExchangeResource *add_meter(ExchangeReport *report, Span name, Text *why)
{
    const Span label = span_cut(&name, "[");
    name.size -= span_ends(name, span_of("]"));
    return exchange_event_add(report, label, name, why);
}

static void on_start(void *context, const char *element, const char **attributes)
{
    Reader *reader = context;
    const Span name = span_of(element);
    reader->depth++;
    text_truncate(&reader->content, 0);
    if (span_is(name, "ResourceMeter") && reader->why->size == 0) {
        reader->meter = add_meter(reader->report, attribute(attributes, "Resource"), reader->why);
    } else if (span_is(name, "ResourceLevelObserver")) {
        text_truncate(&reader->observer, 0);
        text_add_excerpt(&reader->observer, attribute(attributes, "Name"));
    } else if (span_is(attribute(attributes, "ResourceThrottlingEnabled"), "false")) {
        reader->report->is_switched_off = true;
    }
}

static void read_transitions(Span rest, ExchangeResource *it)
{
    static const char *const names[MARK_COUNT] = {"MediumToLow", "LowToMedium", "MediumToHigh",
                                                  "HighToMedium"};
    while (rest.size > 0) {
        Span pair = span_cut(&rest, " \t\r\n[]");
        const int mark = span_index(span_cut(&pair, "="), names, MARK_COUNT);
        if (mark >= 0)
            it->has_mark[mark] = span_to_number(pair, &it->marks[mark]);
    }
}

static void read_property(ExchangeResource *it, Span name, Span content)
{
    if (span_is(name, "CurrentResourceUse")) {
        it->level = exchange_event_level(content);
        it->pressed = it->level != LEVEL_NORMAL;
    } else if (span_is(name, "Pressure")) {
        it->has_value = span_take_number(&content, &it->value);
        it->in_percent = it->rule && it->rule->measure != MEASURE_COUNT;
    } else if (span_is(name, "PressureTransitions")) {
        read_transitions(content, it);
    }
}

static void require_level(const ExchangeResource *it, Text *why)
{
    if (it->level == (Level)LEVEL_UNSTATED && why->size == 0)
        text_format(why, "the meter %s has no level that we know", it->label);
}

static void on_end(void *context, const char *element)
{
    Reader *reader = context;
    ExchangeResource *it = reader->meter;
    const Span name = span_of(element);
    Span content = span_trim(span_of(reader->content.data));
    if (span_is(name, "AggregateUse")) {
        reader->report->level = exchange_event_level(content);
    } else if (span_is(name, "Paused") && span_is(content, "true")) {
        text_format(&reader->paused, "%s\n", reader->observer.data);
    } else if (span_is(name, "error") || span_is(name, "message")) {
        text_add(&reader->denial, reader->denial.size > 0 ? "; " : "");
        text_add_excerpt(&reader->denial, content);
    } else if (it && span_is(name, "ResourceMeter")) {
        require_level(it, reader->why);
        reader->meter = NULL;
    } else if (it) {
        read_property(it, name, content);
    }
    /* A console's transcript goes on after the XML. */
    if (--reader->depth == 0) {
        reader->ended = true;
        XML_StopParser(reader->parser, XML_FALSE);
    }
}

static bool parse(Reader *reader, Span xml, XML_StartElementHandler start,
                  XML_EndElementHandler end, XML_CharacterDataHandler text)
{
    reader->parser = XML_ParserCreate("UTF-8");
    if (!reader->parser) {
        text_add(reader->why, "there is not enough memory");
        return false;
    }
    XML_SetUserData(reader->parser, reader);
    XML_SetElementHandler(reader->parser, start, end);
    XML_SetCharacterDataHandler(reader->parser, text);
    if (XML_Parse(reader->parser, xml.data, (int)xml.size, XML_TRUE) != XML_STATUS_OK &&
        !reader->ended && reader->why->size == 0)
        text_format(reader->why, "line %lu of the XML: %s",
                    (unsigned long)XML_GetCurrentLineNumber64(reader->parser),
                    XML_ErrorString(XML_GetErrorCode(reader->parser)));
    XML_ParserFree(reader->parser);
    return reader->why->size == 0;
}

bool exchange_diagnostic_read(Span xml, ExchangeReport *report, Text *why)
{
    char content[1024], observer[EXCHANGE_LABEL_SIZE], denial[512];
    Reader reader = {.why = why,
                     .report = report,
                     .content = TEXT_ON(content),
                     .observer = TEXT_ON(observer),
                     .paused = TEXT_ON(report->disabled),
                     .denial = TEXT_ON(denial)};
    report->is_diagnostic = true;
    if (!parse(&reader, xml, on_start, on_end, on_text))
        return false;
    if (report->count == 0)
        text_format(why,
                    "the diagnostics hold no resource meters (%s). Ask for -Process EdgeTransport "
                    "-Component ResourceThrottling, as a member of Organization Management",
                    reader.denial.size > 0 ? denial : "they give no reason");
    return report->count > 0;
}

/* Takes a line, and joins to it those that follow with at least `indent` spaces, which is how
   PowerShell wraps a long value. */
static void take_wrapped(Span *rest, size_t indent, Text *value)
{
    for (bool is_first = true; is_first || rest->size > 0; is_first = false) {
        Span after = *rest;
        Span line = span_cut(&after, "\n");
        if (!is_first && (line.size <= indent || span_trim((Span){line.data, indent}).size > 0))
            return;
        *rest = after;
        line = span_skip(line, is_first ? 0 : indent);
        line.size -= span_ends(line, span_of("\r"));
        text_add_span(value, line);
    }
}

bool exchange_meters_read(Span list, ExchangeReport *report, Text *why)
{
    ExchangeResource *meter = NULL;
    report->is_diagnostic = true;
    while (list.size > 0 && why->size == 0) {
        Span rest = list;
        const Span name = span_cut(&rest, ":\n");
        if (name.size == list.size || list.data[name.size] != ':') {
            list = rest;
            continue;
        }
        char buffer[PATH_SIZE];
        Text value = TEXT_ON(buffer);
        list = rest;
        take_wrapped(&list, name.size + 2, &value);
        if (span_is(span_trim(name), "Resource"))
            meter = add_meter(report, span_trim(span_of(buffer)), why);
        else if (meter)
            read_property(meter, span_trim(name), span_trim(span_of(buffer)));
    }
    for (size_t i = 0; i < report->count; i++)
        require_level(&report->resources[i], why);
    if (report->count == 0 && why->size == 0)
        text_add(why, "it has meters, but not as a list; add | Format-List to the command");
    return why->size == 0;
}

static void on_event_start(void *context, const char *element, const char **attributes)
{
    Reader *reader = context;
    (void)attributes;
    if (span_is(span_of(element), "EventID"))
        text_add(&reader->content, "Event ID: ");
    reader->depth = span_is(span_of(element), "EventID") || span_is(span_of(element), "Data");
    reader->string_start = reader->content.size;
}

static void on_event_text(void *context, const char *data, int size)
{
    if (((Reader *)context)->depth > 0)
        on_text(context, data, size);
}

/* The strings of 15004 and 15005 start with the old level and the new. */
static void on_event_end(void *context, const char *element)
{
    Reader *reader = context;
    (void)element;
    if (reader->depth == 0)
        return;
    reader->depth = 0;
    const Level level = exchange_event_level(span_of(reader->content.data + reader->string_start));
    const bool is_level = level != (Level)LEVEL_UNSTATED;
    text_add(&reader->content, "\n");
    if (is_level && reader->before != (Level)LEVEL_UNSTATED)
        text_format(&reader->content, "resource pressure %screased from %s to %s.\n",
                    level > reader->before ? "in" : "de", level_names[reader->before],
                    level_names[level]);
    reader->before = level;
}

bool exchange_event_unwrap(Span xml, Text *lines, Text *why)
{
    Reader reader = {.why = why, .content = *lines, .before = (Level)LEVEL_UNSTATED};
    const bool parsed = parse(&reader, xml, on_event_start, on_event_end, on_event_text);
    *lines = reader.content;
    if (parsed && lines->cut)
        text_add(why, "the XML is not an event's");
    return why->size == 0;
}
