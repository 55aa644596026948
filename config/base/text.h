/* Borrowed text (Span) and text built in a fixed buffer (Text). Neither allocates. All is UTF-8. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member)                                                        \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF_LIKE(string, first) __attribute__((format(gnu_printf, string, first)))
#else
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#endif

#define KB UINT64_C(1024)
#define MB (KB * KB)
#define GB (MB * KB)
#define TB (GB * KB)
#define SECOND UINT64_C(1000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* a - b, or 0 where that would be negative. */
static inline uint64_t excess_u64(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_control(char c)
{
    return (unsigned char)c < ' ' || c == 0x7f;
}

static inline char ascii_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

/* Control characters, and those that break a line or turn its direction. */
static inline bool steers_display(uint32_t c)
{
    return c < ' ' || (c >= 0x7f && c <= 0x9f) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

enum { REPLACEMENT_CHARACTER = 0xfffd };

typedef struct {
    const char *data;
    size_t size;
} Span;

/* The arguments of "%.*s". */
#define SPAN_ARGS(span) (int)(span).size, (span).data

Span span_of(const char *string);
/* Empty if there are fewer bytes than that. */
Span span_skip(Span span, size_t count);
/* Drops white space, no-break spaces included, from both ends. */
Span span_trim(Span span);
/* Comparisons ignore the case of ASCII letters. */
bool span_same(Span a, Span b);
bool span_is(Span span, const char *word);
bool span_starts(Span span, const char *prefix);
bool span_ends(Span span, Span suffix);
bool span_has(Span span, char c);
/* True if that many insertions, deletions, changes or swaps of neighbours turn a into b. */
bool span_is_within_edits(Span a, Span b, size_t edits);
/* If `span` starts with `prefix`, moves past it and returns true. */
bool span_take(Span *span, const char *prefix);
/* Returns what comes before the first of `separators`, or all, and moves `rest` past both. */
Span span_cut(Span *rest, const char *separators);
/* Takes the leading decimal digits. False if there are none or they overflow. */
bool span_take_number(Span *span, uint64_t *number);
/* True if the span is a decimal number and nothing else. */
bool span_to_number(Span span, uint64_t *number);
/* The position of the span among `names`, or -1. */
int span_index(Span span, const char *const *names, size_t count);
/* Takes one character from a span that is not empty. A byte that is not UTF-8 gives U+FFFD. */
uint32_t span_take_character(Span *span);
/* The value of a hexadecimal digit, or -1. */
int hex_digit(char c);

/* Always terminated. What does not fit is dropped at a character boundary, and sets `cut`. */
typedef struct {
    char *data;
    size_t capacity;
    size_t size;
    bool cut;
} Text;

Text text_on(char *buffer, size_t capacity);
#define TEXT_ON(array) text_on(array, sizeof(array))

void text_truncate(Text *text, size_t size);
void text_add(Text *text, const char *string);
void text_add_span(Text *text, Span span);
/* Adds `separator` unless the text is empty, then `string`. */
void text_join(Text *text, const char *separator, const char *string);
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vformat(Text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* Adds what a user wrote, for a message: shortened, with control characters made spaces and
   bytes that are not UTF-8 made U+FFFD. */
void text_add_excerpt(Text *text, Span span);
/* The same, shortened to `most` bytes of the original and not to 100. */
void text_add_line(Text *text, Span span, size_t most);
/* If the text was cut, ends it with `notice`, so that its reader knows. */
void text_mark_cut(Text *text, const char *notice);

typedef enum { ROUND_DOWN, ROUND_UP } Rounding;

/* A short phrase returned by value, to be used as an argument: size_phrase(n, ROUND_UP).text */
typedef struct {
    char text[40];
} Phrase;

/* "21.4 GB". An amount that someone must free is rounded up, so that freeing it is enough. */
Phrase size_phrase(uint64_t bytes, Rounding rounding);
/* "12,345" */
Phrase count_phrase(uint64_t count);
/* "250 ms", "45 s", "12 min", "3 h 5 min", "2 d 4 h". */
Phrase duration_phrase(uint64_t ms);
/* Reads what duration_phrase writes, and "90s", "30m" or "1h30m". A bare number is refused. */
bool span_to_duration(Span span, uint64_t *ms);
/* "2026-01-01T00:00:02Z", with a fraction if the Unix time has one. */
Phrase time_phrase(uint64_t unix_ms);
/* Reads what time_phrase writes. */
bool span_to_time(Span span, uint64_t *unix_ms);
