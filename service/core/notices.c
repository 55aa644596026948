#include "service/core/notices.h"

#include "eventlog/forecast_event.h"
#include "eventlog/win32/writer.h"
#include "monitor/trace/trace.h"
#include "monitor/wording/warnings.h"
#include "service/core/journal.h"
#include "service/core/recorder.h"

static void write_event(void *unused, const Event *event)
{
    (void)unused;
    event_write(event);
}

/* Says which settings are in force, with all that is doubtful about them. */
static void announce(const Snapshot *snapshot, StepKind kind)
{
    char buffer[EVENT_TEXT_SIZE];
    Text warnings = TEXT_ON(buffer);
    text_add(&warnings, "\n");
    warnings_list(snapshot, &warnings);
    const ConfigFile *file = &snapshot->plan->config->files[0];
    const char *origin = file->missing ? "(no file: defaults)" : file->path;
    event_write(kind == STEP_START ? &(Event){EVENT_STARTED, {BP_VERSION, origin, warnings.data}}
                                   : &(Event){EVENT_CONFIG_RELOADED, {origin, warnings.data}});
}

/* A reading can come with a doubt: a queue folder that vanished is measured at its parent, a
   process is not running, one of a count's sources has failed. */
static void note_doubts(Notices *notices, const Snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->plan->count; i++) {
        const ResourceState *it = &snapshot->state.resources[i];
        const char *name = snapshot->plan->resources[i].name;
        const char *note = snapshot->facts[i].note;
        if (it->has_failed)
            continue;
        if (*note && !notices->in_doubt[i])
            event_write(&(Event){EVENT_RESOURCE_IN_DOUBT, {name, note}});
        if (!*note && notices->in_doubt[i])
            event_write(&(Event){EVENT_READABLE, {name}});
        notices->in_doubt[i] = *note != '\0';
    }
}

static void note_clock(Notices *notices, const Snapshot *snapshot, StepKind kind)
{
    const uint64_t expected = notices->time + (snapshot->now - notices->now);
    const uint64_t jump =
        excess_u64(snapshot->time, expected) + excess_u64(expected, snapshot->time);
    if (kind != STEP_START && jump >= MINUTE)
        event_write(
            &(Event){EVENT_CLOCK_JUMPED,
                     {snapshot->time > expected ? "forward" : "back", duration_phrase(jump).text}});
    notices->time = snapshot->time;
    notices->now = snapshot->now;
}

static void tell_recorder(Notices *notices, const Snapshot *snapshot, StepKind kind)
{
    if (kind != STEP_START && kind != STEP_RELOAD)
        return;
    char buffer[TRACE_NOTE_SIZE];
    Text note = TEXT_ON(buffer);
    changes_describe(&notices->changes, snapshot->plan, &note);
    recorder_note(STEP_RELOAD, note.data);
    if (kind == STEP_RELOAD)
        journal_note(ENTRY_CONFIG, note.data);
}

void notices_for_step(Notices *notices, const Snapshot *snapshot, const State *before,
                      StepKind kind)
{
    if (kind == STEP_START || kind == STEP_RELOAD)
        announce(snapshot, kind);
    tell_recorder(notices, snapshot, kind);
    note_clock(notices, snapshot, kind);
    note_doubts(notices, snapshot);
    events_for_step(before, snapshot, write_event, NULL);
}

void notice_of_forecast(const Snapshot *snapshot, size_t index)
{
    event_for_forecast(snapshot, index, write_event, NULL);
    char buffer[JOURNAL_LINE_SIZE];
    Text note = TEXT_ON(buffer);
    const Facts *facts = &snapshot->facts[index];
    text_format(&note, "%s%s%s reaches Medium in about %s.", snapshot->plan->resources[index].name,
                *facts->volume ? " on " : "", facts->volume,
                duration_phrase(facts->outlook.medium_in_ms).text);
    journal_note(ENTRY_FORECAST, note.data);
}
