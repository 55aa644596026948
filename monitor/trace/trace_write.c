#include "monitor/trace/trace.h"

#include <inttypes.h>
#include <string.h>

const char *const step_names[STEP_KIND_COUNT] = {"interval", "start", "reload", "early",
                                                 "override"};

typedef struct {
    TraceCatalog catalog;
    size_t count;
    Column columns[COLUMN_COUNT];
} Layout;

static void place_series(Layout *layout, size_t series)
{
    if (layout->catalog.series[series].measure == MEASURE_DISK)
        layout->columns[layout->count++] = column_of_size(series);
    layout->columns[layout->count++] = column_of_value(series);
}

static void lay_out(const Plan *plan, Layout *layout)
{
    TraceCatalog *catalog = &layout->catalog;
    catalog_start(catalog);
    layout->count = 0;
    layout->columns[layout->count++] = COLUMN_TIME;
    for (Measure measure = 0; measure <= MEASURE_COUNT; measure++) {
        if (measure == MEASURE_PROCESS)
            layout->columns[layout->count++] = COLUMN_MEMORY_SIZE;
        for (size_t i = 0; i < catalog->count; i++)
            if (catalog->series[i].measure == measure)
                place_series(layout, i);
    }
    for (Column column = COLUMN_OVERRIDE; column < COLUMN_FIXED_COUNT; column++)
        layout->columns[layout->count++] = column;
    for (const Resource *it = plan->resources; it < plan->resources + plan->count; it++) {
        const size_t known = catalog->count;
        if (catalog_add(catalog, span_of(it->name), it->measure) == known && known < RESOURCES_MOST)
            place_series(layout, known);
    }
}

Flow trace_implied_flow(const Recorded *recorded)
{
    return recorded->guard == GUARD_ENFORCED
               ? flow_of_decision(recorded->refuses_at, recorded->delay_ms)
               : FLOW_OPEN;
}

void trace_write_header(Text *text, const Plan *plan)
{
    Layout layout;
    lay_out(plan, &layout);
    for (size_t i = 0; i < layout.count; i++)
        text_format(text, "%s%s", column_name(&layout.catalog, layout.columns[i]).text,
                    i + 1 == layout.count ? "\r\n" : ",");
}

/* An empty cell is a failed reading for a disk or memory, and no report for a count. */
static void add_series_cell(Text *text, const Plan *plan, const Sample *sample,
                            const TraceCatalog *catalog, Column column)
{
    const size_t index = (column - COLUMN_FIXED_COUNT) / 2;
    const Series *series = &catalog->series[index];
    const size_t resource = plan_find(plan, span_of(series->name));
    const Reading reading = resource == NO_RESOURCE ? (Reading){0} : sample->readings[resource];
    if (reading.state == READING_TAKEN)
        text_format(text, "%" PRIu64,
                    column == column_of_size(index)   ? reading.size
                    : series->measure == MEASURE_DISK ? reading.size - reading.amount
                                                      : reading.amount);
    else if (reading.state == READING_FAILED)
        text_add(text, series->measure == MEASURE_COUNT ? "failed" : "");
    else
        text_add(text, series->measure == MEASURE_COUNT ? "" : "none");
}

static void add_memory_size(Text *text, const Plan *plan, const Sample *sample)
{
    for (size_t i = 0; i < plan->count; i++)
        if (plan->resources[i].measure == MEASURE_PROCESS && sample->readings[i].size > 0) {
            text_format(text, "%" PRIu64, sample->readings[i].size);
            return;
        }
}

void trace_add_causes(Text *text, const Plan *plan, const State *state)
{
    const char *space = "";
    for (size_t i = 0; i < plan->count; i++)
        if (state->resources[i].level != LEVEL_NORMAL) {
            text_format(text, "%s%s", space, plan->resources[i].name);
            space = " ";
        }
}

void trace_write_row(Text *text, const Plan *plan, const Sample *sample, const State *state,
                     const Recorded *recorded, Span note)
{
    Layout layout;
    lay_out(plan, &layout);
    for (size_t i = 0; i < layout.count; i++) {
        switch (layout.columns[i]) {
        case COLUMN_TIME:
            text_add(text, time_phrase(sample->time).text);
            break;
        case COLUMN_MEMORY_SIZE:
            add_memory_size(text, plan, sample);
            break;
        case COLUMN_OVERRIDE:
            text_add(text, sample->override ? "1" : "0");
            break;
        case COLUMN_LEVEL:
            text_add(text, level_names[state->pressure.overall]);
            break;
        case COLUMN_REFUSING:
            text_add(text, level_names[state->refuses_at]);
            break;
        case COLUMN_DELAY:
            text_format(text, "%" PRIu32, state->delay_ms);
            break;
        case COLUMN_CAUSES:
            trace_add_causes(text, plan, state);
            break;
        case COLUMN_KIND:
            text_add(text, step_names[sample->kind]);
            break;
        case COLUMN_ENFORCED:
            text_add(text, plan->config->number[KEY_EnforceDecisions] ? "1" : "0");
            break;
        case COLUMN_REFUSED_MESSAGES:
            text_format(text, "%" PRIu64, recorded->refused_messages);
            break;
        case COLUMN_DELAYED_MESSAGES:
            text_format(text, "%" PRIu64, recorded->delayed_messages);
            break;
        case COLUMN_INTERVAL:
            text_format(text, "%" PRIu64, recorded->interval_ms);
            break;
        case COLUMN_SPARED:
            text_add(text, sample->spares_queue ? "1" : "");
            break;
        /* These two are empty where the others imply them, which keeps most rows short. */
        case COLUMN_GUARD:
            text_add(text, recorded->guard == GUARD_ENFORCED ? "" : guard_names[recorded->guard]);
            break;
        case COLUMN_MAIL:
            if (recorded->flow != trace_implied_flow(recorded))
                text_add(text, flow_names[recorded->flow]);
            break;
        case COLUMN_NOTE:
            csv_add_text(text, note, TRACE_NOTE_SIZE);
            break;
        default:
            add_series_cell(text, plan, sample, &layout.catalog, layout.columns[i]);
        }
        text_add(text, i + 1 == layout.count ? "\r\n" : ",");
    }
}

uint64_t trace_week_bytes(const Plan *plan)
{
    /* One byte in every row is just under 300 KB a week. A further disk has two cells, and its name
       and a space in Causes for as long as it is above Normal. */
    uint64_t bytes = 72 * MB;
    size_t disks = 0;
    for (const Resource *it = plan->resources; it < plan->resources + plan->count; it++)
        if (it->measure == MEASURE_DISK && ++disks > 2)
            bytes += 9 * MB + (strlen(it->name) + 1) * 300 * KB;
    return bytes;
}
