/* What is known of an Exchange on this machine, and what its last event means. */
#pragma once

#include "monitor/rules/terms.h"

enum { EXCHANGE_ROSE = 15004, EXCHANGE_FELL = 15005, EXCHANGE_ERROR_SIZE = 320 };

/* A change of level that Exchange logged. */
typedef struct {
    uint64_t time; /* Unix ms, in whole seconds; 0 if there is no event */
    bool rose;
    bool has_level; /* false if the words are not English */
    Level level;
} ExchangeLevelEvent;

typedef struct {
    const char *product; /* NULL if there is no Exchange */
    Phrase version;
    uint64_t started;                /* the transport service, in Unix ms; 0 if it is not running */
    char error[EXCHANGE_ERROR_SIZE]; /* why the level cannot be learned, else "" */
    ExchangeLevelEvent event;
} ExchangeStatus;

typedef enum {
    EXCHANGE_UNREADABLE,
    EXCHANGE_STOPPED,
    EXCHANGE_NO_EVENT,
    EXCHANGE_STALE, /* the event is from before the transport service started */
    EXCHANGE_DIRECTION,
    EXCHANGE_LEVEL,
    EXCHANGE_STATE_COUNT
} ExchangeState;
extern const char *const exchange_state_names[EXCHANGE_STATE_COUNT];

const char *exchange_product(uint32_t major, uint32_t minor, uint32_t build);

/* Reads an event of the source MSExchangeTransport. False, with `event` untouched, if it is no
   change of level or its text shows that BackPressure wrote it. */
bool exchange_read_level_event(uint16_t id, uint64_t time, const char *const *strings, size_t count,
                               ExchangeLevelEvent *event);
ExchangeState exchange_state(const ExchangeStatus *exchange);
/* True only if Exchange's level is known, and is not `ours`. */
bool exchange_differs(const ExchangeStatus *exchange, Level ours);
