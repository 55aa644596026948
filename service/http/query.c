#include "service/http/query.h"

HttpTarget http_target_parse(Span target)
{
    Span path = span_cut(&target, "?");
    if (span_take(&path, "http://"))
        while (path.size > 0 && *path.data != '/')
            path = span_skip(path, 1);
    return (HttpTarget){path, target};
}

/* A percent sign that begins no escape stays as it is. False if the value does not fit. */
static bool unescape(Span value, char *out, size_t room)
{
    size_t size = 0;
    for (; value.size > 0 && size < room - 1; size++) {
        const bool is_escape = value.size >= 3 && value.data[0] == '%' &&
                               hex_digit(value.data[1]) >= 0 && hex_digit(value.data[2]) >= 0;
        out[size] = value.data[0];
        if (is_escape)
            out[size] = (char)(hex_digit(value.data[1]) * 16 + hex_digit(value.data[2]));
        /* It would end the string, and "a@ours%00.theirs" would pass for a sender of ours. */
        if (out[size] == '\0')
            out[size] = '?';
        value = span_skip(value, is_escape ? 3 : 1);
    }
    out[size] = '\0';
    return value.size == 0;
}

/* The first value of that name, which is left in `buffer`. */
static Span read_value(Span text, const char *name, char *buffer, size_t room)
{
    while (text.size > 0) {
        Span pair = span_cut(&text, "&");
        if (!span_is(span_cut(&pair, "="), name))
            continue;
        if (unescape(pair, buffer, room))
            return span_trim(span_of(buffer));
        break;
    }
    *buffer = '\0';
    return span_of(buffer);
}

static Span parameter(Span text, const char *name, char buffer[static HTTP_VALUE_SIZE])
{
    return read_value(text, name, buffer, HTTP_VALUE_SIZE);
}

Span http_query_files(Span text, char buffer[static HTTP_FILES_SIZE])
{
    return read_value(text, "files", buffer, HTTP_FILES_SIZE);
}

static bool is_yes(Span value)
{
    return span_is(value, "1") || span_is(value, "true");
}

static bool is_given_empty(Span text, const char *name)
{
    while (text.size > 0) {
        Span pair = span_cut(&text, "&");
        if (span_is(span_cut(&pair, "="), name))
            return pair.size == 0;
    }
    return false;
}

void http_query_parse(Span text, HttpQuery *query)
{
    char buffer[HTTP_VALUE_SIZE];
    *query = (HttpQuery){0};
    parameter(is_given_empty(text, "from") ? span_of("from=<>") : text, "from", query->from);
    query->has_address = address_parse(parameter(text, "ip", buffer), &query->address);
    const bool has_login = parameter(text, "login", query->login).size > 0;
    const Span auth = parameter(text, "auth", buffer);
    query->authenticated = auth.size > 0 ? is_yes(auth) : has_login;
    query->hold = is_yes(parameter(text, "hold", buffer));
    query->waits = is_yes(parameter(text, "waits", buffer));
    query->steers = is_yes(parameter(text, "steers", buffer));
    if (!span_to_number(parameter(text, "size", buffer), &query->size))
        query->size = 0;
    if (!span_to_number(parameter(text, "recipients", buffer), &query->recipients))
        query->recipients = 1;
    query->reports = is_yes(parameter(text, "reports", buffer));
    const Span verified = parameter(text, "verified", buffer);
    query->verified = verified.size == 0 || is_yes(verified);
}
