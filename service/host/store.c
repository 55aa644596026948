#include "service/host/store.h"

#include "config/flatten.h"
#include "config/win32/system.h"
#include "service/host/engine.h"
#include "service/host/worker.h"

#include <stdlib.h>

enum { RETRY_MS = 5000 };

/* What is still to be written. */
typedef struct {
    bool has_pressure;
    Pressure pressure;
    char *config;
} Unsaved;

static struct {
    const char *folder;
    char level_path[PATH_SIZE];
    char config_path[PATH_SIZE];
    Worker worker;
    Timer retry;
    Unsaved waiting;
    Unsaved job;
    DWORD error;
} store;

/* In place and always the same length, so that it works on a full disk. */
static DWORD write_pressure(Pressure pressure)
{
    char buffer[32];
    Text line = TEXT_ON(buffer);
    text_format(&line, "%-6s,%-6s,%-6s\r\n", level_names[pressure.overall],
                level_names[pressure.disk], level_names[pressure.memory]);
    HANDLE file = CreateFileW(wide(store.level_path).text, GENERIC_WRITE, FILE_SHARE_READ, NULL,
                              OPEN_ALWAYS, FILE_FLAG_WRITE_THROUGH, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return GetLastError();
    DWORD written;
    const DWORD error =
        WriteFile(file, line.data, (DWORD)line.size, &written, NULL) ? 0 : GetLastError();
    CloseHandle(file);
    return error;
}

static void save(Worker *worker)
{
    (void)worker;
    CreateDirectoryW(wide(store.folder).text, NULL);
    store.error = store.job.has_pressure ? write_pressure(store.job.pressure) : 0;
    store.job.has_pressure = store.error != 0;
    const DWORD error =
        store.job.config ? file_replace(store.config_path, span_of(store.job.config)) : 0;
    if (error) {
        store.error = error;
    } else {
        free(store.job.config);
        store.job.config = NULL;
    }
}

/* What failed stays in the job, unless something newer replaces it. */
static void submit(Timer *retry)
{
    if (!store.folder || store.worker.busy)
        return;
    timer_cancel(retry);
    if (store.waiting.has_pressure) {
        store.job.has_pressure = true;
        store.job.pressure = store.waiting.pressure;
    }
    if (store.waiting.config) {
        free(store.job.config);
        store.job.config = store.waiting.config;
    }
    store.waiting = (Unsaved){0};
    worker_submit(&store.worker);
}

static void saved(Worker *worker)
{
    (void)worker;
    char buffer[NOTE_SIZE];
    Text trouble = TEXT_ON(buffer);
    if (store.error) {
        text_format(&trouble,
                    "The level and the last good settings cannot be saved in %s: ", store.folder);
        text_add_error(&trouble, store.error);
        timer_after(&store.retry, RETRY_MS);
    }
    engine_set_trouble(TROUBLE_STATE, trouble.data);
    if (store.waiting.has_pressure || store.waiting.config)
        submit(&store.retry);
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
    store.retry.fire = submit;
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
    submit(&store.retry);
}

Config *store_load_last_good(void)
{
    Config *config = config_load(&system_config_io, store.config_path, MUST_EXIST);
    if (config && config->errors.count == 0)
        return config;
    config_free(config);
    return NULL;
}

void store_last_good(const Config *config)
{
    if (!store.folder)
        return;
    free(store.waiting.config);
    store.waiting.config = config_flatten(config);
    submit(&store.retry);
}
