#include "service/alerts/win32/untold_file.h"

#include "config/installation.h"
#include "config/win32/system.h"
#include "monitor/rules/activity.h"
#include "service/io/worker.h"

#include <stdlib.h>
#include <string.h>

#define HEADING "BackPressure alerts 1\t"

enum { FILE_SIZE = 64 * 1024, RETRY_MS = 3000 };

static struct {
    const char *folder;
    Path path;
    char wanted_buffer[FILE_SIZE];
    Text wanted;
    uint64_t retry_at;
    char failure[NOTE_SIZE];
    Worker worker;
    /* The worker's while it is busy. */
    char content[FILE_SIZE];
    size_t size;
    DWORD error;
} untold;

static void write_file(Worker *worker)
{
    (void)worker;
    DWORD size = 0;
    CreateDirectoryW(wide(untold.folder).text, NULL);
    HANDLE file = CreateFileW(wide(untold.path.text).text, GENERIC_WRITE,
                              FILE_SHARE_READ | FILE_SHARE_DELETE, NULL, OPEN_ALWAYS, 0, NULL);
    const bool is_written = file != INVALID_HANDLE_VALUE &&
                            WriteFile(file, untold.content, FILE_SIZE, &size, NULL) &&
                            FlushFileBuffers(file);
    untold.error = !is_written        ? GetLastError()
                   : size < FILE_SIZE ? ERROR_DISK_FULL
                                      : ERROR_SUCCESS;
    if (file != INVALID_HANDLE_VALUE)
        CloseHandle(file);
}

static void on_written(Worker *worker)
{
    (void)worker;
    Text failure = TEXT_ON(untold.failure);
    if (untold.error) {
        text_format(&failure, "%s cannot be written: ", untold.path.text);
        text_add_error(&failure, untold.error);
        untold.retry_at = loop_now() + RETRY_MS;
    }
    untold_file_save();
}

LastRun untold_file_start(const char *state_folder, Span *lines)
{
    char buffer[256];
    Text path = TEXT_ON(untold.path.text), why = TEXT_ON(buffer);
    untold.folder = state_folder;
    untold.wanted = TEXT_ON(untold.wanted_buffer);
    untold.worker = (Worker){.run = write_file, .done = on_written};
    text_format(&path, "%s\\" ALERTS_FILE_NAME, state_folder ? state_folder : "");
    char *data;
    size_t size;
    if (state_folder && system_config_io.read(path.data, &data, &size, &why) == FILE_READ) {
        text_add_span(&untold.wanted, (Span){data, size});
        free(data);
    }
    *lines = span_of(untold.wanted.data);
    return !span_take(lines, HEADING)       ? LAST_RUN_UNKNOWN
           : span_starts(*lines, "running") ? LAST_RUN_CRASHED
                                            : LAST_RUN_STOPPED;
}

Text *untold_file_begin(bool is_stopping)
{
    untold.wanted = TEXT_ON(untold.wanted_buffer);
    text_format(&untold.wanted, HEADING "%s\r\n", is_stopping ? "stopped" : "running");
    return untold.folder ? &untold.wanted : NULL;
}

void untold_file_save(void)
{
    if (untold.worker.busy || loop_now() < untold.retry_at ||
        (!untold.error && untold.size == untold.wanted.size &&
         memcmp(untold.content, untold.wanted.data, untold.size) == 0))
        return;
    untold.size = untold.wanted.size;
    memset(untold.content, ' ', FILE_SIZE);
    memcpy(untold.content, untold.wanted.data, untold.size);
    /* Most servers without alerts never need the thread. */
    if (untold.worker.wake || worker_start(&untold.worker)) {
        worker_submit(&untold.worker);
    } else {
        untold.worker.wake = NULL;
        untold.error = ERROR_NOT_ENOUGH_MEMORY;
    }
}

bool untold_file_is_idle(void)
{
    return !untold.worker.busy;
}

const char *untold_file_failure(void)
{
    return untold.failure;
}
