#include "config/flatten.h"

#include "config/messages.h"

#include <stdlib.h>
#include <string.h>

#define SOURCES "<sources>"

/* A line's markup, and the most bytes that one byte of a value becomes. */
enum { MARKUP_MOST = 128, ESCAPE_MOST = sizeof "&#38;" - 1 };

const char config_file_is_gone[] =
    "it does not exist, but did when the last good settings were read. Put it back; to do "
    "without its settings, leave a file with none in its place";

static void add_escaped(Text *text, const char *value)
{
    for (; *value; value++)
        if (strchr("&<>\"", *value))
            text_format(text, "&#%d;", *value);
        else
            text_add_span(text, (Span){value, 1});
}

/* Adds the value of an element's last attribute, and closes the element. */
static void end_element(Text *text, const char *value)
{
    add_escaped(text, value);
    text_add(text, "\" />");
}

void config_write_entry(Text *text, const char *name, const char *value)
{
    text_add(text, "<add key=\"");
    add_escaped(text, name);
    text_add(text, "\" value=\"");
    end_element(text, value);
}

static void write_source(Text *text, const char *path)
{
    text_add(text, "    <source path=\"");
    end_element(text, path);
}

char *config_flatten(const Config *config)
{
    size_t capacity = 256;
    EACH_KEY (key, config)
        capacity +=
            MARKUP_MOST + ESCAPE_MOST * (strlen(config->name[key]) + strlen(config->text[key]));
    for (size_t i = 0; i < config->file_count; i++)
        capacity += MARKUP_MOST + ESCAPE_MOST * strlen(config->files[i].path);
    char *buffer = malloc(capacity);
    if (!buffer)
        return NULL;
    Text text = text_on(buffer, capacity);
    text_add(&text, "<configuration>\r\n  <appSettings>\r\n");
    EACH_KEY (key, config)
        if (config_is_set(config, key) && !key_names_base(key)) {
            text_add(&text, "    ");
            config_write_entry(&text, config->name[key], config->text[key]);
            text_add(&text, "\r\n");
        }
    text_add(&text, "  </appSettings>\r\n  " SOURCES "\r\n");
    for (size_t i = 0; i < config->file_count; i++)
        if (!config->files[i].missing) {
            write_source(&text, config->files[i].path);
            text_add(&text, "\r\n");
        }
    text_add(&text, "  </sources>\r\n</configuration>\r\n");
    return buffer;
}

static bool has_line_starting(const char *flat, const char *start)
{
    for (Span rest = span_of(flat); rest.size > 0;)
        if (span_starts(span_cut(&rest, "\n"), start))
            return true;
    return false;
}

bool config_flat_has_source(const char *flat, const char *path)
{
    char buffer[MARKUP_MOST + ESCAPE_MOST * PATH_SIZE];
    Text line = TEXT_ON(buffer);
    write_source(&line, path);
    return has_line_starting(flat, line.data);
}

static bool lost_a_key(const Config *config, const char *flat)
{
    for (Key key = KEY_FIRST; key < KEY_COUNT; key++) {
        char buffer[MARKUP_MOST];
        Text start = TEXT_ON(buffer);
        text_format(&start, "    <add key=\"%s\"", key_table[key].name);
        if (!config_is_set(config, key) && has_line_starting(flat, start.data))
            return true;
    }
    return false;
}

void config_check_against_unlisted(Config *config, const char *flat)
{
    if (config->errors.count > 0 || strstr(flat, SOURCES) || !lost_a_key(config, flat))
        return;
    for (size_t i = 0; i < config->file_count; i++)
        if (config->files[i].missing)
            config_error(config, (Origin){.file = (uint8_t)i}, "the file cannot be read: %s",
                         config_file_is_gone);
}
