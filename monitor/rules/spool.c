#include "monitor/rules/spool.h"

#include "config/messages.h"

#include <string.h>

/* Counting takes 1 part in 33 of the time. The limit is for a count that a stall made long. */
enum { PAUSE_PER_COST = 32, PAUSE_MOST = 10 * MINUTE };

static Span next_pattern(Span *rest)
{
    return span_trim(span_cut(rest, ",;"));
}

/* Each fault would count nothing, and so hide any backlog. */
static bool patterns_are_sound(const char *patterns, Subfolders subfolders)
{
    for (Span rest = span_of(patterns); rest.size > 0;) {
        const Span pattern = next_pattern(&rest);
        if (span_has(pattern, ' ') || (!span_has(pattern, '*') && !span_has(pattern, '?')))
            return false;
        Span name = pattern;
        const Span folder = span_cut(&name, "\\");
        if (folder.size < pattern.size && (subfolders != SUBFOLDERS_COUNTED || folder.size == 0 ||
                                           name.size == 0 || span_has(name, '\\')))
            return false;
    }
    return strlen(patterns) <= SPOOL_PATTERN_MOST && !strpbrk(patterns, "/:\"<>|");
}

SpoolFilter spool_filter_read(Config *config, Key pattern, Key subfolders)
{
    SpoolFilter filter = {.subfolders = !config_is_set(config, subfolders) ? SUBFOLDERS_UNSAID
                                        : config->number[subfolders]       ? SUBFOLDERS_COUNTED
                                                                           : SUBFOLDERS_IGNORED};
    Text patterns = TEXT_ON(filter.patterns);
    if (patterns_are_sound(config->text[pattern], filter.subfolders))
        text_add(&patterns, config->text[pattern]);
    else
        config_reject_value(config, pattern, config->origin[pattern], config->text[pattern],
                            "file names with * or ?, such as *.eml or *.eml, *.msg, with no "
                            "space or quote, in at most 127 bytes; where subfolders are counted, "
                            "one may start with its own folder, as Messages\\*");
    return filter;
}

static bool matches(Span pattern, Span name)
{
    /* On a mismatch, the last * takes one more character and the rest is tried again. */
    Span after_star = {0}, name_at_star = {0};
    while (name.size > 0) {
        if (span_take(&pattern, "*")) {
            after_star = pattern;
            name_at_star = name;
        } else if (span_take(&pattern, "?")) {
            span_take_character(&name);
        } else if (pattern.size > 0 && ascii_lower(*pattern.data) == ascii_lower(*name.data)) {
            pattern = span_skip(pattern, 1);
            name = span_skip(name, 1);
        } else if (name_at_star.size > 0) {
            span_take_character(&name_at_star);
            pattern = after_star;
            name = name_at_star;
        } else {
            return false;
        }
    }
    while (span_take(&pattern, "*"))
        continue;
    return pattern.size == 0;
}

/* The path's last name, or with `parts` of 2 that and its folder's. */
static Span tail_of(Span path, unsigned parts)
{
    size_t start = path.size;
    while (start > 0 && (path.data[start - 1] != '\\' || --parts > 0))
        start--;
    return span_skip(path, start);
}

bool spool_name_matches(const char *patterns, Span path)
{
    for (Span rest = span_of(patterns); rest.size > 0;) {
        const Span pattern = next_pattern(&rest);
        /* On Windows *.* has always meant every file, with a dot or without. */
        if (span_is(pattern, "*.*") ||
            matches(pattern, tail_of(path, span_has(pattern, '\\') ? 2 : 1)))
            return true;
    }
    return !*patterns;
}

uint64_t spool_pause_ms(uint64_t cost_ms)
{
    return min_u64(cost_ms * PAUSE_PER_COST, PAUSE_MOST);
}
