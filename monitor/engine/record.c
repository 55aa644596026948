/* What goes into the journal and the traces. */
#include "monitor/engine/parts.h"

#include <string.h>

/* While rows cannot be written, the journal has the state at each change, and at least this often.
 */
#define STATE_EVERY_MS (5 * MINUTE)

void record_note_about(Engine *engine, EntryKind kind, size_t index, const char *note)
{
    RecordState *record = &engine->record;
    if (record->pending_count == COUNT_OF(record->pending))
        return;
    PendingEntry *entry = &record->pending[record->pending_count++];
    entry->kind = kind;
    Text name = TEXT_ON(entry->resource), text = TEXT_ON(entry->note);
    text_add(&name, index == NO_RESOURCE ? "" : engine->snapshot.plan->resources[index].name);
    text_add(&text, note);
}

void engine_note(Engine *engine, EntryKind kind, const char *note)
{
    record_note_about(engine, kind, NO_RESOURCE, note);
}

/* The first entry takes the counts out of `recorded`, if `takes_counts`. */
static void write_entries(Engine *engine, uint64_t time, Recorded *recorded, bool takes_counts)
{
    const Snapshot *snapshot = &engine->snapshot;
    RecordState *record = &engine->record;
    if (record->pending_count == 0)
        return;
    char buffer[RESOURCES_MOST * RESOURCE_NAME_SIZE];
    Text causes = TEXT_ON(buffer);
    trace_add_causes(&causes, snapshot->plan, &snapshot->state);
    for (const PendingEntry *it = record->pending; it < record->pending + record->pending_count;
         it++) {
        JournalEntry entry = {.time = time,
                              .kind = it->kind,
                              .override = snapshot->state.override,
                              .recorded = *recorded,
                              .causes = span_of(*it->resource ? it->resource : causes.data),
                              .note = span_of(it->note)};
        if (!takes_counts)
            entry.recorded.refused_messages = entry.recorded.delayed_messages = 0;
        if (engine->effects->write_entry(&entry) && takes_counts)
            recorded->refused_messages = recorded->delayed_messages = 0;
    }
    record->pending_count = 0;
}

/* An override that ends within a step of another kind gets a row of its own after that step's. */
static void write_rows(Engine *engine, const Sample *sample, Recorded recorded)
{
    RecordState *record = &engine->record;
    if (sample->kind != STEP_OVERRIDE) {
        engine->effects->write_row(&engine->snapshot, sample, &recorded,
                                   sample->kind == STEP_RELOAD ? record->reload_note : "");
        recorded.refused_messages = recorded.delayed_messages = 0;
    }
    if (sample->kind == STEP_OVERRIDE || *record->override_note) {
        Sample override = *sample;
        override.kind = STEP_OVERRIDE;
        engine->effects->write_row(&engine->snapshot, &override, &recorded, record->override_note);
        *record->override_note = '\0';
    }
}

static Recorded take_state(const Engine *engine)
{
    const Snapshot *snapshot = &engine->snapshot;
    const Outcome outcome = outcome_of(snapshot, snapshot->now);
    uint64_t refused = 0, delayed = 0;
    for (FrontEnd i = 0; i < FRONT_END_COUNT; i++) {
        refused += snapshot->activity.front_ends[i].messages[VERDICT_REJECT];
        delayed += snapshot->activity.front_ends[i].messages[VERDICT_DELAY];
    }
    return (Recorded){.level = snapshot->state.pressure.overall,
                      .refuses_at = snapshot->state.refuses_at,
                      .delay_ms = snapshot->state.delay_ms,
                      .guard = outcome.guard,
                      .flow = outcome.flow,
                      .interval_ms = snapshot->plan->config->number[KEY_ResourceMonitoringInterval],
                      .refused_messages = excess_u64(refused, engine->record.refused),
                      .delayed_messages = excess_u64(delayed, engine->record.delayed)};
}

static void note_exchange(Engine *engine)
{
    const ExchangeStatus *exchange = &engine->snapshot.exchange;
    Phrase *last = &engine->record.exchange;
    if (!exchange->product || *exchange->error)
        return;
    Phrase now;
    Text text = TEXT_ON(now.text);
    const Level level =
        exchange_state(exchange) == EXCHANGE_LEVEL ? exchange->event.level : LEVEL_NORMAL;
    if (exchange->started)
        text_format(&text, "Its own level is %s.", level_names[level]);
    else
        text_add(&text, "Its transport service is not running.");
    if (strcmp(now.text, last->text) != 0 &&
        (*last->text || !exchange->started || level != LEVEL_NORMAL))
        engine_note(engine, ENTRY_EXCHANGE, now.text);
    *last = now;
}

static void note_volume(Engine *engine, size_t index)
{
    const Facts *facts = &engine->snapshot.facts[index];
    char *last = engine->resources[index].volume;
    if (!*facts->volume || *facts->note || strcmp(facts->volume, last) == 0)
        return;
    char buffer[JOURNAL_LINE_SIZE];
    Text note = TEXT_ON(buffer);
    text_format(&note, "%s was on %s, and is now on %s",
                engine->snapshot.plan->resources[index].name, last, facts->volume);
    if (*last)
        record_note_about(engine, ENTRY_MOVED, index, note.data);
    memcpy(last, facts->volume, NOTE_SIZE);
}

static void note_state(Engine *engine, const Recorded *state)
{
    RecordState *record = &engine->record;
    const uint64_t age = engine->snapshot.now - record->state_at;
    const bool has_counts = state->refused_messages + state->delayed_messages > 0;
    if (!record->lacks_rows || state->level != record->last.level ||
        state->flow != record->last.flow || state->guard != record->last.guard ||
        age >= (has_counts ? MINUTE : STATE_EVERY_MS)) {
        engine_note(engine, ENTRY_STATE, "");
        record->state_at = engine->snapshot.now;
    }
}

/* Entries from after the clock was set back are told from earlier ones by following a later one. */
static void mark_clock_set_back(Engine *engine, uint64_t time)
{
    RecordState *record = &engine->record;
    JournalEntry entry = {.time = record->last_time,
                          .kind = ENTRY_STATE,
                          .override = record->last_override,
                          .recorded = record->last,
                          .causes = span_of(""),
                          .note = span_of("")};
    entry.recorded.refused_messages = entry.recorded.delayed_messages = 0;
    if (time < record->last_time && !record->lacks_rows)
        engine->effects->write_entry(&entry);
    record->last_time = time;
    record->last_override = engine->snapshot.state.override;
}

void record_step(Engine *engine, const Sample *sample)
{
    const Snapshot *snapshot = &engine->snapshot;
    RecordState *record = &engine->record;
    if (record->is_stopped)
        return;
    const bool is_wanted = snapshot->plan->config->number[KEY_RecordTraces];
    const bool keeps_rows = is_wanted && !*snapshot->faults[FAULT_RECORDER];
    const Recorded state = take_state(engine);
    Recorded in_journal = state, in_row = state;
    mark_clock_set_back(engine, sample->time);
    note_exchange(engine);
    for (size_t i = 0; i < snapshot->plan->count; i++)
        note_volume(engine, i);
    if (!record->lacks_rows && !keeps_rows)
        engine_note(engine, ENTRY_GAP,
                    is_wanted ? "The journal goes on with what senders meet."
                              : "RecordTraces is false.");
    if (is_wanted && !keeps_rows)
        note_state(engine, &state);
    if (!keeps_rows) {
        in_journal.interval_ms = is_wanted ? max_u64(state.interval_ms, STATE_EVERY_MS) : 0;
        in_row.interval_ms = in_journal.interval_ms;
        in_row.refused_messages = in_row.delayed_messages = 0;
    }
    write_entries(engine, sample->time, &in_journal, !keeps_rows);
    /* Counts wait for the journal's next entry while rows cannot be written. */
    if (keeps_rows || !is_wanted ||
        in_journal.refused_messages + in_journal.delayed_messages == 0) {
        record->refused += state.refused_messages;
        record->delayed += state.delayed_messages;
    }
    write_rows(engine, sample, in_row);
    record->lacks_rows = !keeps_rows;
    record->last = state;
}

void engine_stop(Engine *engine, uint64_t time, const Recorded *lost)
{
    RecordState *record = &engine->record;
    if (record->is_stopped || engine->snapshot.time == 0)
        return;
    record->is_stopped = true;
    Recorded state = take_state(engine);
    /* The front ends have closed, which says nothing of how mail fared until then. */
    state.flow = record->last.flow;
    state.guard = record->last.guard;
    state.interval_ms = 0;
    state.refused_messages += lost->refused_messages;
    state.delayed_messages += lost->delayed_messages;
    engine_note(engine, ENTRY_STOP, "");
    write_entries(engine, max_u64(time, engine->snapshot.time + 1), &state, true);
    saved_step(engine, time, true);
    senders_stop(engine);
}
