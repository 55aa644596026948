#include "monitor/trace/row_clock.h"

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
