#include "service/bpctl/output.h"

#include "config/base/json.h"
#include "config/win32/system.h"

#include <stdlib.h>
#include <string.h>

enum { FLUSH_AT = 64 * 1024, PIECE_MOST = 64 * 1024 };

static char storage[FLUSH_AT + PIECE_MOST];
static Text buffer = {.data = storage, .capacity = sizeof storage};

void out_flush(void)
{
    /* A caller with no output at all, such as a mail server's script, wants the exit code. */
    if (buffer.size > 0 && !write_standard(STD_OUTPUT_HANDLE, (Span){buffer.data, buffer.size}) &&
        GetLastError() != ERROR_INVALID_HANDLE) {
        /* Neither 0, for output was lost, nor 1, which from decide means "refuse". */
        ExitProcess(3);
    }
    text_truncate(&buffer, 0);
}

static void flush_if_full(void)
{
    if (buffer.size > FLUSH_AT)
        out_flush();
}

void out_span(Span text)
{
    while (text.size > 0) {
        flush_if_full();
        const size_t before = buffer.size;
        text_add_span(&buffer, text);
        text = span_skip(text, max_u64(buffer.size - before, 1));
    }
}

void out(const char *format, ...)
{
    flush_if_full();
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&buffer, format, arguments);
    va_end(arguments);
    text_mark_cut(&buffer, "...\n");
}

static bool can_colour(void)
{
    HANDLE handle = GetStdHandle(STD_OUTPUT_HANDLE);
    DWORD mode;
    return GetEnvironmentVariableW(L"NO_COLOR", NULL, 0) == 0 && GetConsoleMode(handle, &mode);
}

void out_coloured(Colour colour, int width, const char *text)
{
    static const WORD attributes[] = {
        [BOLD] = FOREGROUND_RED | FOREGROUND_GREEN | FOREGROUND_BLUE,
        [GREEN] = FOREGROUND_GREEN,
        [YELLOW] = FOREGROUND_RED | FOREGROUND_GREEN,
        [RED] = FOREGROUND_RED,
    };
    HANDLE handle = GetStdHandle(STD_OUTPUT_HANDLE);
    CONSOLE_SCREEN_BUFFER_INFO before;
    if (colour == PLAIN || !can_colour() || !GetConsoleScreenBufferInfo(handle, &before)) {
        out("%-*s", width, text);
        return;
    }
    out_flush();
    SetConsoleTextAttribute(
        handle, (WORD)((before.wAttributes & 0xfff0) | attributes[colour] | FOREGROUND_INTENSITY));
    out("%-*s", width, text);
    out_flush();
    SetConsoleTextAttribute(handle, before.wAttributes);
}

void out_lines(const char *lines, const char *before, const char *after)
{
    for (Span rest = span_of(lines); rest.size > 0;) {
        const Span line = span_cut(&rest, "\n");
        out("%s%.*s%s\n", before, SPAN_ARGS(line), after);
    }
}

Colour level_colour(const char *level)
{
    return strcmp(level, "High") == 0 ? RED : strcmp(level, "Medium") == 0 ? YELLOW : GREEN;
}

void complain(const char *format, ...)
{
    char line[8192];
    Text text = text_on(line, sizeof line - 1);
    text_add(&text, "bpctl: ");
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&text, format, arguments);
    va_end(arguments);
    text_mark_cut(&text, "...");
    line[text.size] = '\n';
    out_flush();
    write_standard(STD_ERROR_HANDLE, (Span){line, text.size + 1});
}

static Json json = {.text = &buffer, .drain = flush_if_full};

void json_open(const char *name, char bracket)
{
    json_begin(&json, name, bracket);
}

void json_close(char bracket)
{
    json_end(&json, bracket);
}

void json_span(const char *name, Span value)
{
    json_add_span(&json, name, value);
}

void json_string(const char *name, const char *value)
{
    json_add_string(&json, name, value);
}

void json_literal(const char *name, const char *value)
{
    json_add_literal(&json, name, value);
}

void json_number(const char *name, uint64_t value)
{
    json_add_number(&json, name, value);
}

void out_plain(Span text)
{
    while (text.size > 0) {
        const char *start = text.data;
        const bool steers = steers_display(span_take_character(&text));
        out_span(steers ? span_of("?") : (Span){start, (size_t)(text.data - start)});
    }
}

void out_progress(const char *format, ...)
{
    enum { WIDTH = 60 };
    DWORD mode;
    char buffers[2][2 * WIDTH];
    Text words = text_on(buffers[0], WIDTH), line = TEXT_ON(buffers[1]);
    if (!GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode))
        return;
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&words, format, arguments);
    va_end(arguments);
    text_format(&line, "\r%-*s\r", WIDTH, words.data);
    write_standard(STD_ERROR_HANDLE, span_of(line.data));
}

void out_progress_end(void)
{
    out_progress("%s", "");
}
