#include "monitor/trace/perfmon.h"

#include "monitor/trace/perfmon_cells.h"
#include "monitor/trace/perfmon_header.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* With this percentage free, rounding hardly affects the size that a line implies. */
#define MUCH_FREE 10.0
#define AMOUNT_MOST (1024 * 1024 * TB)
/* How late a sample may be written and still count for the interval that it was meant for. */
#define JITTER_MS (SECOND / 2)
/* What a change of clocks can do. */
#define CLOCK_CHANGE_MS (HOUR + MINUTE)

enum { BREAKS_TOLD_MOST = 10 };

/* What one line says of a resource. */
typedef struct {
    bool has[PERFMON_PART_COUNT];
    PerfmonNumber numbers[PERFMON_PART_COUNT];
} Values;

bool perfmon_start(PerfmonLog *log, const Plan *plan, Span counters, Text *message)
{
    memset(log, 0, sizeof *log);
    log->plan = plan;
    catalog_start(&log->catalog);
    for (size_t i = 0; i < plan->count; i++)
        log->sources[i].series = catalog_add(&log->catalog, span_of(plan->resources[i].name),
                                             plan->resources[i].measure);
    log->held.catalog = &log->catalog;
    log->held.time = log->held.note = span_of("");
    return perfmon_read_names(log, counters, message);
}

bool perfmon_is_surveyed(const PerfmonLog *log)
{
    for (const PerfmonSource *it = log->sources; it < log->sources + log->plan->count; it++)
        if (it->taps[PERFMON_VALUE] && it->taps[PERFMON_PERCENT_FREE] && !it->has_size &&
            it->most_free < MUCH_FREE)
            return false;
    return log->separator != '\0';
}

void perfmon_rewind(PerfmonLog *log, void (*on_row)(void *context, const TraceRow *row),
                    void *context)
{
    log->on_row = on_row;
    log->context = context;
    log->line = log->samples = 0;
    log->separator = '\0';
}

static uint64_t whole(double amount)
{
    return (uint64_t)(fmin(amount, (double)AMOUNT_MOST) + 0.5);
}

/* The survey takes a disk's size from the line with the most free. After it, only a line that
   cannot be of that size changes it: the volume was extended, or shrunk. */
static void learn_size(const PerfmonLog *log, PerfmonSource *source, const Values *values)
{
    const double megabytes = values->numbers[PERFMON_VALUE].value;
    const PerfmonNumber share = values->numbers[PERFMON_PERCENT_FREE];
    if (source->has_size || megabytes < 1 || share.value <= 0)
        return;
    const double known = (double)source->size / (double)MB;
    const double doubt = 2 + known * share.step / 100 + megabytes / 100;
    if (log->on_row ? fabs(known * share.value / 100 - megabytes) > doubt
                    : share.value > source->most_free) {
        source->size = min_u64(whole(megabytes * 100 / share.value), AMOUNT_MOST / MB) * MB;
        source->most_free = share.value;
    }
}

static Reading reading_of(Measure measure, const PerfmonSource *source, const Values *values)
{
    const bool has_value = values->has[PERFMON_VALUE];
    const double number = values->numbers[has_value ? PERFMON_VALUE : PERFMON_PERCENT_FREE].value;
    const uint64_t size = source->size;
    if ((!has_value && !values->has[PERFMON_PERCENT_FREE]) ||
        (measure != MEASURE_COUNT && size == 0))
        return (Reading){.state = READING_ABSENT};
    if (number < 0)
        return (Reading){.state = READING_FAILED};
    const uint64_t amount =
        whole(has_value ? number * (double)source->unit : number * (double)size / 100);
    if (measure == MEASURE_DISK)
        return (Reading){READING_TAKEN, excess_u64(size, amount), size};
    if (measure == MEASURE_MEMORY_LOAD)
        return (Reading){READING_TAKEN, percent_of(excess_u64(size, amount), size), 100};
    return (Reading){READING_TAKEN, amount, size};
}

static TraceResult refuse(size_t column, Span cell, const char *why, Text *message)
{
    text_format(message, "column %" PRIu64 " is \"", (uint64_t)column);
    text_add_excerpt(message, cell);
    text_format(message, "\"; %s", why);
    return TRACE_ERROR;
}

static const char *add_value(const PerfmonLog *log, const PerfmonTap *tap, Span cell,
                             Values *values)
{
    const PerfmonSource *source = &log->sources[tap->resource];
    PerfmonNumber number;
    const char *fault = perfmon_read_number(cell, log->separator, &number);
    if (fault)
        return fault;
    if (tap->part == PERFMON_PERCENT_FREE && number.value > 100)
        return "expected a percentage from 0 to 100";
    if (tap->part == PERFMON_VALUE && source->has_size &&
        log->plan->resources[tap->resource].measure != MEASURE_PROCESS &&
        number.value * (double)source->unit > (double)source->size)
        return "that is more free than the size in --counters";
    values->has[tap->part] = true;
    values->numbers[tap->part].value += number.value;
    values->numbers[tap->part].step = number.step;
    return NULL;
}

/* Reads the cells that follow the time. A line that was cut is not blamed for its last cell. */
static TraceResult read_cells(const PerfmonLog *log, CsvCells *cells, bool ended, Values *values,
                              Text *message)
{
    const PerfmonTap *tap = log->taps;
    bool has_extra = false;
    for (Span cell; csv_next_cell(cells, &cell) && !cells->is_cut;) {
        has_extra |= cells->column > log->width && cell.size > 0;
        for (; tap < log->taps + log->tap_count && tap->column == cells->column; tap++) {
            const char *fault =
                cell.size > 0 ? add_value(log, tap, cell, &values[tap->resource]) : NULL;
            if (fault)
                return refuse(cells->column, cell, fault, message);
        }
    }
    if (!cells->is_cut && !has_extra && cells->column >= log->last_counter)
        return TRACE_ROW;
    if (!ended && !has_extra) {
        text_add(message, "ignoring the last row, which was cut short");
        return TRACE_WARNING;
    }
    text_format(message, "the row has %" PRIu64 " cells and the header has %" PRIu64 "%s",
                (uint64_t)cells->column, (uint64_t)log->width,
                cells->is_cut ? ", and a quote is not closed" : "");
    return TRACE_ERROR;
}

static void give_row(PerfmonLog *log)
{
    log->held.sample.time = log->clock.next;
    log->on_row(log->context, &log->held);
    log->held.sample.kind = STEP_INTERVAL;
    log->clock.next += log->plan->config->number[KEY_ResourceMonitoringInterval];
    log->clock.is_given = true;
}

static void end_stretch(PerfmonLog *log)
{
    if (log->clock.last > 0 && !log->clock.is_given)
        give_row(log);
}

/* A value is held for a few of the log's own intervals. Any longer, and nothing was logging. */
static uint64_t longest_hold(const PerfmonClock *clock)
{
    return clock->spacing == 0
               ? CLOCK_CHANGE_MS
               : min_u64(max_u64(4 * clock->spacing, 15 * MINUTE), DAY + CLOCK_CHANGE_MS);
}

/* Gives the rows that come before a line of that time. */
static TraceResult advance(PerfmonLog *log, uint64_t time, Text *message)
{
    PerfmonClock *clock = &log->clock;
    const uint64_t back = excess_u64(clock->last, time);
    const uint64_t ahead = clock->last > 0 ? excess_u64(time, clock->last) : 0;
    if (back > CLOCK_CHANGE_MS || (back > 0 && clock->went_back)) {
        text_format(message, "the time goes back by %s; the rows must be in order, oldest first",
                    duration_phrase(back).text);
        return TRACE_ERROR;
    }
    const bool is_break = back > 0 || ahead > longest_hold(clock);
    if (is_break || clock->last == 0) {
        end_stretch(log);
        clock->next = time;
        log->held.sample.kind = STEP_START;
    }
    const uint64_t slack =
        min_u64(JITTER_MS, log->plan->config->number[KEY_ResourceMonitoringInterval] / 4);
    while (clock->next + slack < time)
        give_row(log);
    *clock = (PerfmonClock){time, ahead > 0 ? ahead : clock->spacing, clock->next, false, back > 0};
    if (!is_break || ++log->breaks > BREAKS_TOLD_MOST)
        return TRACE_ROW;
    text_format(message, "the time jumps %s by %s, so rating starts afresh here%s",
                back > 0 ? "back" : "ahead", duration_phrase(back + ahead).text,
                log->breaks == BREAKS_TOLD_MOST ? "; further jumps are not listed" : "");
    return TRACE_WARNING;
}

static bool is_blank(CsvCells cells)
{
    for (Span cell; csv_next_cell(&cells, &cell);)
        if (cell.size > 0)
            return false;
    return true;
}

static TraceResult read_sample(PerfmonLog *log, Span line, bool ended, Text *message)
{
    CsvCells cells = {.rest = line, .separator = log->separator};
    if (is_blank(cells))
        return TRACE_NO_ROW;
    Span stamp;
    csv_next_cell(&cells, &stamp);
    uint64_t time = 0;
    const char *fault = perfmon_read_time(stamp, &time);
    if (fault && (ended || !cells.is_done))
        return refuse(1, stamp, fault, message);
    Values values[RESOURCES_MOST];
    memset(values, 0, log->plan->count * sizeof *values);
    TraceResult result = read_cells(log, &cells, ended, values, message);
    if (result != TRACE_ROW)
        return result;
    if (log->on_row)
        result = advance(log, (uint64_t)((int64_t)time + log->bias * (int64_t)MINUTE), message);
    log->samples++;
    for (size_t i = 0; i < log->plan->count; i++) {
        PerfmonSource *source = &log->sources[i];
        learn_size(log, source, &values[i]);
        log->held.sample.readings[source->series] =
            reading_of(log->plan->resources[i].measure, source, &values[i]);
    }
    return result;
}

TraceResult perfmon_read_line(PerfmonLog *log, Span line, bool ended, Text *message)
{
    log->line++;
    if (line.size > PERFMON_LINE_MOST) {
        text_add(message, "the line is longer than 8 MB; keep fewer counters with relog -c");
        return TRACE_ERROR;
    }
    if (perfmon_is_header(line))
        return perfmon_read_header(log, line, message) ? TRACE_NO_ROW : TRACE_ERROR;
    return !log->separator || span_starts(line, "#") ? TRACE_NO_ROW
                                                     : read_sample(log, line, ended, message);
}

bool perfmon_finish(PerfmonLog *log, Text *message)
{
    end_stretch(log);
    if (log->samples == 0)
        text_add(message, "the log has no samples");
    for (size_t i = 0; i < log->plan->count && message->size == 0; i++) {
        const PerfmonSource *it = &log->sources[i];
        if (it->taps[PERFMON_VALUE] && it->taps[PERFMON_PERCENT_FREE] && it->size == 0)
            text_format(message,
                        "no sample has free space on %s, so its size is unknown; give it, as in "
                        "--counters %s" COLUMN_SIZE_ENDING "=100GB",
                        log->plan->resources[i].name, log->plan->resources[i].name);
    }
    return message->size == 0;
}
