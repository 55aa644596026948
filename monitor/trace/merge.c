#include "monitor/trace/merge.h"

static bool is_start(const JournalEntry *entry)
{
    return entry->kind == ENTRY_START || entry->kind == ENTRY_CRASH;
}

static bool lets_rows_begin(const JournalEntry *entry, const TraceRow *row)
{
    return row->sample.kind == STEP_START
               ? is_start(entry)
               : entry->kind == ENTRY_FAULT_END || entry->kind == ENTRY_CONFIG;
}

/* The first row of a run, or after a gap, has an entry of its own. All that is before that entry is
   before the row, whatever the clock said. */
static bool has_own_entry_ahead(const Journal *journal, size_t from, const TraceRow *row)
{
    const bool is_first = row->sample.kind == STEP_START || row->follows_gap;
    for (size_t i = from; is_first && i < journal->count; i++)
        if (journal->entries[i].time == row->sample.time &&
            lets_rows_begin(&journal->entries[i], row))
            return true;
    return false;
}

/* The ENTRY_STATE that marks a clock set back has the time of the last row before that. If damage
   took that row, the mark and what precedes it must not wait for that time to come again. */
static bool has_lost_mark_ahead(const Journal *journal, size_t from, const History *history,
                                const TraceRow *row)
{
    const uint64_t last = history->written_time;
    if (!row->follows_damage || row->sample.time >= last)
        return false;
    for (const JournalEntry *it = journal->entries + from;
         it < journal->entries + journal->count && it->time >= last && it->time <= last + HOUR;
         it++)
        if (it->kind == ENTRY_STATE)
            return true;
    return false;
}

/* The rows go on where they left off, so the few that are lost cannot have gone back to the entry's
 * time. */
static bool is_only_damaged(const JournalEntry *entry, const History *history, const TraceRow *row)
{
    const uint64_t last = history->written_time;
    return row->follows_damage && row->sample.kind != STEP_START && row->sample.time > last &&
           row->sample.time - last < excess_u64(last, entry->time);
}

static bool follows_state(const JournalCursor *cursor, const JournalEntry *entry)
{
    return cursor->next > 0 && entry[-1].kind == ENTRY_STATE;
}

/* An ENTRY_STATE is the last entry of its step, so the next entry cannot precede that step's row.
   After a mark, the next may be of the second pass and yet have the same time. */
static bool is_of_a_later_step(const JournalCursor *cursor, const JournalEntry *entry,
                               const TraceRow *row)
{
    return follows_state(cursor, entry) && !cursor->has_broken &&
           entry[-1].time == row->sample.time;
}

/* The clock went back just after a mark, so a later row shows that damage has hidden the break. */
static bool has_passed_mark(const JournalCursor *cursor, const JournalEntry *entry,
                            const TraceRow *row)
{
    return follows_state(cursor, entry) && entry->time < entry[-1].time &&
           row->sample.time > entry[-1].time;
}

/* A clock that is set back passes some times twice. An entry is of the second pass if it is dated
   before the one that it follows, or tells of a start where the rows run on. */
static bool is_due(JournalCursor *cursor, const Journal *journal, const History *history,
                   const TraceRow *row)
{
    const JournalEntry *entry = &journal->entries[cursor->next];
    if (has_own_entry_ahead(journal, cursor->next, row) ||
        has_lost_mark_ahead(journal, cursor->next, history, row))
        return true;
    const bool runs_on = history_is_continued_by(history, row);
    if (has_passed_mark(cursor, entry, row) ||
        (!runs_on && row->sample.time != history->written_time &&
         !is_only_damaged(entry, history, row))) {
        cursor->has_broken = true;
        cursor->waiting = 0;
    }
    if (entry->time > row->sample.time || history_believed_time(history, entry->time) >
                                              history_believed_time(history, row->sample.time))
        return false;
    const bool steps_back = cursor->next > 0 && entry->time < entry[-1].time;
    if ((steps_back && !cursor->has_broken && history->reading_time > 0) ||
        (runs_on && is_start(entry) && entry->time > history->written_time))
        cursor->waiting = entry->number;
    return cursor->waiting != entry->number && !is_of_a_later_step(cursor, entry, row);
}

const JournalEntry *merge_next_entry(JournalCursor *cursor, const Journal *journal,
                                     const History *history, const TraceRow *row)
{
    while (cursor->next < journal->count && journal->entries[cursor->next].number <= cursor->given)
        cursor->next++;
    if (cursor->next == journal->count || (row && !is_due(cursor, journal, history, row)))
        return NULL;
    const JournalEntry *entry = &journal->entries[cursor->next++];
    *cursor = (JournalCursor){.next = cursor->next, .given = entry->number};
    return entry;
}
