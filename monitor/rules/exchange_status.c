#include "monitor/rules/exchange_status.h"

enum { FIRST_SE_BUILD = 2562 };

const char *const exchange_state_names[EXCHANGE_STATE_COUNT] = {
    [EXCHANGE_UNREADABLE] = "unreadable", [EXCHANGE_STOPPED] = "stopped",
    [EXCHANGE_NO_EVENT] = "no_event",     [EXCHANGE_STALE] = "stale",
    [EXCHANGE_DIRECTION] = "direction",   [EXCHANGE_LEVEL] = "level",
};

const char *exchange_product(uint32_t major, uint32_t minor, uint32_t build)
{
    static const char *const fifteen[] = {"Exchange 2013", "Exchange 2016", "Exchange 2019"};
    if (major == 14)
        return "Exchange 2010";
    if (major != 15 || minor >= COUNT_OF(fifteen))
        return "Exchange";
    return minor == 2 && build >= FIRST_SE_BUILD ? "Exchange SE" : fifteen[minor];
}

/* Our reports end with lines that Exchange never writes, such as "LogDisk is High with ...". */
static bool has_our_lines(Span report)
{
    while (report.size > 0) {
        Span line = span_cut(&report, "\n");
        if (span_starts(line, "Nothing is enforcing"))
            return true;
        span_cut(&line, " ");
        if (span_starts(line, "is Medium") || span_starts(line, "is High"))
            return true;
    }
    return false;
}

bool exchange_read_level_event(uint16_t id, uint64_t time, const char *const *strings, size_t count,
                               ExchangeLevelEvent *event)
{
    if (id != EXCHANGE_ROSE && id != EXCHANGE_FELL)
        return false;
    for (size_t i = 0; i < count; i++)
        if (has_our_lines(span_of(strings[i])))
            return false;
    /* The strings are the old level, the new level and a report. */
    const Span word = span_trim(span_of(count > 1 ? strings[1] : ""));
    const int level =
        span_is(word, "Low") ? LEVEL_NORMAL : span_index(word, level_names, LEVEL_COUNT);
    *event = (ExchangeLevelEvent){time, id == EXCHANGE_ROSE, level >= 0,
                                  level >= 0 ? (Level)level : LEVEL_NORMAL};
    return true;
}

ExchangeState exchange_state(const ExchangeStatus *exchange)
{
    if (*exchange->error)
        return EXCHANGE_UNREADABLE;
    if (exchange->started == 0)
        return EXCHANGE_STOPPED;
    if (exchange->event.time == 0)
        return EXCHANGE_NO_EVENT;
    if (exchange->event.time < exchange->started / SECOND * SECOND)
        return EXCHANGE_STALE;
    return exchange->event.has_level ? EXCHANGE_LEVEL : EXCHANGE_DIRECTION;
}

bool exchange_differs(const ExchangeStatus *exchange, Level ours)
{
    return exchange_state(exchange) == EXCHANGE_LEVEL && exchange->event.level != ours;
}
