/* The input is a trace. Its rows are replayed, recorded and read back, and summed up as history. */
#include "monitor/trace/history.h"
#include "monitor/wording/chart.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

typedef struct {
    const Plan *plan;
    TraceMatch match;
    State state;
    History history;
    Chart chart;
} Replay;

/* Gives the reader a line that ends in CRLF. */
static TraceResult read_back(TraceReader *reader, const Text *line, TraceRow *row)
{
    char buffer[256];
    Text message = TEXT_ON(buffer);
    REQUIRE(!line->cut);
    return trace_read_line(reader, (Span){line->data, line->size - 2}, true, row, &message);
}

static void check_recorded(const Plan *plan, const Sample *sample, const State *state,
                           const TraceRow *given)
{
    const bool enforced = plan->config->number[KEY_EnforceDecisions];
    char buffer[TRACE_ROW_SIZE];
    Text line = TEXT_ON(buffer);
    TraceReader reader = {0};
    TraceMatch match = {0};
    TraceRow row;
    Sample again;
    trace_write_header(&line, plan);
    REQUIRE(read_back(&reader, &line, &row) == TRACE_NO_ROW);
    line = TEXT_ON(buffer);
    trace_write_row(&line, plan, sample, state, &given->recorded, given->note);
    REQUIRE(read_back(&reader, &line, &row) == TRACE_ROW);
    trace_sample_for(&row, plan, &match, &again);
    REQUIRE(row.sample.time == sample->time && row.sample.kind == sample->kind &&
            row.sample.override == sample->override);
    REQUIRE(row.recorded.refused_messages == given->recorded.refused_messages &&
            row.recorded.delayed_messages == given->recorded.delayed_messages);
    REQUIRE(row.note.size <= given->note.size);
    REQUIRE(enforced ? row.recorded.guard == given->recorded.guard
                     : row.recorded.guard != GUARD_ENFORCED);
    REQUIRE(row.recorded.level == state->pressure.overall &&
            row.recorded.refuses_at == state->refuses_at &&
            row.recorded.delay_ms == state->delay_ms);
    for (size_t resource = 0; resource < plan->count; resource++) {
        const Reading was = sample->readings[resource], is = again.readings[resource];
        REQUIRE(is.state == was.state);
        REQUIRE(is.state != READING_TAKEN || (is.amount == was.amount && is.size == was.size));
        REQUIRE(row.recorded.causes[match.series[resource]] ==
                (state->resources[resource].level != LEVEL_NORMAL));
    }
}

static void take_row(Replay *replay, const TraceRow *row)
{
    State *state = &replay->state;
    Sample sample = {0};
    trace_sample_for(row, replay->plan, &replay->match, &sample);
    policy_step(state, replay->plan, &sample);
    REQUIRE(state->refuses_at <= state->pressure.overall);
    REQUIRE(state->delay_ms <= replay->plan->config->number[KEY_SMTPMaxThrottlingDelayInterval]);
    REQUIRE(!row->sample.override ||
            policy_decide_for(state, SOURCE_INTERNET).verdict == VERDICT_ACCEPT);
    check_recorded(replay->plan, &sample, state, row);
    if (!row->has_record)
        return;
    const Passage passage = history_add(&replay->history, row);
    const Episode *ended = &replay->history.ended;
    REQUIRE(ended->toll.refused_ms + ended->toll.delayed_ms <= ended->lasted_ms);
    chart_add(&replay->chart, row, passage.time, passage.recorded_ms);
    REQUIRE(replay->chart.width > 0 && replay->chart.width <= CHART_WIDTH);
    REQUIRE(replay->chart.cells[replay->chart.width - 1].level >= row->recorded.level);
}

void fuzz(Span input)
{
    Replay replay = {.plan = take_settings(&input), .history.now = 21000 * DAY};
    TraceReader reader = {0};
    char buffer[16 * 1024];
    for (TraceResult result = TRACE_NO_ROW; input.size > 0 && result != TRACE_ERROR;) {
        const Span line = span_cut(&input, "\r\n");
        const bool ended = input.data > line.data + line.size;
        char *copy = exact_copy(line);
        Text message = TEXT_ON(buffer);
        TraceRow row;
        result = trace_read_line(&reader, (Span){copy, line.size}, ended, &row, &message);
        REQUIRE((message.size > 0) == (result == TRACE_WARNING || result == TRACE_ERROR));
        if (result == TRACE_ROW)
            take_row(&replay, &row);
        free(copy);
    }
    Text drawing = TEXT_ON(buffer);
    chart_draw(&replay.chart, &drawing);
    REQUIRE(!drawing.cut && (drawing.size > 0) == replay.history.has_row);
}
