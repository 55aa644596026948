/* All that we add is ASCII. So the file is read through a shadow that has one byte for each of its
   code units, and an offset in the shadow is one in the file, whatever its encoding. */
#include "service/setup/handler_file.h"

#include <stdlib.h>
#include <string.h>

#define BEGINS " BackPressure begins. bpctl setup --disconnect removes all down to its end."
#define ENDS " BackPressure ends."

typedef struct {
    const char *comment;
    const char *opening, *closing; /* of a handler that we make */
    const char *call;              /* how the call starts */
} Syntax;

static const Syntax syntaxes[LANGUAGE_COUNT] = {
    [LANGUAGE_VBSCRIPT] = {"'", "' Added for BackPressure.\nSub OnSMTPData(oClient, oMessage)",
                           "\nEnd Sub", "\n    If BackPressureRefuses("},
    [LANGUAGE_JSCRIPT] = {"//",
                          "// Added for BackPressure.\nfunction OnSMTPData(oClient, oMessage) {",
                          "\n}", "\n    if (BackPressureRefuses("},
};

typedef struct {
    Language language;
    Encoding encoding;
    bool has_crlf;
    size_t width; /* of a code unit, in bytes */
    Bytes bytes;
    size_t size;  /* in code units */
    char *shadow; /* what is not ASCII is "?" */
    char *code;   /* the same, with comments and strings blanked */
} Source;

Encoding handler_file_encoding(Span file)
{
    /* Without a byte order mark, the zero half of the first character tells. */
    if (span_starts(file, "\xfe\xff") || (file.size > 0 && !file.data[0]))
        return ENCODING_UTF16_BE;
    return span_starts(file, "\xff\xfe") || (file.size > 1 && !file.data[1]) ? ENCODING_UTF16_LE
                                                                             : ENCODING_BYTES;
}

static bool is_word(char c)
{
    return is_digit(c) || c == '_' || c == '$' || (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z');
}

static bool has_word_at(const Source *source, const char *text, size_t at, const char *word)
{
    const size_t size = strlen(word);
    return span_starts((Span){text + at, source->size - at}, word) &&
           (source->language == LANGUAGE_VBSCRIPT || strncmp(text + at, word, size) == 0) &&
           (at == 0 || !is_word(text[at - 1])) && !is_word(text[at + size]);
}

/* The length of the comment or string that starts there, or 0. A string ends with its line at the
   latest, so a quote in a regular expression costs no more than that line. */
static size_t inert_size(const Source *source, size_t at)
{
    const char *text = source->shadow + at;
    const bool is_jscript = source->language == LANGUAGE_JSCRIPT;
    if (is_jscript && text[0] == '/' && text[1] == '*') {
        size_t size = 2;
        while (text[size] && !(text[size] == '*' && text[size + 1] == '/'))
            size++;
        return size + (text[size] ? 2 : 0);
    }
    if (is_jscript ? text[0] == '/' && text[1] == '/'
                   : *text == '\'' || has_word_at(source, source->shadow, at, "Rem"))
        return strcspn(text, "\r\n");
    if (*text != '"' && *text != '\'')
        return 0;
    size_t size = 1;
    while (text[size] && text[size] != *text && text[size] != '\r' && text[size] != '\n')
        size += is_jscript && text[size] == '\\' && text[size + 1] ? 2 : 1;
    return size + (text[size] == *text);
}

static void source_free(Source *source)
{
    free(source->bytes.data);
    free(source->shadow);
    source->bytes.data = source->shadow = NULL;
}

/* Makes the shadows of `bytes`. If memory runs out it frees all, and returns false. */
static bool cast_shadows(Source *source)
{
    const size_t size = source->size = source->bytes.size / source->width;
    free(source->shadow);
    source->shadow = source->bytes.data ? calloc(2, size + 1) : NULL;
    if (!source->shadow) {
        source_free(source);
        return false;
    }
    const size_t low = source->encoding == ENCODING_UTF16_BE;
    for (size_t i = 0; i < size; i++) {
        const char *unit = source->bytes.data + i * source->width;
        const bool is_ascii = (signed char)unit[low] > 0 && (source->width == 1 || !unit[1 - low]);
        source->shadow[i] = (char)(is_ascii ? unit[low] : '?');
    }
    source->code = memcpy(source->shadow + size + 1, source->shadow, size);
    for (size_t at = 0; at < size;) {
        const size_t inert = inert_size(source, at);
        memset(source->code + at, ' ', inert);
        at += max_u64(inert, 1);
    }
    return true;
}

static bool source_open(Source *source, Span file, Language language)
{
    *source = (Source){.language = language,
                       .encoding = handler_file_encoding(file),
                       .bytes = {malloc(file.size + 1), file.size}};
    source->width = source->encoding == ENCODING_BYTES ? 1 : 2;
    if (source->bytes.data && file.size > 0)
        memcpy(source->bytes.data, file.data, file.size);
    if (!cast_shadows(source))
        return false;
    const char *line_end = strchr(source->shadow, '\n');
    source->has_crlf = !line_end || (line_end > source->shadow && line_end[-1] == '\r');
    return true;
}

/* Replaces the units from `from` to `to` with ASCII, whose lines get the file's own ending. */
static bool splice(Source *source, size_t from, size_t to, Span text)
{
    const size_t width = source->width, kept = source->bytes.size - to * width;
    char *data = calloc(source->bytes.size + 2 * width * text.size + 1, 1);
    size_t at = from * width;
    const size_t low = source->encoding == ENCODING_UTF16_BE;
    for (size_t i = 0; data && i < text.size; i++) {
        if (text.data[i] == '\n' && source->has_crlf) {
            data[at + low] = '\r';
            at += width;
        }
        if (text.data[i] != '\r') {
            data[at + low] = text.data[i];
            at += width;
        }
    }
    if (data) {
        memcpy(data, source->bytes.data, from * width);
        memcpy(data + at, source->bytes.data + to * width, kept);
    }
    free(source->bytes.data);
    source->bytes = (Bytes){data, at + kept};
    return cast_shadows(source);
}

/* Where `text` ends if it stands at `at`, with either kind of line ending; else 0. */
static size_t end_of(const Source *source, size_t at, Span text)
{
    for (size_t i = 0; i < text.size; i++) {
        /* In a file of bare line feeds, a carriage return before our text is the admin's. */
        at += text.data[i] == '\n' && source->shadow[at] == '\r' && (i > 0 || source->has_crlf);
        if (text.data[i] != '\r' && (at == source->size || source->shadow[at++] != text.data[i]))
            return 0;
    }
    return at;
}

/* A stretch of the file. `to` is 0 if there is none. */
typedef struct {
    size_t from, to;
} Stretch;

static Stretch find(const Source *source, size_t from, Span text)
{
    for (size_t at = from; at < source->size; at++) {
        const size_t end = end_of(source, at, text);
        if (end > 0)
            return (Stretch){at, end};
    }
    return (Stretch){0};
}

static size_t skip_blanks(const Source *source, size_t at)
{
    /* VBScript continues a line with an underscore. */
    while (span_has(span_of(" \t\r\n"), source->code[at]) ||
           (source->code[at] == '_' && !is_word(source->code[at + 1])))
        at++;
    return at;
}

static Span take_word(const Source *source, size_t *at)
{
    const size_t start = skip_blanks(source, *at);
    for (*at = start; is_word(source->code[*at]);)
        ++*at;
    return (Span){source->code + start, *at - start};
}

static bool take_sign(const Source *source, size_t *at, char sign)
{
    const size_t next = skip_blanks(source, *at);
    *at = source->code[next] == sign ? next + 1 : *at;
    return source->code[next] == sign;
}

static Span take_parameter(const Source *source, size_t *at)
{
    const Span word = take_word(source, at);
    return span_is(word, "ByVal") || span_is(word, "ByRef") ? take_word(source, at) : word;
}

/* The admin's OnSMTPData. */
typedef struct {
    bool is_defined;
    size_t name_at;
    size_t body_at; /* 0 if its head cannot be read */
    Span keyword, client, message;
} Handler;

static void read_head(const Source *source, size_t at, Handler *handler)
{
    handler->body_at = 0;
    if (!take_sign(source, &at, '('))
        return;
    handler->client = take_parameter(source, &at);
    if (!take_sign(source, &at, ','))
        return;
    handler->message = take_parameter(source, &at);
    /* VBScript's names have at most 255 characters. */
    if (handler->client.size - 1 < 255 && handler->message.size - 1 < 255 &&
        take_sign(source, &at, ')') &&
        (source->language == LANGUAGE_VBSCRIPT || take_sign(source, &at, '{')))
        handler->body_at = at;
}

/* Of two definitions, both languages keep the last. */
static Handler find_handler(const Source *source)
{
    Handler handler = {0};
    Span previous = {0};
    for (size_t at = 0; at < source->size;) {
        const Span word = take_word(source, &at);
        const size_t start = at - word.size;
        size_t after = at;
        if (word.size > 0 && has_word_at(source, source->code, start, "OnSMTPData")) {
            const bool is_assigned =
                source->language == LANGUAGE_JSCRIPT && take_sign(source, &after, '=');
            if (is_assigned || span_is(previous, "Sub") || span_is(previous, "Function"))
                handler = (Handler){.is_defined = true, .name_at = start, .keyword = previous};
            if (handler.name_at == start && handler.is_defined &&
                (!is_assigned || span_is(take_word(source, &after), "function")))
                read_head(source, after, &handler);
        }
        previous = word;
        at += word.size == 0;
    }
    return handler;
}

/* The call comes first in the handler, which may well return early or set Result itself. */
static void add_call(const Source *source, const Handler *handler, Text *call)
{
    text_format(call, "%s%.*s, %.*s)", syntaxes[source->language].call, SPAN_ARGS(handler->client),
                SPAN_ARGS(handler->message));
    if (source->language == LANGUAGE_JSCRIPT) {
        text_add(call, ") return;");
        return;
    }
    /* An If on one line would take in a statement that follows on the head's own line. */
    const char *rest = source->code + handler->body_at;
    const bool is_followed = rest[strspn(rest, " \t")] == ':';
    text_format(call, " Then%sExit %s%s", is_followed ? "\n        " : " ",
                span_is(handler->keyword, "Sub") ? "Sub" : "Function",
                is_followed ? "\n    End If" : "");
}

/* Our call in the admin's handler or in our own, in any form that add_call gives it. */
static Stretch find_call(const Source *source, size_t from)
{
    static const char *const endings[] = {")) return;", ") Then Exit Sub", ") Then Exit Function",
                                          ") Then\n        Exit Sub\n    End If",
                                          ") Then\n        Exit Function\n    End If"};
    for (Stretch call; (call = find(source, from, span_of(syntaxes[source->language].call))).to > 0;
         from = call.to) {
        size_t at = call.to;
        while (is_word(source->shadow[at]) || source->shadow[at] == ',' ||
               source->shadow[at] == ' ')
            at++;
        for (size_t i = 0; i < COUNT_OF(endings); i++)
            if (end_of(source, at, span_of(endings[i])) > 0)
                return (Stretch){call.from, end_of(source, at, span_of(endings[i]))};
    }
    return (Stretch){0};
}

static Stretch find_script(const Source *source)
{
    char buffers[2][128];
    Text first = TEXT_ON(buffers[0]), last = TEXT_ON(buffers[1]);
    text_format(&first, "\n%s" BEGINS, syntaxes[source->language].comment);
    text_format(&last, "\n%s" ENDS "\n", syntaxes[source->language].comment);
    const Stretch begins = find(source, 0, span_of(first.data));
    return (Stretch){begins.from, begins.to ? find(source, begins.to, span_of(last.data)).to : 0};
}

/* What the admin has added after our text must not be joined to the line before it. */
static bool remove_lines(Source *source, Stretch lines)
{
    const bool would_join =
        lines.to < source->size && lines.from > 0 && source->shadow[lines.from - 1] != '\n';
    return splice(source, lines.from, lines.to, span_of(would_join ? "\n" : ""));
}

static bool disconnect(Source *source)
{
    const Syntax *syntax = &syntaxes[source->language];
    const Stretch script = find_script(source);
    if (script.to > 0 && !remove_lines(source, script))
        return false;
    /* Where the script is the admin's own copy, so are the calls. */
    for (Stretch call; script.to > 0 && (call = find_call(source, 0)).to > 0;)
        if (!splice(source, call.from, call.to, span_of("")))
            return false;
    /* A handler of ours that the admin has since put code in stays. */
    char buffer[256];
    Text empty = TEXT_ON(buffer);
    text_format(&empty, "\n%s%s\n", syntax->opening, syntax->closing);
    const Stretch made = find(source, 0, span_of(empty.data));
    return made.to == 0 || remove_lines(source, made);
}

/* True if the handler is followed by a call to the script, whoever put it there. */
static bool has_call(const Source *source, const Handler *handler)
{
    const Stretch script = find_script(source);
    for (size_t at = handler->name_at; handler->is_defined && at < source->size; at++) {
        if (script.to > 0 && at == script.from)
            at = script.to;
        if (has_word_at(source, source->code, at, "BackPressureRefuses") ||
            has_word_at(source, source->code, at, "BackPressureCheck")) {
            size_t before = at;
            while (before > 0 && source->code[before - 1] == ' ')
                before--;
            /* The admin's own copy of the script defines those names, and calls one. */
            const Span earlier = {source->code, before};
            return !span_ends(earlier, span_of("Sub")) && !span_ends(earlier, span_of("Function"));
        }
    }
    return false;
}

static size_t line_at(const Source *source, size_t at)
{
    size_t line = 1;
    for (size_t i = 0; i < at; i++)
        line += source->shadow[i] == '\n';
    return line;
}

/* Adds the call, or with no handler one of our own, and gives where that belongs. */
static size_t plan_call(const Source *source, const Handler *handler, Text *added)
{
    const Syntax *syntax = &syntaxes[source->language];
    if (handler->is_defined) {
        add_call(source, handler, added);
        return handler->body_at;
    }
    text_format(added, "\n%s", syntax->opening);
    add_call(source,
             &(Handler){.body_at = source->size,
                        .keyword = span_of("Sub"),
                        .client = span_of("oClient"),
                        .message = span_of("oMessage")},
             added);
    text_format(added, "%s\n", syntax->closing);
    return source->size;
}

static bool append(Source *source, Span text)
{
    return splice(source, source->size, source->size, text);
}

static bool add_script(Source *source, Span script)
{
    const Span comment = span_of(syntaxes[source->language].comment);
    return append(source, span_of("\n")) && append(source, comment) &&
           append(source, span_of(BEGINS "\n")) && append(source, span_trim(script)) &&
           append(source, span_of("\n")) && append(source, comment) &&
           append(source, span_of(ENDS "\n"));
}

static bool connect(Source *source, Span script, Text *why)
{
    if (source->bytes.size % source->width != 0) {
        text_add(why, "it is UTF-16, and ends in the middle of a character; was text in another "
                      "encoding appended to it?");
        return false;
    }
    Handler handler = find_handler(source);
    const Stretch ours = find_script(source);
    if (ours.to > 0 && has_call(source, &handler) &&
        find(source, ours.from, span_trim(script)).to > 0)
        return true;
    if (!disconnect(source))
        return false;
    handler = find_handler(source);
    if (handler.is_defined && handler.body_at == 0) {
        text_format(why,
                    "line %zu: OnSMTPData is not written with its two parameters, so the call "
                    "cannot be put in",
                    line_at(source, handler.name_at));
        return false;
    }
    char buffer[1024];
    Text added = TEXT_ON(buffer);
    const size_t at = has_call(source, &handler) ? 0 : plan_call(source, &handler, &added);
    return splice(source, at, at, span_of(added.data)) && add_script(source, script);
}

static Bytes finish(Source *source, bool is_done)
{
    const Bytes result = is_done ? source->bytes : (Bytes){0};
    if (is_done)
        source->bytes.data = NULL;
    source_free(source);
    return result;
}

Bytes handler_file_connect(Span file, Language language, Span script, Text *why)
{
    Source source;
    const bool is_done = source_open(&source, file, language) && connect(&source, script, why);
    if (!is_done && why->size == 0)
        text_add(why, "there is not enough memory");
    return finish(&source, is_done);
}

Bytes handler_file_disconnect(Span file, Language language)
{
    Source source;
    return finish(&source, source_open(&source, file, language) && disconnect(&source));
}

bool handler_file_is_connected(Span file, Language language)
{
    Source source;
    const bool is_connected =
        source_open(&source, file, language) && strstr(source.code, "BackPressure");
    source_free(&source);
    return is_connected;
}

void handler_file_describe(Span file, Language language, Text *lines)
{
    Source source;
    if (source_open(&source, file, language) && disconnect(&source)) {
        const Handler handler = find_handler(&source);
        if (has_call(&source, &handler)) {
            text_add(lines, "Your OnSMTPData calls BackPressure already, and stays as it is.\n");
        } else {
            text_format(lines,
                        handler.is_defined ? "Adds to your OnSMTPData, after line %zu:"
                                           : "Adds after line %zu:",
                        line_at(&source, handler.is_defined ? handler.body_at : source.size));
            plan_call(&source, &handler, lines);
            text_add(lines, handler.is_defined ? "\n" : "");
        }
    }
    source_free(&source);
}
