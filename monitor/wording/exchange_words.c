#include "monitor/wording/exchange_words.h"

static const char *direction(const ExchangeLevelEvent *event)
{
    return event->rose ? "increased" : "decreased";
}

static void describe_level(const ExchangeStatus *exchange, Text *text)
{
    const ExchangeLevelEvent *event = &exchange->event;
    const Phrase time = time_phrase(event->time);
    const ExchangeState state = exchange_state(exchange);
    if (state == EXCHANGE_UNREADABLE)
        text_format(text, "Exchange's level is unknown: %s.", exchange->error);
    else if (state == EXCHANGE_STOPPED)
        text_add(text, "Exchange has no level: its service MSExchangeTransport is not running.");
    else if (state == EXCHANGE_NO_EVENT)
        text_add(text, "Exchange's level is unknown: the Application log has no recent 15004 or "
                       "15005 from it.");
    else if (state == EXCHANGE_STALE)
        text_format(text,
                    "Exchange has logged no level since its transport service started at %s. An "
                    "older event, of %s, is stale.",
                    time_phrase(exchange->started / SECOND * SECOND).text, time.text);
    else if (state == EXCHANGE_DIRECTION)
        text_format(text,
                    "Exchange's pressure %s at %s; the event does not name the level in English.",
                    direction(event), time.text);
    else
        text_format(text, "Exchange's own last level is %s, logged at %s.",
                    level_names[event->level], time.text);
}

static void say(Report *report, const Snapshot *snapshot)
{
    const ExchangeStatus *exchange = &snapshot->exchange;
    if (exchange->started != 0)
        report_say(report, &report->exchange_summary,
                   "%s enforces its own back pressure here, by its own level and not by ours.",
                   exchange->product);
    char buffer[SENTENCE_SIZE];
    Text level = TEXT_ON(buffer);
    describe_level(exchange, &level);
    report_add_line(report, &report->exchange_summary, span_of(level.data));
    if (report->exchange_differs)
        report_say(report, &report->exchange_summary,
                   "Our level differs: it is %s, by the rules %s. If that lasts, compare our "
                   "config with Exchange's.",
                   level_names[report->level], report->rules);
}

void exchange_words_add(Report *report, const Snapshot *snapshot)
{
    const ExchangeStatus *exchange = &snapshot->exchange;
    const ExchangeState state = exchange_state(exchange);
    if (!exchange->product)
        return;
    report->has_exchange = true;
    report->exchange_product = exchange->product;
    report->exchange_version = report_keep(report, span_of(exchange->version.text));
    report->exchange_state = state;
    report->has_exchange_event =
        state == EXCHANGE_STALE || state == EXCHANGE_DIRECTION || state == EXCHANGE_LEVEL;
    report->exchange_time = exchange->event.time;
    report->exchange_direction = direction(&exchange->event);
    report->has_exchange_level = state == EXCHANGE_LEVEL;
    report->exchange_level = exchange->event.level;
    report->exchange_differs = exchange_differs(exchange, report->level);
    say(report, snapshot);
}
