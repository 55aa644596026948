#include "service/core/history_feed.h"

#include "config/win32/system.h"
#include "service/core/journal.h"
#include "service/core/recorder.h"

#include <string.h>

/* While rows cannot be written, the journal has the state at each change, and at least this often.
 */
#define STATE_EVERY_MS (5 * MINUTE)

static struct {
    const Snapshot *snapshot;
    uint64_t refused, delayed; /* the front ends' totals, as far as they are in the record */
    Recorded last;
    uint64_t state_at; /* when the journal last had it */
    bool keeps_rows, is_stopped;
    Phrase exchange;
    char volumes[RESOURCES_MOST][NOTE_SIZE];
} feed = {.keeps_rows = true};

bool history_feed_start(const char *state_folder, const Snapshot *snapshot)
{
    feed.snapshot = snapshot;
    return recorder_start(state_folder) && journal_start(state_folder, snapshot);
}

bool history_feed_is_idle(void)
{
    return recorder_is_idle() && journal_is_idle();
}

void history_feed_carry(const Plan *old, const Plan *plan)
{
    plan_carry(old, plan, feed.volumes, sizeof *feed.volumes);
}

static Recorded take_state(void)
{
    const Snapshot *snapshot = feed.snapshot;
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
                      .refused_messages = excess_u64(refused, feed.refused),
                      .delayed_messages = excess_u64(delayed, feed.delayed)};
}

static void note_exchange(void)
{
    const ExchangeStatus *exchange = &feed.snapshot->exchange;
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
    if (strcmp(now.text, feed.exchange.text) != 0 &&
        (*feed.exchange.text || !exchange->started || level != LEVEL_NORMAL))
        journal_note(ENTRY_EXCHANGE, now.text);
    feed.exchange = now;
}

static void note_volumes(void)
{
    const Snapshot *snapshot = feed.snapshot;
    for (size_t i = 0; i < snapshot->plan->count; i++) {
        const char *volume = snapshot->facts[i].volume;
        if (!*volume || *snapshot->facts[i].note || strcmp(volume, feed.volumes[i]) == 0)
            continue;
        char buffer[JOURNAL_LINE_SIZE];
        Text note = TEXT_ON(buffer);
        const char *name = snapshot->plan->resources[i].name;
        text_format(&note, "%s was on %s, and is now on %s", name, feed.volumes[i], volume);
        if (*feed.volumes[i])
            journal_note_about(ENTRY_MOVED, name, note.data);
        memcpy(feed.volumes[i], volume, NOTE_SIZE);
    }
}

static void note_state(const Recorded *state)
{
    const uint64_t age = feed.snapshot->now - feed.state_at;
    const bool has_counts = state->refused_messages + state->delayed_messages > 0;
    if (feed.keeps_rows || state->level != feed.last.level || state->flow != feed.last.flow ||
        state->guard != feed.last.guard || age >= (has_counts ? MINUTE : STATE_EVERY_MS)) {
        journal_note(ENTRY_STATE, "");
        feed.state_at = feed.snapshot->now;
    }
}

void history_feed_step(const Sample *sample)
{
    const Snapshot *snapshot = feed.snapshot;
    if (feed.is_stopped)
        return;
    const bool is_wanted = snapshot->plan->config->number[KEY_RecordTraces];
    const bool keeps_rows = is_wanted && !*snapshot->faults[FAULT_RECORDER];
    const Recorded state = take_state();
    Recorded in_journal = state, in_row = state;
    note_exchange();
    note_volumes();
    if (feed.keeps_rows && !keeps_rows)
        journal_note(ENTRY_GAP, is_wanted ? "The journal goes on with what senders meet."
                                          : "RecordTraces is false.");
    if (is_wanted && !keeps_rows)
        note_state(&state);
    if (!keeps_rows) {
        in_journal.interval_ms = is_wanted ? max_u64(state.interval_ms, STATE_EVERY_MS) : 0;
        in_row.interval_ms = in_journal.interval_ms;
        in_row.refused_messages = in_row.delayed_messages = 0;
    }
    journal_flush(sample->time, &in_journal, !keeps_rows);
    /* Counts wait for the journal's next entry while rows cannot be written. */
    if (keeps_rows || !is_wanted ||
        in_journal.refused_messages + in_journal.delayed_messages == 0) {
        feed.refused += state.refused_messages;
        feed.delayed += state.delayed_messages;
    }
    recorder_add(snapshot->plan, sample, &snapshot->state, &in_row);
    feed.keeps_rows = keeps_rows;
    feed.last = state;
}

void history_feed_stop(void)
{
    if (feed.is_stopped || feed.snapshot->time == 0)
        return;
    feed.is_stopped = true;
    Recorded state = take_state();
    /* The front ends have closed, which says nothing of how mail fared until then. */
    state.flow = feed.last.flow;
    state.guard = feed.last.guard;
    state.interval_ms = 0;
    recorder_add_lost_counts(&state);
    journal_note(ENTRY_STOP, "");
    journal_flush(max_u64(wall_clock_ms(), feed.snapshot->time + 1), &state, true);
}
