#include "monitor/trace/history.h"

uint64_t row_clock_advance(RowClock *clock, const Sample *sample, uint64_t interval)
{
    const RowClock before = *clock;
    *clock = (RowClock){true, sample->time};
    if (!before.has_row)
        return 0;
    if (sample->kind == STEP_START)
        return interval;
    /* No interval is longer than an hour: more than that is the clock being set. */
    if (before.time > 0 && sample->time >= before.time &&
        sample->time - before.time <= HOUR + MINUTE)
        return sample->time - before.time;
    return sample->kind == STEP_INTERVAL ? interval : 0;
}

Episode history_add(History *history, const TraceRow *row, uint64_t elapsed)
{
    Episode *open = &history->open;
    const Recorded *outcome = &row->recorded;
    Episode ended = {0};
    open->lasted_ms += elapsed;
    if (history->last.unenforced)
        open->unenforced_ms += elapsed;
    else if (history->last.refuses_at != LEVEL_NORMAL)
        open->refused_ms += elapsed;
    else if (history->last.delay_ms > 0)
        open->delayed_ms += elapsed;
    history->last = *outcome;

    if (open->peak == LEVEL_NORMAL || outcome->level == LEVEL_NORMAL ||
        row->sample.kind == STEP_START) {
        ended = *open;
        *open = (Episode){.began = row->sample.time};
    }
    if (outcome->level > open->peak)
        open->peak = outcome->level;
    for (size_t i = 0; i < RESOURCES_MOST; i++)
        open->causes[i] |= outcome->causes[i];
    return ended;
}
