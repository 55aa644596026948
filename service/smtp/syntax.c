#include "service/smtp/syntax.h"

#include <string.h>

size_t smtp_line(Span input, Span *line)
{
    const char *feed = memchr(input.data, '\n', input.size);
    if (!feed)
        return 0;
    const size_t size = (size_t)(feed - input.data);
    *line = (Span){input.data, size > 0 && feed[-1] == '\r' ? size - 1 : size};
    return size + 1;
}

static bool is_word(Span word)
{
    for (size_t i = 0; i < word.size; i++) {
        const char c = ascii_lower(word.data[i]);
        if (!is_digit(c) && c != '-' && c != '_' && (c < 'a' || c > 'z'))
            return false;
    }
    return word.size > 0;
}

static Verb find_verb(Span word)
{
    static const struct {
        const char *name;
        Verb verb;
    } verbs[] = {
        {"HELO", VERB_HELO},
        {"EHLO", VERB_EHLO},
        {"MAIL", VERB_MAIL},
        {"RCPT", VERB_RCPT},
        {"DATA", VERB_DATA},
        {"BDAT", VERB_BDAT},
        {"RSET", VERB_RSET},
        {"QUIT", VERB_QUIT},
        {"AUTH", VERB_AUTH},
        {"STARTTLS", VERB_STARTTLS},
        /* What Exchange servers use among themselves for those two. */
        {"X-EXPS", VERB_AUTH},
        {"X-ANONYMOUSTLS", VERB_STARTTLS},
        /* These name another client. */
        {"XCLIENT", VERB_FORBIDDEN},
        {"XFORWARD", VERB_FORBIDDEN},
        {"XEXCH50", VERB_FORBIDDEN},
        {"XPROXY", VERB_FORBIDDEN},
        {"PROXY", VERB_FORBIDDEN},
        /* These start a message without MAIL, or reverse the connection. */
        {"SEND", VERB_FORBIDDEN},
        {"SOML", VERB_FORBIDDEN},
        {"SAML", VERB_FORBIDDEN},
        {"TURN", VERB_FORBIDDEN},
        {"ATRN", VERB_FORBIDDEN},
        /* These end a message without DATA or BDAT, or add lines to the replies. */
        {"BURL", VERB_FORBIDDEN},
        {"VERB", VERB_FORBIDDEN},
    };
    /* Some servers compare only the first letters, so MAILX must not get through as unknown. */
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        if (span_starts(word, verbs[i].name))
            return span_is(word, verbs[i].name) || verbs[i].verb == VERB_FORBIDDEN ? verbs[i].verb
                                                                                   : VERB_MALFORMED;
    return VERB_OTHER;
}

Verb smtp_verb(Span line, Span *argument)
{
    *argument = line;
    while (span_take(argument, " ") || span_take(argument, "\t"))
        ;
    const Span word = span_cut(argument, " \t");
    *argument = span_trim(*argument);
    if (!is_word(word) || span_has(line, '\r') || span_has(line, '\0'))
        return VERB_MALFORMED;
    const Verb verb = find_verb(word);
    if (verb == VERB_MAIL || verb == VERB_RCPT)
        span_cut(argument, ":");
    return verb;
}

/* Spaces belong to a path inside quotes or angle brackets. */
Span smtp_parameters(Span argument)
{
    argument = span_trim(argument);
    bool quoted = false;
    size_t depth = 0;
    for (size_t i = 0; i < argument.size; i++) {
        const char c = argument.data[i];
        if (c == '\\')
            i++;
        else if (c == '"')
            quoted = !quoted;
        else if (quoted)
            continue;
        else if (c == '<')
            depth++;
        else if (c == '>' && depth > 1)
            depth--;
        else if (c == '>' || (depth == 0 && (c == ' ' || c == '\t')))
            return span_skip(argument, i + 1);
    }
    return span_skip(argument, argument.size);
}

uint64_t smtp_announced_size(Span parameters)
{
    uint64_t greatest = 0;
    while (parameters.size > 0) {
        Span value = span_cut(&parameters, " \t");
        if (!span_take(&value, "SIZE="))
            continue;
        span_take(&value, "+");
        uint64_t size = 0;
        if (value.size > 0 && is_digit(value.data[0]) && !span_take_number(&value, &size))
            size = UINT64_MAX;
        greatest = max_u64(greatest, size);
    }
    return greatest;
}

bool smtp_chunk(Span argument, uint64_t *size, bool *is_last)
{
    /* A server that keeps the size in an int must not see it wrap. */
    if (!span_to_number(span_cut(&argument, " \t"), size) || *size > INT32_MAX)
        return false;
    *is_last = span_is(span_trim(argument), "LAST");
    return *is_last || argument.size == 0;
}

static bool is_break(char c)
{
    return c == '\r' || c == '\n';
}

/* The byte `back` places before input[at]. */
static char byte_before(const DataTail *tail, Span input, size_t at, size_t back)
{
    return (char)(at >= back ? input.data[at - back] : tail->bytes[2 + at - back]);
}

DataResult smtp_scan_data(DataTail *tail, Span input, size_t *size)
{
    DataResult result = DATA_GOES_ON;
    *size = input.size;
    for (size_t at = 0; at < input.size; at++) {
        const char *dot = memchr(input.data + at, '.', input.size - at);
        if (!dot)
            break;
        at = (size_t)(dot - input.data);
        const size_t after = input.size - at - 1;
        if (!is_break(byte_before(tail, input, at, 1)) || (after > 0 && !is_break(dot[1])))
            continue;
        *size = at;
        if (after == 0 || (after == 1 && dot[1] == '\r'))
            break;
        const bool proper = byte_before(tail, input, at, 2) == '\r' &&
                            byte_before(tail, input, at, 1) == '\n' && dot[1] == '\r' &&
                            dot[2] == '\n';
        result = proper ? DATA_ENDS : DATA_IN_DOUBT;
        *size += proper ? 3 : 0;
        break;
    }
    *tail = (DataTail){{byte_before(tail, input, *size, 2), byte_before(tail, input, *size, 1)}};
    return result;
}
