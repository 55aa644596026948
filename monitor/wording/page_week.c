#include "monitor/wording/page_week.h"

#include <assert.h>

static_assert(RESOURCES_MOST <= 64, "a set of series is one uint64_t");

const PageRangeInfo page_ranges[RANGE_COUNT] = {
    {"hour", "1 h", HOUR, 15 * MINUTE},
    {"day", "24 h", DAY, 6 * HOUR},
    {"week", "7 days", 7 * DAY, DAY},
};

static uint64_t cell_ms(PageRange range)
{
    return page_ranges[range].length_ms / PAGE_CELLS;
}

uint64_t page_range_start(PageRange range, uint64_t end)
{
    return excess_u64(end / cell_ms(range) + 1, PAGE_CELLS) * cell_ms(range);
}

const PageCell *page_week_cell(const PageWeek *week, PageRange range, uint64_t end, size_t position)
{
    const uint64_t number = page_range_start(range, end) / cell_ms(range) + position;
    const PageCell *cell = &week->cells[range][number % PAGE_CELLS];
    return position < PAGE_CELLS && cell->number == number ? cell : NULL;
}

double page_reading_value(Reading reading)
{
    const double amount = (double)reading.amount;
    return reading.size > 0 ? 100 * amount / (double)reading.size : amount;
}

void page_toll_add(PageToll *sum, PageToll more)
{
    sum->refused_ms += more.refused_ms;
    sum->delayed_ms += more.delayed_ms;
    sum->refused_messages += more.refused_messages;
    sum->delayed_messages += more.delayed_messages;
}

static PageCell *claim_cell(PageWeek *week, PageRange range, uint64_t number)
{
    PageCell *cell = &week->cells[range][number % PAGE_CELLS];
    if (cell->number != number)
        *cell = (PageCell){.number = number};
    return cell;
}

static void mark_cell(PageCell *cell, size_t count, const Sample *sample, const Recorded *outcome)
{
    if (outcome->level > cell->level)
        cell->level = outcome->level;
    cell->override |= sample->override;
    for (size_t i = 0; i < count; i++) {
        const uint64_t bit = UINT64_C(1) << i;
        cell->pressed |= outcome->causes[i] ? bit : 0;
        if (sample->readings[i].state != READING_TAKEN)
            continue;
        const float value = (float)page_reading_value(sample->readings[i]);
        cell->measured |= bit;
        if (value > cell->peaks[i])
            cell->peaks[i] = value;
    }
}

static void add_change(PageWeek *week, uint64_t time, PageChangeKind kind, Span note)
{
    PageChange *change = &week->changes[week->change_count++ % PAGE_CHANGES];
    change->time = time;
    change->kind = kind;
    Text text = TEXT_ON(change->note);
    text_add_span(&text, note);
    text_mark_cut(&text, "...");
}

void page_week_add_damage(PageWeek *week, const char *what)
{
    add_change(week, week->last.time, CHANGE_DAMAGE, span_of(what));
}

static void note_change(PageWeek *week, const TraceRow *row)
{
    const Sample *sample = &row->sample;
    if (sample->kind == STEP_START)
        add_change(week, sample->time, CHANGE_START, row->note);
    else if (sample->kind == STEP_RELOAD)
        add_change(week, sample->time, CHANGE_CONFIG, row->note);
    else if (sample->kind == STEP_OVERRIDE || sample->override != week->last.override)
        add_change(week, sample->time, sample->override ? CHANGE_OVERRIDE : CHANGE_OVERRIDE_END,
                   row->note);
}

/* What senders met between the row before, whose outcome was `before`, and this one. */
static PageToll toll_since(const Recorded *before, const TraceRow *row, uint64_t elapsed)
{
    const bool refused = before->refuses_at != LEVEL_NORMAL;
    if (before->unenforced)
        return (PageToll){0};
    return (PageToll){
        .refused_ms = refused ? elapsed : 0,
        .delayed_ms = !refused && before->delay_ms > 0 ? elapsed : 0,
        .refused_messages = row->recorded.refused_messages,
        .delayed_messages = row->recorded.delayed_messages,
    };
}

/* True if the row begins an episode. */
static bool follow_episodes(PageWeek *week, const TraceRow *row, uint64_t elapsed, PageToll toll)
{
    const bool was_open = week->history.open.peak != LEVEL_NORMAL;
    const Episode ended = history_add(&week->history, row, elapsed);
    if (was_open)
        page_toll_add(&week->open_toll, toll);
    if (ended.peak != LEVEL_NORMAL) {
        week->episodes[week->episode_count++ % PAGE_EPISODES] =
            (PageEpisode){ended, week->open_toll};
        week->open_toll = (PageToll){0};
    }
    return row->recorded.level != LEVEL_NORMAL && (!was_open || ended.peak != LEVEL_NORMAL);
}

void page_week_add(PageWeek *week, const TraceRow *row)
{
    if (!row->has_record)
        return;
    if (week->catalog.count != row->catalog->count)
        week->catalog = *row->catalog;
    const uint64_t time = row->sample.time;
    const Recorded before = week->clock.has_row ? week->history.last : row->recorded;
    const uint64_t elapsed = row_clock_advance(&week->clock, &row->sample, 0);
    const PageToll toll = toll_since(&before, row, elapsed);
    const bool begins = follow_episodes(week, row, elapsed, toll);
    note_change(week, row);
    for (PageRange range = 0; range < RANGE_COUNT; range++) {
        const uint64_t number = time / cell_ms(range);
        /* Cells narrower than the interval are no gap in the record. */
        for (uint64_t n = (time - elapsed) / cell_ms(range) + 1; n < number; n++)
            mark_cell(claim_cell(week, range, n), week->catalog.count, &week->last, &before);
        PageCell *cell = claim_cell(week, range, number);
        mark_cell(cell, week->catalog.count, &row->sample, &row->recorded);
        page_toll_add(&cell->toll, toll);
        cell->episodes += begins;
    }
    week->last = row->sample;
}
