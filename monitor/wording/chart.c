#include "monitor/wording/chart.h"

#include <inttypes.h>

/* ASCII, which every console font and code page has. */
#define RAMP "_.-=*#"

static void merge(ChartCell *into, const ChartCell *other, size_t count)
{
    into->has_rows |= other->has_rows;
    if (other->level > into->level)
        into->level = other->level;
    for (size_t index = 0; index < count; index++) {
        into->has_value[index] |= other->has_value[index];
        into->value[index] = max_u64(into->value[index], other->value[index]);
    }
}

static void halve(Chart *chart)
{
    for (size_t i = 1; i < CHART_WIDTH; i++) {
        const ChartCell cell = chart->cells[i];
        chart->cells[i] = (ChartCell){0};
        merge(&chart->cells[i / 2], &cell, chart->catalog->count);
    }
    chart->cell_ms *= 2;
    chart->width = (chart->width + 1) / 2;
}

static ChartCell cell_of(const TraceRow *row)
{
    ChartCell cell = {.has_rows = true, .level = recorded_level(&row->recorded)};
    for (size_t index = 0; index < row->catalog->count; index++) {
        const Reading *reading = &row->sample.readings[index];
        cell.has_value[index] = reading->state == READING_TAKEN;
        if (cell.has_value[index])
            cell.value[index] =
                reading->size > 0 ? percent_of(reading->amount, reading->size) : reading->amount;
    }
    return cell;
}

static void forget_replaced(Chart *chart)
{
    for (size_t index = 0; index < chart->catalog->count; index++) {
        const uint64_t serial = chart->catalog->series[index].serial;
        for (size_t i = 0; chart->serials[index] != serial && i < CHART_WIDTH; i++) {
            chart->cells[i].has_value[index] = false;
            chart->cells[i].value[index] = 0;
        }
        chart->serials[index] = serial;
    }
}

void chart_add(Chart *chart, const TraceRow *row, uint64_t time, uint64_t elapsed)
{
    if (chart->width == 0)
        *chart = (Chart){.catalog = row->catalog, .from = time, .cell_ms = SECOND / 4};
    forget_replaced(chart);
    /* Rows from after the clock was set back gather in the last cell. */
    chart->to = max_u64(chart->to, time);
    while ((chart->to - chart->from) / chart->cell_ms >= CHART_WIDTH)
        halve(chart);
    const size_t last = (chart->to - chart->from) / chart->cell_ms;
    const ChartCell cell = cell_of(row);
    /* Cells narrower than the interval are no gap in the record. */
    for (size_t i = elapsed > 0 ? min_u64(chart->width, last) : last; i <= last; i++)
        merge(&chart->cells[i], &cell, chart->catalog->count);
    chart->width = last + 1;
}

static void draw_resource(const Chart *chart, size_t index, Text *text)
{
    const ChartCell *end = chart->cells + chart->width;
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (const ChartCell *cell = chart->cells; cell < end; cell++)
        if (cell->has_value[index]) {
            least = min_u64(least, cell->value[index]);
            most = max_u64(most, cell->value[index]);
        }
    if (least > most)
        return;
    text_format(text, "%-15s ", chart->catalog->series[index].name);
    for (const ChartCell *cell = chart->cells; cell < end; cell++) {
        /* A wobble of a point or two must not look like a peak. */
        const uint64_t height =
            percent_of(excess_u64(cell->value[index], least), max_u64(most - least, 10));
        text_format(text, "%c",
                    cell->has_value[index] ? RAMP[height * (sizeof RAMP - 2) / 100] : ' ');
    }
    const char *unit = measure_unit(chart->catalog->series[index].measure);
    text_format(text, "  %" PRIu64 "%s to %" PRIu64 "%s\n", least, unit, most, unit);
}

void chart_draw(const Chart *chart, Text *text)
{
    if (chart->width == 0)
        return;
    text_format(text, "%s to %s; each column is the peak of %s.\n%-16s",
                time_phrase(chart->from / SECOND * SECOND).text,
                time_phrase(chart->to / SECOND * SECOND).text, duration_phrase(chart->cell_ms).text,
                "Level");
    for (size_t i = 0; i < chart->width; i++)
        text_format(text, "%c", chart->cells[i].has_rows ? "_MH"[chart->cells[i].level] : ' ');
    text_add(text, "\n");
    for (size_t index = 0; index < chart->catalog->count; index++)
        draw_resource(chart, index, text);
}
