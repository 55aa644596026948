/* What Exchange says of its own back pressure, in an event or in its diagnostics, and what that
   means for mail. */
#pragma once

#include "monitor/rules/plan.h"

enum {
    EXCHANGE_RESOURCES_MOST = RESOURCES_MOST + 1, /* and the line "Overall Resources" */
    EXCHANGE_LABEL_SIZE = 256,
    EXCHANGE_LINES_SIZE = 16 * 1024,
    LEVEL_UNSTATED = LEVEL_COUNT
};

typedef struct {
    char label[EXCHANGE_LABEL_SIZE];
    char path[PATH_SIZE];
    const Rule *rule; /* NULL if the label is not one that we know */
    bool pressed;
    Level level; /* or LEVEL_UNSTATED */
    bool has_value;
    bool in_percent;
    uint64_t value;
    bool has_mark[MARK_COUNT]; /* a memory limit is MARK_HIGH alone */
    uint64_t marks[MARK_COUNT];
} ExchangeResource;

typedef struct {
    unsigned id; /* 15004 to 15007; 0 for diagnostics, or if the text does not tell */
    bool is_diagnostic;
    bool is_switched_off;
    bool lists_components; /* so a source that is not in `disabled` is accepted */
    Level before, level;   /* or LEVEL_UNSTATED */
    size_t count;
    ExchangeResource resources[EXCHANGE_RESOURCES_MOST];
    /* Lines, each ended by a line feed. */
    char disabled[EXCHANGE_LINES_SIZE];
    char notes[EXCHANGE_LINES_SIZE]; /* the report's other lines */
} ExchangeReport;

/* Reads UTF-8: one event's text, its XML, or the diagnostics. On failure `why` gives the cause. */
bool exchange_event_read(Span input, ExchangeReport *report, Text *why);

/* Exchange's Low is our Normal. LEVEL_UNSTATED for any other word. */
Level exchange_event_level(Span word);
/* Appends a resource with its rule. NULL, with the cause in `why`, past a limit. */
ExchangeResource *exchange_event_add(ExchangeReport *report, Span label, Span path, Text *why);

/* Both take XML that starts at its root element. The second adds an event's ID and strings to
   `lines`, as Event Viewer would show them. */
bool exchange_diagnostic_read(Span xml, ExchangeReport *report, Text *why);
bool exchange_event_unwrap(Span xml, Text *lines, Text *why);
/* The same meters as PowerShell lists them, a line "Name : value" for each property. */
bool exchange_meters_read(Span list, ExchangeReport *report, Text *why);

typedef enum { REFUSED_UNSTATED, REFUSED_NO, REFUSED_YES } ExchangeRefusal;
ExchangeRefusal exchange_event_refusal(const ExchangeReport *report, Source source);

/* Each adds sentences with no line feed. `volume` is the resource's as measured here, if it was;
   `defaults` is a plan of the rules Exchange2016. A remedy is empty if there is nothing to do. */
void exchange_event_headline(const ExchangeReport *report, Text *text);
void exchange_event_mail(const ExchangeReport *report, Text *text);
void exchange_event_cause(const ExchangeResource *it, Reading volume, const Plan *defaults,
                          Text *text);
void exchange_event_remedy(const ExchangeResource *it, Reading volume, const Plan *defaults,
                           Text *text);
