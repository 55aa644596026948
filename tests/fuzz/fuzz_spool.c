/* The input is a line of patterns and then a file's path. The matcher agrees with a slow and plain
   one. */
#include "monitor/rules/spool.h"
#include "tests/fuzz/fuzz.h"

enum { NAME_MOST = 255 };

static bool slowly_matches(Span pattern, Span name)
{
    /* Whether the pattern so far matches that many of the name's characters. */
    bool reaches[NAME_MOST + 1] = {true};
    uint32_t characters[NAME_MOST];
    size_t count = 0;
    while (name.size > 0)
        characters[count++] = span_take_character(&name);
    while (pattern.size > 0) {
        const uint32_t c = span_take_character(&pattern);
        if (c == '*') {
            for (size_t i = 1; i <= count; i++)
                reaches[i] |= reaches[i - 1];
            continue;
        }
        const bool is_letter = (c | ' ') >= 'a' && (c | ' ') <= 'z';
        for (size_t i = count; i > 0; i--)
            reaches[i] = reaches[i - 1] && (c == '?' || c == characters[i - 1] ||
                                            (is_letter && (c ^ ' ') == characters[i - 1]));
        reaches[0] = false;
    }
    return reaches[count];
}

/* What follows the last backslash, or with `has_folder` the one before it. */
static Span tail_of(Span path, bool has_folder)
{
    size_t last = 0, before = 0;
    for (size_t i = 0; i < path.size; i++)
        if (path.data[i] == '\\') {
            before = last;
            last = i + 1;
        }
    return span_skip(path, has_folder ? before : last);
}

static bool is_utf8(Span text)
{
    while (text.size > 0)
        if (span_take_character(&text) == REPLACEMENT_CHARACTER)
            return false;
    return true;
}

void fuzz(Span input)
{
    char buffer[SPOOL_PATTERN_MOST + 1];
    Text patterns = TEXT_ON(buffer);
    text_add_span(&patterns, span_cut(&input, "\n"));
    const Span name = {input.data, min_u64(input.size, NAME_MOST)};
    const bool matches = spool_name_matches(patterns.data, name);
    if (!is_utf8(span_of(patterns.data)) || !is_utf8(name))
        return;
    bool expected = !*patterns.data;
    for (Span rest = span_of(patterns.data); rest.size > 0;) {
        const Span pattern = span_trim(span_cut(&rest, ",;"));
        expected |= span_is(pattern, "*.*") ||
                    slowly_matches(pattern, tail_of(name, span_has(pattern, '\\')));
    }
    REQUIRE(matches == expected);
}
