#include "config/base/json.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

static Text *room(const Json *json)
{
    if (json->drain)
        json->drain();
    return json->text;
}

static void quote(const Json *json, Span value)
{
    text_add(room(json), "\"");
    while (value.size > 0) {
        const uint32_t c = span_take_character(&value);
        Text *text = room(json);
        if (c >= 0x10000) {
            text_format(text, "\\u%04x\\u%04x", 0xd800 + ((c - 0x10000) >> 10),
                        0xdc00 + (c & 0x3ff));
        } else if (c < ' ' || c >= 0x7f) {
            text_format(text, "\\u%04x", c);
        } else {
            const char escaped[] = {'\\', (char)c, '\0'};
            text_add(text, c == '"' || c == '\\' ? escaped : escaped + 1);
        }
    }
    text_add(json->text, "\"");
}

static void begin_member(Json *json, const char *name)
{
    text_add(room(json), json->needs_comma ? ", " : "");
    json->needs_comma = true;
    if (name) {
        quote(json, span_of(name));
        text_add(json->text, ": ");
    }
}

void json_begin(Json *json, const char *name, char bracket)
{
    begin_member(json, name);
    text_add_span(json->text, (Span){&bracket, 1});
    json->needs_comma = false;
    json->depth++;
}

void json_end(Json *json, char bracket)
{
    assert(json->depth > 0);
    json->needs_comma = --json->depth > 0;
    text_format(room(json), "%c%s", bracket, json->depth == 0 ? "\n" : "");
}

void json_add_span(Json *json, const char *name, Span value)
{
    begin_member(json, name);
    quote(json, value);
}

void json_add_string(Json *json, const char *name, const char *value)
{
    json_add_span(json, name, span_of(value));
}

void json_add_number(Json *json, const char *name, uint64_t value)
{
    begin_member(json, name);
    text_format(json->text, "%" PRIu64, value);
}

void json_add_literal(Json *json, const char *name, const char *value)
{
    uint64_t number;
    if (span_to_number(span_of(value), &number)) {
        json_add_number(json, name, number);
        return;
    }
    begin_member(json, name);
    text_add(json->text,
             strcmp(value, "true") == 0 || strcmp(value, "false") == 0 ? value : "null");
}
