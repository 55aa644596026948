#include "monitor/wording/exchange_words.h"

#include "monitor/wording/explain.h"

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

void exchange_write_sentences(const Snapshot *snapshot, const char *scope, const char *name,
                              Text *fields)
{
    const ExchangeStatus *exchange = &snapshot->exchange;
    const Level ours = snapshot->state.pressure.overall;
    if (!exchange->product)
        return;
    if (snapshot_exchange_enforces(snapshot))
        explain_say(fields, scope, name,
                    "%s enforces its own back pressure here, by its own level and not by ours.",
                    exchange->product);
    char buffer[SENTENCE_SIZE];
    Text level = TEXT_ON(buffer);
    describe_level(exchange, &level);
    fields_add(fields, scope, name, level.data);
    if (exchange_differs(exchange, ours))
        explain_say(fields, scope, name,
                    "Our level differs: it is %s, by the rules %s. If that lasts, compare our "
                    "config with Exchange's.",
                    level_names[ours], snapshot->plan->set->names[0]);
}

void exchange_write_fields(const Snapshot *snapshot, Text *fields)
{
    const ExchangeStatus *exchange = &snapshot->exchange;
    const ExchangeState state = exchange_state(exchange);
    if (!exchange->product)
        return;
    fields_add(fields, EXCHANGE_SCOPE, "product", exchange->product);
    fields_add(fields, EXCHANGE_SCOPE, "version", exchange->version.text);
    fields_add(fields, EXCHANGE_SCOPE, "state", exchange_state_names[state]);
    if (state == EXCHANGE_STALE || state == EXCHANGE_DIRECTION || state == EXCHANGE_LEVEL) {
        fields_add(fields, EXCHANGE_SCOPE, "time", time_phrase(exchange->event.time).text);
        fields_add(fields, EXCHANGE_SCOPE, "direction", direction(&exchange->event));
    }
    if (state == EXCHANGE_LEVEL) {
        fields_add(fields, EXCHANGE_SCOPE, "level", level_names[exchange->event.level]);
        fields_add_bool(fields, EXCHANGE_SCOPE, "differs",
                        exchange_differs(exchange, snapshot->state.pressure.overall));
    }
}
