#include "service/host/engine.h"

#include "config/win32/system.h"
#include "eventlog/writer.h"
#include "service/host/loop.h"
#include "service/host/sampler.h"
#include "service/host/settings.h"
#include "service/host/store.h"
#include "service/pipe/server.h"

#include <string.h>

enum { STOP_POLL_MS = 10, STOP_SAVE_MS = 700, STOP_EVENTS_MS = 700 };

Monitor monitor;

static struct {
    const EngineOptions *options;
    bool in_doubt[DISK_COUNT];
    Timer stop_poll;
    uint64_t stop_by;
} engine;

void engine_set_trouble(Trouble trouble, const char *text)
{
    char *current = monitor.snapshot.troubles[trouble];
    if (strncmp(current, text, NOTE_SIZE - 4) == 0)
        return;
    event_write(*text ? &(Event){EVENT_TROUBLE, {text}} : &(Event){EVENT_TROUBLE_ENDED, {current}});
    Text stored = text_on(current, NOTE_SIZE);
    text_add(&stored, text);
}

static void write_event(void *unused, const Event *event)
{
    (void)unused;
    event_write(event);
}

/* Says which settings are in force, with all that is doubtful about them. */
static void announce(StepKind kind)
{
    char buffer[EVENT_TEXT_SIZE];
    Text warnings = TEXT_ON(buffer);
    text_add(&warnings, "\n");
    snapshot_warnings(&monitor.snapshot, &warnings);
    const ConfigFile *file = &monitor.snapshot.config->files[0];
    const char *origin = file->missing ? "(no file: defaults)" : file->path;
    event_write(kind == STEP_START ? &(Event){EVENT_STARTED, {BP_VERSION, origin, warnings.data}}
                                   : &(Event){EVENT_CONFIG_RELOADED, {origin, warnings.data}});
}

/* A queue folder that vanishes is measured at its parent, which may be another disk. */
static void note_doubts(const Sample *sample)
{
    for (Resource disk = 0; disk < DISK_COUNT; disk++) {
        if (sample->readings[disk].state != READING_TAKEN)
            continue;
        const char *note = monitor.snapshot.notes[disk];
        if (*note && !engine.in_doubt[disk])
            event_write(&(Event){EVENT_RESOURCE_IN_DOUBT, {resources[disk].name, note}});
        if (!*note && engine.in_doubt[disk])
            event_write(&(Event){EVENT_READABLE, {resources[disk].name}});
        engine.in_doubt[disk] = *note != '\0';
    }
}

static void on_sample(Sample *sample)
{
    Snapshot *snapshot = &monitor.snapshot;
    const State before = snapshot->state;
    const State *after = &snapshot->state;
    policy_step(&snapshot->state, snapshot->config, sample);
    snapshot->pipe_in_use = pipe_is_in_use();

    if (sample->kind == STEP_START || sample->kind == STEP_RELOAD)
        announce(sample->kind);
    note_doubts(sample);
    events_for_step(&before, snapshot, write_event, NULL);
    if (sample->kind == STEP_START ||
        memcmp(&before.pressure, &after->pressure, sizeof before.pressure) != 0)
        store_pressure(after->pressure);
    if (states_differ(&before, after))
        pipe_publish();

    if (sample->kind == STEP_START) {
        pipe_serve();
        if (engine.options->on_running)
            engine.options->on_running();
    } else if (sample->kind == STEP_RELOAD) {
        settings_applied();
    }
}

static void on_settings_changed(void)
{
    pipe_recheck_writers();
    sampler_reconfigure();
}

static void stop_when_idle(Timer *timer)
{
    if (store_is_idle() || loop_now() >= engine.stop_by)
        loop_quit();
    else
        timer_after(timer, STOP_POLL_MS);
}

static void on_stop(Operation *operation, DWORD bytes, bool succeeded)
{
    (void)operation, (void)bytes, (void)succeeded;
    if (engine.stop_poll.fire)
        return;
    engine.stop_by = loop_now() + STOP_SAVE_MS;
    engine.stop_poll.fire = stop_when_idle;
    timer_after(&engine.stop_poll, 0);
}

static void on_reload(Operation *operation, DWORD bytes, bool succeeded)
{
    (void)operation, (void)bytes, (void)succeeded;
    settings_reload();
}

void engine_post_stop(void)
{
    static Operation stop = {.done = on_stop};
    loop_post(&stop);
}

void engine_post_reload(void)
{
    static Operation reload = {.done = on_reload};
    loop_post(&reload);
}

static ExitCode start(const EngineOptions *options)
{
    if (!store_start(options->state_folder))
        return EXIT_NO_RESOURCES;
    const ExitCode code =
        settings_start(options, (SettingsHandlers){on_settings_changed, pipe_finish_reloads});
    if (code != EXIT_CLEAN)
        return code;
    char buffer[NOTE_SIZE];
    Text why = TEXT_ON(buffer);
    if (!pipe_create(options->pipe_name, &why)) {
        event_write(&(Event){EVENT_CANNOT_START, {why.data}});
        return EXIT_PIPE_TAKEN;
    }
    monitor.snapshot.state.pressure = store_load_pressure();
    sampler_start(on_sample);
    return EXIT_CLEAN;
}

ExitCode engine_run(const EngineOptions *options)
{
    engine.options = options;
    if (!event_writer_start(options->console))
        return EXIT_NO_RESOURCES;
    const ExitCode code = start(options);
    if (code == EXIT_CLEAN) {
        loop_run();
        event_write(&(Event){.id = EVENT_STOPPED});
    } else if (code == EXIT_NO_RESOURCES) {
        event_write(&(Event){EVENT_CANNOT_START, {"There is not enough memory."}});
    }
    event_writer_flush(STOP_EVENTS_MS);
    return code;
}
