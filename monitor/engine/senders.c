/* Blocks, the heavy senders and the stuck queue, and what is recorded of them. */
#include "monitor/engine/parts.h"

#include "monitor/rules/flood.h"
#include "monitor/wording/queue_words.h"

static void note_block(Engine *engine, EntryKind kind, const char *note)
{
    engine_note(engine, kind, note);
    engine->snapshot.deferrals.edition++;
    engine->effects->save(SAVED_BLOCKS);
}

static void end_block(Engine *engine, const Block *block, const char *how, const char *by)
{
    char buffer[JOURNAL_LINE_SIZE];
    Text note = TEXT_ON(buffer);
    text_format(&note, "The block of %s %s%s.", block->who, how, by);
    blocks_remove(&engine->snapshot.deferrals.blocks, block);
    note_block(engine, ENTRY_BLOCK_END, note.data);
}

bool engine_set_block(Engine *engine, const Block *block)
{
    Blocks *blocks = &engine->snapshot.deferrals.blocks;
    const Block *known = blocks_find(blocks, span_of(block->who));
    if (block->until == 0 ? !known : !blocks_put(blocks, block))
        return false;
    if (block->until == 0) {
        end_block(engine, known, "was cancelled by ", block->by);
        return true;
    }
    char buffer[2 * JOURNAL_LINE_SIZE];
    Text note = TEXT_ON(buffer);
    text_format(&note, "%s is blocked until %s, by %s.%s%s", block->who,
                time_phrase(block->until / SECOND * SECOND).text, block->by,
                *block->reason ? " The reason given: " : "", block->reason);
    note_block(engine, ENTRY_BLOCK, note.data);
    return true;
}

/* A clock that is set back must not make a block longer. */
static void keep_length(Engine *engine, Block *block, uint64_t time, uint64_t now)
{
    block->until = min_u64(block->until, time + BLOCK_LASTS_MOST_MS);
    if (block->ends_at == 0)
        block->ends_at = now + excess_u64(block->until, time);
    const uint64_t due = time + excess_u64(block->ends_at, now);
    if (block->until > due + MINUTE) {
        block->until = due;
        engine->effects->save(SAVED_BLOCKS);
    }
}

static void save_waiting(Engine *engine, uint64_t time, uint64_t now)
{
    Waiting *saved = &engine->saved.waiting;
    if (!engine->saved.is_waiting_restored)
        return;
    const bool had_any = saved->count > 0;
    waiting_take(saved, &engine->tally, engine->snapshot.plan->config, time, now);
    if (had_any || saved->count > 0)
        engine->effects->save(SAVED_WAITING);
}

static void save_usual(Engine *engine)
{
    if (engine->tally.arrived > 0)
        engine->effects->save(SAVED_USUAL);
}

void senders_stop(Engine *engine)
{
    save_waiting(engine, engine->snapshot.time, engine->snapshot.now);
    save_usual(engine);
}

/* The levels are saved with the shares, so a crash costs only what changed in the last minute. */
static void step_floods(Engine *engine, Sample *sample, uint64_t now)
{
    const Shares *shares = &engine->tally.shares;
    const Deferrals *deferrals = &engine->snapshot.deferrals;
    const uint64_t minute_at = shares->minute_at, hour_at = shares->hour_at,
                   edition = deferrals->edition;
    const bool had_crowd = deferrals->heavy.has_crowd;
    if (!engine->saved.is_waiting_restored)
        engine->saved.is_waiting_restored =
            waiting_restore(&engine->saved.waiting, &engine->tally,
                            flood_see(&engine->snapshot, sample).stores, sample->time, now);
    flood_step(&engine->snapshot, &engine->tally, sample, now);
    /* A crowd that is still refused after a crash must not take in the addresses that it spared. */
    if ((hour_at > 0 && shares->hour_at != hour_at) || (deferrals->heavy.has_crowd && !had_crowd) ||
        (shares->minute_at != minute_at && usual_needs_saving(&engine->tally)))
        save_usual(engine);
    if (shares->minute_at != minute_at || deferrals->edition != edition)
        save_waiting(engine, sample->time, now);
}

void senders_before_policy(Engine *engine, Sample *sample, uint64_t now)
{
    Blocks *blocks = &engine->snapshot.deferrals.blocks;
    for (size_t i = blocks->count; i-- > 0;) {
        keep_length(engine, &blocks->all[i], sample->time, now);
        if (blocks->all[i].until <= sample->time)
            end_block(engine, &blocks->all[i], "has run out", "");
    }
    step_floods(engine, sample, now);
}

/* Many can read the event log and the page, so neither is given the sender's name. */
static void record(Engine *engine, EntryKind kind, ServiceEvent event, const char *sentence)
{
    engine_note(engine, kind, sentence);
    write_event(engine, &(Event){(uint16_t)event, {sentence}});
}

void senders_after_policy(Engine *engine)
{
    const Snapshot *snapshot = &engine->snapshot;
    const HeavySenders *heavy = &snapshot->deferrals.heavy;
    /* A flood is not known to have ended while the shortage that it made cannot be read. */
    const uint64_t mark = heavy->count > 0                         ? heavy->mark + 1
                          : snapshot->state.hidden != LEVEL_NORMAL ? engine->told_heavy
                                                                   : 0;
    flood_judge_queue(&engine->snapshot, &engine->tally);
    const bool is_stuck = snapshot->backlog.state == BACKLOG_STUCK;
    char buffer[NOTE_SIZE];
    Text sentence = TEXT_ON(buffer);
    if (mark != engine->told_heavy && mark > 0) {
        queue_words_of_flood(heavy, NAMES_HIDDEN, &sentence);
        record(engine, ENTRY_FLOOD, EVENT_FLOOD, sentence.data);
    } else if (mark != engine->told_heavy) {
        record(engine, ENTRY_FLOOD_END, EVENT_FLOOD_ENDED, "");
    }
    sentence = TEXT_ON(buffer);
    if (is_stuck && !engine->told_stuck) {
        queue_words_of_backlog(&snapshot->backlog, &sentence);
        record(engine, ENTRY_STUCK, EVENT_STUCK, sentence.data);
    } else if (!is_stuck && engine->told_stuck) {
        record(engine, ENTRY_STUCK_END, EVENT_STUCK_ENDED, "");
    }
    if (heavy->has_presumed != engine->told_doubt)
        engine_note(engine, heavy->has_presumed ? ENTRY_DOUBT : ENTRY_DOUBT_END,
                    !heavy->has_presumed || !heavy->defers_in_doubt
                        ? ""
                        : "Its mail is deferred meanwhile.");
    engine->told_doubt = heavy->has_presumed;
    engine->told_heavy = mark;
    engine->told_stuck = is_stuck;
}
