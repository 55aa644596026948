#include "monitor/space/name_shares.h"

#include <string.h>

enum { FILES_LEAST = 3 };

/* A date, a number or a GUID becomes a *. False if the pattern does not fit. */
static bool pattern_of(Span name, char pattern[NAME_PATTERN_SIZE])
{
    size_t size = 0;
    for (size_t at = 0, end; at < name.size; at = end) {
        size_t first_digit = name.size;
        for (end = at; end < name.size && (hex_digit(name.data[end]) >= 0 || name.data[end] == '-');
             end++)
            if (is_digit(name.data[end]) && first_digit == name.size)
                first_digit = end;
        end += end == at;
        /* Letters before the first digit belong to the word that they end, if there is one. */
        const bool follows_word = at > 0 && ascii_lower(name.data[at - 1]) >= 'g' &&
                                  ascii_lower(name.data[at - 1]) <= 'z';
        const size_t kept = first_digit == name.size ? end - at
                            : follows_word           ? first_digit - at
                                                     : 0;
        if (size + kept + 2 > NAME_PATTERN_SIZE)
            return false;
        memcpy(pattern + size, name.data + at, kept);
        size += kept;
        if (first_digit < name.size)
            pattern[size++] = '*';
    }
    pattern[size] = '\0';
    return true;
}

void name_shares_add(NameShares *shares, Span name, uint64_t bytes)
{
    char pattern[NAME_PATTERN_SIZE];
    if (!pattern_of(name, pattern))
        return;
    NameShare *least = shares->shares;
    for (NameShare *it = shares->shares; it < shares->shares + NAME_SHARES; it++) {
        if (it->files > 0 && strcmp(it->pattern, pattern) == 0) {
            it->files++;
            it->bytes += bytes;
            return;
        }
        if (it->bytes < least->bytes)
            least = it;
    }
    *least = (NameShare){.files = 1, .bytes = bytes};
    memcpy(least->pattern, pattern, strlen(pattern) + 1);
}

const NameShare *name_shares_most(const NameShares *shares, uint64_t folder_bytes)
{
    for (const NameShare *it = shares->shares; it < shares->shares + NAME_SHARES; it++)
        if (it->files >= FILES_LEAST && it->bytes > folder_bytes / 2)
            return it;
    return NULL;
}
