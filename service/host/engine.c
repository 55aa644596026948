#include "service/host/engine.h"

#include "config/win32/system.h"
#include "eventlog/writer.h"
#include "service/host/loop.h"
#include "service/host/sampler.h"
#include "service/host/settings.h"
#include "service/host/store.h"
#include "service/pipe/server.h"
#include "service/smtp/listeners.h"
#include "service/smtp/session.h"

#include <string.h>

enum {
    STOP_POLL_MS = 10,
    DRAIN_MS = 10000,
    STOP_SAVE_MS = 700,
    STOP_EVENTS_MS = 700,
    PIPE_RETRY_MS = 1000
};

Monitor monitor;

static struct {
    const EngineOptions *options;
    bool in_doubt[DISK_COUNT];
    Timer pipe_retry;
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

    const bool has_new_settings = sample->kind == STEP_START || sample->kind == STEP_RELOAD;
    if (has_new_settings) {
        listeners_update();
        announce(sample->kind);
    }
    note_doubts(sample);
    events_for_step(&before, snapshot, write_event, NULL);
    if (sample->kind == STEP_START ||
        memcmp(&before.pressure, &after->pressure, sizeof before.pressure) != 0)
        store_pressure(after->pressure);
    if (states_differ(&before, after))
        pipe_publish();
    if (has_new_settings || before.refuses_at != after->refuses_at)
        sessions_reconsider();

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
    if (!sessions_are_over())
        engine.stop_by = loop_now() + STOP_SAVE_MS;
    if ((sessions_are_over() && store_is_idle()) || loop_now() >= engine.stop_by)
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
    listeners_stop();
    sessions_stop(loop_now() + DRAIN_MS);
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

static void retry_pipe(Timer *timer)
{
    char buffer[NOTE_SIZE];
    Text why = TEXT_ON(buffer);
    if (pipe_create(engine.options->pipe_name, &why))
        pipe_serve();
    else
        timer_after(timer, PIPE_RETRY_MS);
    engine_set_trouble(TROUBLE_PIPE, why.data);
}

/* Any user can take a pipe's name first. That must not keep a front end, and so the mail, down. */
static bool claim_pipe(void)
{
    const Config *config = monitor.snapshot.config;
    char buffer[NOTE_SIZE];
    Text why = TEXT_ON(buffer);
    if (pipe_create(engine.options->pipe_name, &why))
        return true;
    if (!config->number[KEY_SmtpGateListen] && !config->number[KEY_MilterListen]) {
        event_write(&(Event){EVENT_CANNOT_START, {why.data}});
        return false;
    }
    engine_set_trouble(TROUBLE_PIPE, why.data);
    engine.pipe_retry.fire = retry_pipe;
    timer_after(&engine.pipe_retry, PIPE_RETRY_MS);
    return true;
}

static ExitCode start(const EngineOptions *options)
{
    if (!store_start(options->state_folder))
        return EXIT_NO_RESOURCES;
    const ExitCode code =
        settings_start(options, (SettingsHandlers){on_settings_changed, pipe_finish_reloads});
    if (code != EXIT_CLEAN)
        return code;
    if (!claim_pipe())
        return EXIT_PIPE_TAKEN;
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
