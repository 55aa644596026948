#include "monitor/servers/told_paths.h"

/* Moves past the next `word`, in any letter case. False if there is none. */
static bool skip_past(Span *rest, const char *word)
{
    for (; rest->size > 0; *rest = span_skip(*rest, 1))
        if (span_take(rest, word))
            return true;
    return false;
}

void told_program_folder(Span command_line, Text *path)
{
    command_line = span_trim(command_line);
    span_take(&command_line, "\"");
    Span rest = command_line;
    size_t size = skip_past(&rest, ".exe") ? command_line.size - rest.size : 0;
    while (size > 0 && command_line.data[size - 1] != '\\')
        size--;
    text_add_span(path, (Span){command_line.data, size});
}

void told_config_argument(Span command_line, Text *path)
{
    if (!skip_past(&command_line, "--config"))
        return;
    span_take(&command_line, "=");
    command_line = span_trim(command_line);
    span_take(&command_line, "\"");
    /* People leave the quotes off a path with spaces, so only another option ends one. */
    Span rest = span_cut(&command_line, "\""), value = rest;
    if (skip_past(&rest, " --"))
        value.size -= rest.size + sizeof " --" - 1;
    text_add_span(path, span_trim(value));
}

static void add_unescaped(Span value, bool is_json, Text *path)
{
    while (value.size > 0 && *value.data != '"') {
        if (!is_json && span_take(&value, "&amp;")) {
            text_add(path, "&");
            continue;
        }
        if (is_json && value.size > 1)
            span_take(&value, "\\");
        text_add_span(path, (Span){value.data, 1});
        value = span_skip(value, 1);
    }
}

static void skip_blanks(Span *rest)
{
    while (rest->size > 0 && span_has(span_of(" \t\r\n"), *rest->data))
        *rest = span_skip(*rest, 1);
}

void told_quoted(Span settings, const char *name, Text *path)
{
    while (path->size == 0 && skip_past(&settings, name)) {
        skip_blanks(&settings);
        const bool is_json = span_take(&settings, ":");
        if (!is_json && !span_take(&settings, "="))
            continue;
        skip_blanks(&settings);
        if (span_take(&settings, "\""))
            add_unescaped(settings, is_json, path);
    }
}
