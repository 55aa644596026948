#include "config/base/text.h"

#include <string.h>

Span span_of(const char *string)
{
    return (Span){string, strlen(string)};
}

Span span_skip(Span span, size_t count)
{
    count = count < span.size ? count : span.size;
    return count == 0 ? span : (Span){span.data + count, span.size - count};
}

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static bool is_no_break_space(const char *pair)
{
    return pair[0] == '\xc2' && pair[1] == '\xa0';
}

Span span_trim(Span span)
{
    while (span.size > 0) {
        if (is_space(span.data[0]))
            span = span_skip(span, 1);
        else if (is_space(span.data[span.size - 1]))
            span.size--;
        else if (span.size > 1 && is_no_break_space(span.data))
            span = span_skip(span, 2);
        else if (span.size > 1 && is_no_break_space(span.data + span.size - 2))
            span.size -= 2;
        else
            break;
    }
    return span;
}

bool span_same(Span a, Span b)
{
    if (a.size != b.size)
        return false;
    for (size_t i = 0; i < a.size; i++)
        if (ascii_lower(a.data[i]) != ascii_lower(b.data[i]))
            return false;
    return true;
}

bool span_is(Span span, const char *word)
{
    return span_same(span, span_of(word));
}

bool span_starts(Span span, const char *prefix)
{
    return span_take(&span, prefix);
}

bool span_ends(Span span, Span suffix)
{
    return span.size >= suffix.size && span_same(span_skip(span, span.size - suffix.size), suffix);
}

bool span_has(Span span, char c)
{
    return span.size > 0 && memchr(span.data, c, span.size) != NULL;
}

bool span_take(Span *span, const char *prefix)
{
    const Span wanted = span_of(prefix);
    if (span->size < wanted.size || !span_same((Span){span->data, wanted.size}, wanted))
        return false;
    *span = span_skip(*span, wanted.size);
    return true;
}

Span span_cut(Span *rest, const char *separators)
{
    const Span all = *rest;
    for (size_t i = 0; i < all.size; i++)
        for (const char *separator = separators; *separator; separator++)
            if (all.data[i] == *separator) {
                *rest = span_skip(all, i + 1);
                return (Span){all.data, i};
            }
    *rest = span_skip(all, all.size);
    return all;
}

bool span_take_number(Span *span, uint64_t *number)
{
    uint64_t value = 0;
    size_t length = 0;
    for (; length < span->size && is_digit(span->data[length]); length++) {
        const unsigned digit = (unsigned)(span->data[length] - '0');
        if (value > UINT64_MAX / 10 || value * 10 > UINT64_MAX - digit)
            return false;
        value = value * 10 + digit;
    }
    *span = span_skip(*span, length);
    *number = value;
    return length > 0;
}

bool span_to_number(Span span, uint64_t *number)
{
    return span_take_number(&span, number) && span.size == 0;
}

int span_index(Span span, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (span_is(span, names[i]))
            return (int)i;
    return -1;
}

int hex_digit(char c)
{
    if (is_digit(c))
        return c - '0';
    const char letter = ascii_lower(c);
    return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

uint32_t span_take_character(Span *span)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)span->data;
    const size_t following = bytes[0] >= 0xf0 ? 3 : bytes[0] >= 0xe0 ? 2 : bytes[0] >= 0xc0;
    uint32_t character = bytes[0] & (0x7fU >> following);
    bool valid = following < span->size && (bytes[0] & 0xc0) != 0x80;
    for (size_t i = 1; valid && i <= following; i++) {
        valid = (bytes[i] & 0xc0) == 0x80;
        character = character << 6 | (bytes[i] & 0x3fU);
    }
    valid = valid && character >= least[following] && character <= 0x10ffff &&
            (character < 0xd800 || character > 0xdfff);
    *span = span_skip(*span, valid ? following + 1 : 1);
    return valid ? character : REPLACEMENT_CHARACTER;
}

bool span_is_within_edits(Span a, Span b, size_t edits)
{
    if (a.size > b.size + edits || b.size > a.size + edits)
        return false;
    while (a.size > 0 && b.size > 0 && ascii_lower(*a.data) == ascii_lower(*b.data)) {
        a = span_skip(a, 1);
        b = span_skip(b, 1);
    }
    if (a.size == 0 || b.size == 0)
        return true;
    if (edits-- == 0)
        return false;
    const bool swapped = a.size > 1 && b.size > 1 &&
                         span_same((Span){a.data, 2}, (Span){(char[]){b.data[1], b.data[0]}, 2});
    return span_is_within_edits(span_skip(a, 1), b, edits) ||
           span_is_within_edits(a, span_skip(b, 1), edits) ||
           span_is_within_edits(span_skip(a, 1), span_skip(b, 1), edits) ||
           (swapped && span_is_within_edits(span_skip(a, 2), span_skip(b, 2), edits));
}
