/* Sizes, durations and times as people read them. Integers only: printing a float may allocate. */
#include "config/base/text.h"

#include <inttypes.h>

Phrase size_phrase(uint64_t bytes, Rounding rounding)
{
    static const char *const units[] = {"B", "KB", "MB", "GB", "TB"};
    Phrase phrase;
    Text text = TEXT_ON(phrase.text);
    size_t power = 0;
    uint64_t unit = 1;
    for (; power + 1 < COUNT_OF(units) && bytes / unit >= KB; power++)
        unit *= KB;
    const uint64_t tenths =
        bytes / unit * 10 + (bytes % unit * 10 + (rounding == ROUND_UP ? unit - 1 : 0)) / unit;
    text_format(&text, "%" PRIu64, tenths / 10);
    if (tenths % 10 != 0)
        text_format(&text, ".%" PRIu64, tenths % 10);
    text_format(&text, " %s", units[power]);
    return phrase;
}

Phrase count_phrase(uint64_t count)
{
    uint64_t unit = 1;
    while (count / unit >= 1000)
        unit *= 1000;
    Phrase phrase;
    Text text = TEXT_ON(phrase.text);
    text_format(&text, "%" PRIu64, count / unit);
    while ((unit /= 1000) > 0)
        text_format(&text, ",%03" PRIu64, count / unit % 1000);
    return phrase;
}

Phrase duration_phrase(uint64_t ms)
{
    static const struct {
        uint64_t length;
        const char *name;
    } units[] = {{DAY, "d"}, {HOUR, "h"}, {MINUTE, "min"}, {SECOND, "s"}, {1, "ms"}};
    Phrase phrase;
    Text text = TEXT_ON(phrase.text);
    size_t i = 0;
    while (i + 1 < COUNT_OF(units) && ms < units[i].length)
        i++;
    text_format(&text, "%" PRIu64 " %s", ms / units[i].length, ms == 0 ? "s" : units[i].name);
    const uint64_t rest = ms % units[i].length;
    if (ms >= MINUTE && rest >= units[i + 1].length)
        text_format(&text, " %" PRIu64 " %s", rest / units[i + 1].length, units[i + 1].name);
    return phrase;
}

bool span_to_duration(Span span, uint64_t *ms)
{
    static const struct {
        const char *name; /* before any name that it starts with */
        uint64_t length;
    } units[] = {{"ms", 1},     {"minutes", MINUTE}, {"minute", MINUTE}, {"min", MINUTE},
                 {"m", MINUTE}, {"seconds", SECOND}, {"second", SECOND}, {"sec", SECOND},
                 {"s", SECOND}, {"hours", HOUR},     {"hour", HOUR},     {"h", HOUR},
                 {"days", DAY}, {"day", DAY},        {"d", DAY}};
    *ms = 0;
    span = span_trim(span);
    do {
        uint64_t count;
        if (!span_take_number(&span, &count))
            return false;
        span = span_trim(span);
        size_t i = 0;
        while (i < COUNT_OF(units) && !span_take(&span, units[i].name))
            i++;
        if (i == COUNT_OF(units) || count > (UINT64_MAX - *ms) / units[i].length)
            return false;
        *ms += count * units[i].length;
        span = span_trim(span);
    } while (span.size > 0);
    return true;
}

static uint64_t days_before_year(uint64_t year)
{
    const uint64_t leap_days_before_1970 = 477;
    return (year - 1970) * 365 + (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400 -
           leap_days_before_1970;
}

/* The days from 1970 to the first of a month, which counts from 1. */
static uint64_t days_before(uint64_t year, uint64_t month)
{
    static const uint16_t before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
    const bool leap = days_before_year(year + 1) - days_before_year(year) == 366;
    return days_before_year(year) + before[month - 1] + (leap && month > 2 ? 1U : 0U);
}

Phrase time_phrase(uint64_t unix_ms)
{
    const uint64_t days = unix_ms / DAY;
    uint64_t year = 1970 + days / 366;
    uint64_t month = 1;
    while (days_before_year(year + 1) <= days)
        year++;
    while (month < 12 && days_before(year, month + 1) <= days)
        month++;
    Phrase phrase;
    Text text = TEXT_ON(phrase.text);
    text_format(&text, "%04u-%02u-%02uT%02u:%02u:%02u", (unsigned)year, (unsigned)month,
                (unsigned)(days - days_before(year, month) + 1), (unsigned)(unix_ms / HOUR % 24),
                (unsigned)(unix_ms / MINUTE % 60), (unsigned)(unix_ms / SECOND % 60));
    if (unix_ms % SECOND != 0)
        text_format(&text, ".%03u", (unsigned)(unix_ms % SECOND));
    text_add(&text, "Z");
    return phrase;
}

bool span_to_time(Span span, uint64_t *unix_ms)
{
    enum { YEAR, MONTH, DATE, HOURS, MINUTES, SECONDS, PARTS };
    static const struct {
        const char *before;
        uint64_t least, most;
    } parts[PARTS] = {{"", 1970, 9999}, {"-", 1, 12}, {"-", 1, 31},
                      {"T", 0, 23},     {":", 0, 59}, {":", 0, 59}};
    uint64_t n[PARTS];
    for (size_t i = 0; i < PARTS; i++)
        if (!span_take(&span, parts[i].before) || !span_take_number(&span, &n[i]) ||
            n[i] < parts[i].least || n[i] > parts[i].most)
            return false;
    if (n[MONTH] < 12 &&
        days_before(n[YEAR], n[MONTH]) + n[DATE] > days_before(n[YEAR], n[MONTH] + 1))
        return false;
    uint64_t ms = 0;
    if (span_take(&span, ".") && (span.size != 4 || !span_take_number(&span, &ms)))
        return false;
    *unix_ms = (days_before(n[YEAR], n[MONTH]) + n[DATE] - 1) * DAY + n[HOURS] * HOUR +
               n[MINUTES] * MINUTE + n[SECONDS] * SECOND + ms;
    return span_is(span, "Z");
}
