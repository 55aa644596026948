#include "config/xml.h"

#include "config/code_page.h"
#include "config/families.h"
#include "config/messages.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    XML_Parser parser;
    Config *config;
    AppSettings *settings;
    uint8_t file;
    XmlRoot root;
    unsigned depth;
    bool in_app_settings;
} Reader;

static Origin here(const Reader *reader)
{
    return (Origin){reader->file, (uint32_t)XML_GetCurrentLineNumber64(reader->parser)};
}

int xml_attribute_index(const char **attributes, const char *name)
{
    for (int index = 0; *attributes; attributes += 2, index++)
        if (span_is(span_of(attributes[0]), name))
            return index;
    return -1;
}

const char *xml_attribute(const char **attributes, const char *name)
{
    const int index = xml_attribute_index(attributes, name);
    return index < 0 ? NULL : attributes[2 * index + 1];
}

static void forget(Entry *entry)
{
    free(entry->value);
    *entry = (Entry){0};
}

static void store(Reader *reader, Entry *entry, const char *value)
{
    const Span trimmed = span_trim(span_of(value));
    forget(entry);
    entry->value = malloc(trimmed.size + 1);
    if (!entry->value) {
        reader->settings->out_of_memory = true;
        return;
    }
    memcpy(entry->value, trimmed.data, trimmed.size);
    entry->value[trimmed.size] = '\0';
    entry->origin = here(reader);
}

static void forget_keys(AppSettings *settings)
{
    for (Key key = KEY_FIRST; key < KEY_SLOTS; key++)
        forget(&settings->entries[key]);
}

void app_settings_free(AppSettings *settings)
{
    forget_keys(settings);
    forget(&settings->config_source);
    forget(&settings->file);
}

static void warn_of_stranger(Reader *reader, Span name)
{
    char buffer[128];
    Text shown = TEXT_ON(buffer);
    text_add_excerpt(&shown, name);
    const Key near = key_resembling(name);
    if (key_looks_like_clean(name))
        config_clean_doubt(reader->config, here(reader),
                           "%s is no key; a cleaning rule has Keep, KeepAtLeast, Compress, MoveTo, "
                           "Path and Pattern",
                           shown.data);
    else if (near != NO_KEY)
        config_warning(reader->config, here(reader), "unknown key %s is ignored; did you mean %s?",
                       shown.data, key_table[near].name);
    else if (span_starts(name, "Disk."))
        config_warning(
            reader->config, here(reader),
            "unknown key %s is ignored; Disk.NAME. takes Path, Refuses, High, Medium and Normal",
            shown.data);
}

static void on_add(Reader *reader, Span name, const char *value)
{
    Key key = config_find_key(reader->config, name);
    if (key == NO_KEY && key_is_of_family(name))
        key = config_add_instance(reader->config, name, here(reader),
                                  &reader->settings->out_of_memory);
    else if (key == NO_KEY)
        warn_of_stranger(reader, name);
    if (key == NO_KEY)
        return;
    Entry *entry = &reader->settings->entries[key];
    if (!value) {
        config_error(reader->config, here(reader), "%s has no value attribute",
                     reader->config->name[key]);
        return;
    }
    if (entry->value && entry->origin.file == reader->file)
        config_warning(reader->config, here(reader),
                       "%s is also set on line %" PRIu32 "; the last one wins",
                       reader->config->name[key], entry->origin.line);
    store(reader, entry, value);
}

static void on_app_settings(Reader *reader, const char **attributes)
{
    const char *source = xml_attribute(attributes, "configSource");
    const char *file = xml_attribute(attributes, "file");
    reader->in_app_settings = true;
    if (source && *source)
        store(reader, &reader->settings->config_source, source);
    if (file && *file)
        store(reader, &reader->settings->file, file);
}

static void refuse(Reader *reader, const char *why)
{
    config_error(reader->config, here(reader), "%s", why);
    XML_StopParser(reader->parser, XML_FALSE);
}

static unsigned app_settings_depth(const Reader *reader)
{
    return reader->root == ROOT_CONFIGURATION ? 2 : 1;
}

/* True if an element that sets nothing has a Clean key in any attribute, as in <add kye="...">. */
static bool doubt_stray_clean_key(Reader *reader, const char **attributes)
{
    for (; *attributes; attributes += 2) {
        const Span name = span_trim(span_of(attributes[1]));
        if (!span_starts(name, "Clean."))
            continue;
        char buffer[128];
        Text shown = TEXT_ON(buffer);
        text_add_excerpt(&shown, name);
        config_clean_doubt(reader->config, here(reader),
                           "%s is ignored: it must be the key of an <add> directly inside "
                           "<appSettings>",
                           shown.data);
        return true;
    }
    return false;
}

static void XMLCALL on_start(void *context, const char *tag, const char **attributes)
{
    Reader *reader = context;
    const Span element = span_of(tag);
    const char *key_attribute = xml_attribute(attributes, "key");
    const Span name = span_trim(span_of(key_attribute ? key_attribute : ""));
    const bool whole = reader->root == ROOT_CONFIGURATION;
    const unsigned depth = ++reader->depth;
    const bool counts = reader->in_app_settings && depth == app_settings_depth(reader) + 1;

    if (depth > XML_NESTING_MOST) {
        refuse(reader, "elements are nested more than 64 deep");
    } else if (depth == 1 && !span_is(element, whole ? "configuration" : "appSettings")) {
        refuse(reader, whole ? "the outermost element must be <configuration>"
                             : "the outermost element of an included file must be <appSettings>");
    } else if (depth == app_settings_depth(reader) && span_is(element, "appSettings")) {
        on_app_settings(reader, attributes);
    } else if (counts && span_is(element, "add") && key_attribute) {
        on_add(reader, name, xml_attribute(attributes, "value"));
    } else if (counts && span_is(element, "clear")) {
        forget_keys(reader->settings);
    } else if (counts && span_is(element, "remove")) {
        forget(&reader->settings->entries[config_find_key(reader->config, name)]);
    } else if (!doubt_stray_clean_key(reader, attributes) &&
               (key_find(name) != NO_KEY || key_is_of_family(name))) {
        char buffer[128];
        Text shown = TEXT_ON(buffer);
        text_add_excerpt(&shown,
                         key_find(name) != NO_KEY ? span_of(key_table[key_find(name)].name) : name);
        config_warning(reader->config, here(reader),
                       "%s is ignored: it must be an <add> directly inside <appSettings>",
                       shown.data);
    }
}

static void XMLCALL on_end(void *context, const char *tag)
{
    Reader *reader = context;
    (void)tag;
    if (reader->depth-- == app_settings_depth(reader))
        reader->in_app_settings = false;
}

static void XMLCALL on_doctype(void *context, const char *name, const char *system,
                               const char *public, int has_subset)
{
    (void)name, (void)system, (void)public, (void)has_subset;
    refuse(context, "a DOCTYPE is not allowed in a config");
}

/* Curly quotes as UTF-8, UTF-16 in either order, and the Western code pages write them. */
static bool is_curly_quote(Span at)
{
    static const char *const quotes[] = {
        "\xe2\x80\x9c", "\xe2\x80\x9d", "\xe2\x80\x98", "\xe2\x80\x99", "\xe2\x80\x9e", "\x1c\x20",
        "\x1d\x20",     "\x20\x1c",     "\x20\x1d",     "\x93",         "\x94"};
    for (size_t i = 0; i < COUNT_OF(quotes); i++)
        if (span_starts(at, quotes[i]))
            return true;
    return false;
}

/* Expat stops where the damage shows, which for an unclosed quote can be lines later. Looks back
   over the tag for a line that has a curly quote or an odd number of straight ones. */
static const char *find_bad_quote(Span bytes, size_t stop, Origin *where)
{
    size_t start = stop;
    while (start > 0 && bytes.data[--start] != '<')
        where->line -= bytes.data[start] == '\n' && where->line > 1 ? 1U : 0U;
    for (Span rest = span_skip(bytes, start); rest.data < bytes.data + stop; where->line++) {
        size_t quotes = 0;
        for (Span line = span_cut(&rest, "\n"); line.size > 0; line = span_skip(line, 1)) {
            /* The last byte of another character can look like a code page's quote. */
            if ((line.data == bytes.data || (unsigned char)line.data[-1] < 0x80) &&
                is_curly_quote(line))
                return "curly quotes, as pasted from a web page; retype them as straight quotes";
            quotes += *line.data == '"';
        }
        if (quotes % 2 != 0)
            return "a quote (\") is missing";
    }
    return NULL;
}

static const char *likely_cause(enum XML_Error error, Span at)
{
    if (error == XML_ERROR_UNKNOWN_ENCODING)
        return "save the file as UTF-8, and declare encoding=\"utf-8\"";
    if (error == XML_ERROR_MISPLACED_XML_PI)
        return "remove what stands before <?xml";
    if (error == XML_ERROR_TAG_MISMATCH || error == XML_ERROR_NO_ELEMENTS)
        return "an element is not closed, or is closed twice; <add> ends with />";
    if (error != XML_ERROR_INVALID_TOKEN || at.size == 0)
        return "check this line and the one before";
    if ((unsigned char)*at.data >= 0x80)
        return "a character is out of place or not in the declared encoding; save the file as "
               "UTF-8";
    return "look for a missing quote, a bare & or < (write &amp; or &lt;) or -- inside a comment";
}

static void report_syntax(Reader *reader, enum XML_Error error, Span bytes)
{
    const int64_t index = XML_GetCurrentByteIndex64(reader->parser);
    const size_t stop = index < 0 ? 0 : min_u64((uint64_t)index, bytes.size);
    const char *cause = NULL;
    Origin where = here(reader);
    if (error == XML_ERROR_INVALID_TOKEN)
        cause = find_bad_quote(bytes, stop, &where);
    config_error(reader->config, cause ? where : here(reader), "%s: %s", XML_ErrorString(error),
                 cause ? cause : likely_cause(error, span_skip(bytes, stop)));
}

enum XML_Error xml_parse(const ConfigIo *io, Span bytes, XmlPreparer *prepare, void *context)
{
    static const XML_Memory_Handling_Suite memory = {malloc, realloc, free};
    /* Notepad and PowerShell switch a file between UTF-8 and UTF-16 and leave its declaration.
       Given an encoding, Expat ignores the declaration and goes by the first bytes. */
    static const char *const encodings[] = {NULL, "UTF-8"};
    XML_Parser parser = XML_ParserCreate_MM(NULL, &memory, NULL);
    if (!parser)
        return XML_ERROR_NO_MEMORY;
    CodePage page = {.io = io};
    enum XML_Error error = XML_ERROR_INCORRECT_ENCODING;
    for (size_t i = 0; i < COUNT_OF(encodings) && error == XML_ERROR_INCORRECT_ENCODING; i++) {
        XML_ParserReset(parser, encodings[i]);
        XML_SetUserData(parser, context);
        XML_SetUnknownEncodingHandler(parser, code_page_handler, &page);
        prepare(parser, context);
        XML_Parse(parser, bytes.data, (int)bytes.size, XML_TRUE);
        error = XML_GetErrorCode(parser);
    }
    return error;
}

static void prepare_reader(XML_Parser parser, void *context)
{
    ((Reader *)context)->parser = parser;
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetStartDoctypeDeclHandler(parser, on_doctype);
}

void xml_read(const ConfigIo *io, Config *config, uint8_t file, Span bytes, XmlRoot root,
              AppSettings *settings)
{
    Reader reader = {.config = config, .settings = settings, .file = file, .root = root};
    const enum XML_Error error = xml_parse(io, bytes, prepare_reader, &reader);
    if (error == XML_ERROR_NO_MEMORY)
        settings->out_of_memory = true;
    else if (error != XML_ERROR_NONE && error != XML_ERROR_ABORTED)
        report_syntax(&reader, error, bytes);
    XML_ParserFree(reader.parser);
}
