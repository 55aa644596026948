/* What outlives a restart, as text. docs/contributing/formats.md gives the formats. */
#include "config/base/stored_lines.h"
#include "monitor/engine/parts.h"

#include <assert.h>

#define CONTACTS_FIRST_LINE "BackPressure contacts 1"
/* A busy server asks all the time. After a crash, its last time is out by this much at most. */
#define CONTACTS_SAVED_EVERY MINUTE

static_assert((size_t)BLOCKS_TEXT_SIZE < (size_t)SAVED_TEXT_SIZE, "each file fits");
static_assert((size_t)WARNED_VOLUMES_TEXT_SIZE < (size_t)SAVED_TEXT_SIZE, "each file fits");
static_assert((size_t)KNOWN_VOLUMES_TEXT_SIZE < (size_t)SAVED_TEXT_SIZE, "each file fits");
static_assert((size_t)WAITING_TEXT_SIZE < (size_t)SAVED_TEXT_SIZE, "each file fits");

static const char *const proof_names[PROOF_COUNT] = {"drill", "alert_test"};

static bool take_level(Span *rest, Level *level)
{
    const int index = span_index(span_trim(span_cut(rest, ",")), level_names, LEVEL_COUNT);
    *level = index < 0 ? LEVEL_NORMAL : (Level)index;
    return index >= 0;
}

static bool read_level(Engine *engine, Span text)
{
    Pressure stored = engine->snapshot.state.pressure;
    bool is_whole = take_level(&text, &stored.overall);
    is_whole &= take_level(&text, &stored.disk);
    is_whole &= take_level(&text, &stored.memory);
    if (engine->snapshot.time == 0)
        engine->snapshot.state.pressure = stored;
    return is_whole;
}

static void write_level(Engine *engine, Text *text)
{
    const Pressure pressure = policy_logged_pressure(&engine->snapshot.state);
    text_format(text, "%-6s,%-6s,%-6s\r\n", level_names[pressure.overall],
                level_names[pressure.disk], level_names[pressure.memory]);
}

static bool read_blocks(Engine *engine, Span text)
{
    static Blocks stored; /* to spare the stack */
    Deferrals *deferrals = &engine->snapshot.deferrals;
    const bool is_whole = blocks_read(&stored, text);
    for (const Block *it = stored.all; it < stored.all + stored.count; it++)
        if (!blocks_find(&deferrals->blocks, span_of(it->who)))
            deferrals->edition += blocks_put(&deferrals->blocks, it);
    return is_whole;
}

static void write_blocks(Engine *engine, Text *text)
{
    blocks_write(&engine->snapshot.deferrals.blocks, text);
}

static bool read_contact(Engine *engine, Span line)
{
    Activity *activity = &engine->snapshot.activity;
    const Span name = span_cut(&line, "\t");
    const int enforcer = span_index(name, enforcer_names, ENFORCER_COUNT);
    const int proof = span_index(name, proof_names, PROOF_COUNT);
    uint64_t time;
    if (!span_to_time(span_cut(&line, "\t"), &time))
        return false;
    if (proof >= 0 && activity->proven_at[proof] == 0)
        engine->saved.proven_at[proof] = activity->proven_at[proof] = time;
    if (enforcer >= 0 && activity->contacts[enforcer].asked_at == 0) {
        engine->saved.asked_at[enforcer] = activity->contacts[enforcer].asked_at = time;
        engine->saved.is_limited[enforcer] = span_is(line, "limited");
        activity->contacts[enforcer].is_limited = span_is(line, "limited");
    }
    return proof >= 0 || enforcer >= 0;
}

static bool read_contacts(Engine *engine, Span text)
{
    StoredLines lines = stored_lines_open(text, CONTACTS_FIRST_LINE);
    for (Span line; stored_lines_next(&lines, &line);)
        if (!read_contact(engine, span_trim(line)))
            lines.is_damaged = true;
    return !lines.is_damaged;
}

static void write_contacts(Engine *engine, Text *text)
{
    const Activity *activity = &engine->snapshot.activity;
    text_add(text, CONTACTS_FIRST_LINE "\r\n");
    for (Enforcer it = 0; it < ENFORCER_COUNT; it++) {
        engine->saved.asked_at[it] = activity->contacts[it].asked_at;
        engine->saved.is_limited[it] = activity->contacts[it].is_limited;
        if (engine->saved.asked_at[it] > 0)
            text_format(text, "%s\t%s\t%s\r\n", enforcer_names[it],
                        time_phrase(engine->saved.asked_at[it]).text,
                        engine->saved.is_limited[it] ? "limited" : "full");
    }
    for (Proof it = 0; it < PROOF_COUNT; it++) {
        engine->saved.proven_at[it] = activity->proven_at[it];
        if (activity->proven_at[it] > 0)
            text_format(text, "%s\t%s\r\n", proof_names[it],
                        time_phrase(activity->proven_at[it]).text);
    }
}

static bool read_volumes(Engine *engine, Span text)
{
    return known_volumes_read(&engine->volumes, text);
}

static void write_volumes(Engine *engine, Text *text)
{
    known_volumes_write(&engine->volumes, text);
}

static bool read_usual(Engine *engine, Span text)
{
    return usual_read(&engine->tally, text);
}

static void write_usual(Engine *engine, Text *text)
{
    usual_write(&engine->tally, text);
}

static bool read_waiting(Engine *engine, Span text)
{
    const bool is_whole = waiting_read(&engine->saved.waiting, text);
    waiting_follow_files(&engine->saved.waiting, &engine->tally);
    return is_whole;
}

static void write_waiting(Engine *engine, Text *text)
{
    waiting_write(&engine->saved.waiting, text);
}

static const struct {
    bool (*read)(Engine *engine, Span text);
    void (*write)(Engine *engine, Text *text);
} files[SAVED_COUNT] = {[SAVED_LEVEL] = {read_level, write_level},
                        [SAVED_BLOCKS] = {read_blocks, write_blocks},
                        [SAVED_CONTACTS] = {read_contacts, write_contacts},
                        [SAVED_VOLUMES] = {read_volumes, write_volumes},
                        [SAVED_WARNINGS] = {volume_warnings_read, volume_warnings_write},
                        [SAVED_USUAL] = {read_usual, write_usual},
                        [SAVED_WAITING] = {read_waiting, write_waiting}};

bool engine_read_saved(Engine *engine, SavedFile file, Span text)
{
    return files[file].read(engine, text);
}

void engine_write_saved(Engine *engine, SavedFile file, Text *text)
{
    files[file].write(engine, text);
}

/* Dates the contacts, and has what is new saved. */
void saved_step(Engine *engine, uint64_t time, bool is_last)
{
    Activity *activity = &engine->snapshot.activity;
    bool has_news = false;
    for (Enforcer it = 0; it < ENFORCER_COUNT; it++) {
        Contact *contact = &activity->contacts[it];
        /* A time from before the clock was set back would never grow old. */
        if (atomic_exchange(&contact->has_just_asked, false) || contact->asked_at > time)
            contact->asked_at = time;
        const uint64_t saved = engine->saved.asked_at[it];
        has_news |= (contact->asked_at != saved &&
                     (is_last || time < saved || time >= saved + CONTACTS_SAVED_EVERY)) ||
                    contact->is_limited != engine->saved.is_limited[it];
    }
    for (Proof it = 0; it < PROOF_COUNT; it++)
        has_news |= activity->proven_at[it] != engine->saved.proven_at[it];
    if (has_news)
        engine->effects->save(SAVED_CONTACTS);
    if (engine->volumes.is_unsaved)
        engine->effects->save(SAVED_VOLUMES);
    engine->volumes.is_unsaved = false;
}
