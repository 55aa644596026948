#include "service/alerts/scrub.h"

#include <string.h>

/* A piece is this many letters and digits of the secret, or all of a shorter word of it. */
enum { PIECE = 6, WORD_LEAST = 3, SHOWN_MOST = 300 };

static bool is_word_character(char c)
{
    return is_digit(c) || (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z') ||
           (unsigned char)c > 0x7f;
}

/* These are in every URL of their kind, and a refusal would make no sense without them. */
static bool is_public(Span word)
{
    static const char *const words[] = {
        "http",      "https",    "com",    "api",     "hook",    "hooks",  "webhook",
        "webhooks",  "services", "token",  "key",     "routing", "spaces", "messages",
        "workflows", "triggers", "manual", "version", "push",    "ping",   "auth"};
    return word.size < WORD_LEAST || span_index(word, words, COUNT_OF(words)) >= 0;
}

static void hide_word(Span words, Span word, bool *is_hidden)
{
    const size_t size = min_u64(word.size, PIECE);
    for (size_t from = 0; from + size <= word.size; from++)
        for (size_t at = 0; at + size <= words.size; at++)
            if (span_same((Span){word.data + from, size}, (Span){words.data + at, size}))
                memset(is_hidden + at, true, size);
}

void scrub_add(Text *text, Span words, const char *secret)
{
    /* It looks a little past what is shown, for a piece that the cut would divide. */
    bool is_hidden[SHOWN_MOST + PIECE] = {false};
    words = span_trim(words);
    words.size = min_u64(words.size, COUNT_OF(is_hidden));
    for (const char *start = secret, *end = secret; *start; start = *end ? end + 1 : end) {
        for (end = start; is_word_character(*end);)
            end++;
        if (!is_public((Span){start, (size_t)(end - start)}))
            hide_word(words, (Span){start, (size_t)(end - start)}, is_hidden);
    }
    for (size_t from = 0, to, end = min_u64(words.size, SHOWN_MOST); from < end; from = to) {
        for (to = from; to < end && is_hidden[to] == is_hidden[from];)
            to++;
        text_add_line(text, is_hidden[from] ? span_of("...") : (Span){words.data + from, to - from},
                      SHOWN_MOST);
    }
}
