#include "service/core/store.h"

#include "config/win32/system.h"
#include "service/core/faults.h"
#include "service/io/worker.h"

#include <stdlib.h>
#include <string.h>

/* How often a failed write is tried again, and how often files that were written are looked for. */
enum { RETRY_MS = 3000, CHECK_MS = 12000 };

typedef struct {
    bool has_pressure;
    Pressure pressure;
    char *config; /* or NULL */
} Contents;

static struct {
    const char *folder;
    char level_path[PATH_SIZE];
    char config_path[PATH_SIZE];
    Worker worker;
    Timer check;
    Contents waiting; /* what is newer than the job */
    Contents job;     /* what the files should hold */
    bool level_is_saved;
    bool config_is_saved;
    DWORD error;
} store;

/* In place and always the same length, so that it works on a full disk. */
static DWORD write_pressure(Pressure pressure)
{
    char buffer[32];
    Text line = TEXT_ON(buffer);
    text_format(&line, "%-6s,%-6s,%-6s\r\n", level_names[pressure.overall],
                level_names[pressure.disk], level_names[pressure.memory]);
    return file_overwrite(store.level_path, span_of(line.data));
}

static bool exists(const char *path)
{
    return GetFileAttributesW(wide(path).text) != INVALID_FILE_ATTRIBUTES;
}

static void save(Worker *worker)
{
    (void)worker;
    const Contents *job = &store.job;
    store.error = ERROR_SUCCESS;
    store.level_is_saved = !job->has_pressure || (store.level_is_saved && exists(store.level_path));
    store.config_is_saved = !job->config || (store.config_is_saved && exists(store.config_path));
    if (store.level_is_saved && store.config_is_saved)
        return;
    if (!exists(store.folder) && !CreateDirectoryW(wide(store.folder).text, NULL) &&
        GetLastError() != ERROR_ALREADY_EXISTS) {
        store.error = GetLastError();
        return;
    }
    const DWORD level_error = store.level_is_saved ? 0 : write_pressure(job->pressure);
    const DWORD config_error =
        store.config_is_saved ? 0 : file_replace(store.config_path, span_of(job->config));
    store.level_is_saved = level_error == 0;
    store.config_is_saved = config_error == 0;
    store.error = config_error ? config_error : level_error;
}

static void submit(Timer *check)
{
    if (!store.folder || store.worker.busy)
        return;
    timer_cancel(check);
    if (store.waiting.has_pressure) {
        store.job.has_pressure = true;
        store.job.pressure = store.waiting.pressure;
        store.level_is_saved = false;
    }
    if (store.waiting.config) {
        free(store.job.config);
        store.job.config = store.waiting.config;
        store.config_is_saved = false;
    }
    store.waiting = (Contents){0};
    worker_submit(&store.worker);
}

static void saved(Worker *worker)
{
    (void)worker;
    char buffer[NOTE_SIZE];
    Text sentence = TEXT_ON(buffer);
    if (store.error) {
        text_format(&sentence,
                    "The level and the last good settings cannot be saved in %s: ", store.folder);
        text_add_error(&sentence, store.error);
    }
    timer_after(&store.check, store.error ? RETRY_MS : CHECK_MS);
    faults_set(FAULT_STATE, sentence.data);
    if (store.waiting.has_pressure || store.waiting.config)
        submit(&store.check);
}

bool store_start(const char *folder)
{
    if (!folder)
        return true;
    Text level = TEXT_ON(store.level_path);
    Text config = TEXT_ON(store.config_path);
    text_format(&level, "%s\\" LEVEL_FILE_NAME, folder);
    text_format(&config, "%s\\" LAST_GOOD_FILE_NAME, folder);
    store.folder = folder;
    store.check.fire = submit;
    store.worker = (Worker){.run = save, .done = saved};
    return worker_start(&store.worker);
}

bool store_is_idle(void)
{
    return !store.worker.busy;
}

static Level take_level(Span *rest)
{
    const int level = span_index(span_trim(span_cut(rest, ",")), level_names, LEVEL_COUNT);
    return level < 0 ? LEVEL_NORMAL : (Level)level;
}

Pressure store_load_pressure(void)
{
    Pressure pressure = {0};
    char buffer[256];
    Text why = TEXT_ON(buffer);
    char *data;
    size_t size;
    if (store.folder && system_config_io.read(store.level_path, &data, &size, &why) == FILE_READ) {
        Span rest = {data, size};
        pressure.overall = take_level(&rest);
        pressure.disk = take_level(&rest);
        pressure.memory = take_level(&rest);
        free(data);
    }
    return pressure;
}

void store_pressure(Pressure pressure)
{
    store.waiting.has_pressure = true;
    store.waiting.pressure = pressure;
    submit(&store.check);
}

Plan *store_load_last_good(void)
{
    Plan *plan = plan_load(&system_config_io, store.config_path, MUST_EXIST);
    if (plan && plan->config->errors.count == 0)
        return plan;
    plan_free(plan);
    return NULL;
}

char *store_read_last_good(void)
{
    char buffer[256];
    Text why = TEXT_ON(buffer);
    char *data;
    size_t size;
    if (!store.folder || system_config_io.read(store.config_path, &data, &size, &why) != FILE_READ)
        return NULL;
    /* system_config_io leaves room for a terminator. */
    data[size] = '\0';
    store.job.config = _strdup(data);
    store.config_is_saved = true;
    return data;
}

void store_last_good(const char *flat)
{
    if (!store.folder)
        return;
    free(store.waiting.config);
    store.waiting.config = _strdup(flat);
    submit(&store.check);
}
