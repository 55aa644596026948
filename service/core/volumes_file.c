#include "service/core/volumes_file.h"

#include "config/installation.h"
#include "config/win32/system.h"
#include "service/io/worker.h"

#include <stdlib.h>

/* The state folder's other files raise the fault when it cannot be written. */
enum { RETRY_MS = 3000 };

static struct {
    KnownVolumes *known; /* NULL if nothing is kept */
    uint64_t retry_at;
    Worker worker;
    /* The worker's while it is busy. */
    const char *folder;
    char path[PATH_SIZE];
    char text[KNOWN_VOLUMES_TEXT_SIZE];
    DWORD error;
} saver;

static void write_file(Worker *worker)
{
    (void)worker;
    CreateDirectoryW(wide(saver.folder).text, NULL);
    saver.error = file_replace(saver.path, span_of(saver.text));
}

static void written(Worker *worker)
{
    (void)worker;
    saver.known->is_unsaved |= saver.error != ERROR_SUCCESS;
    saver.retry_at = saver.error ? loop_now() + RETRY_MS : 0;
}

bool volumes_file_start(const char *state_folder, KnownVolumes *known)
{
    if (!state_folder)
        return true;
    Text path = TEXT_ON(saver.path), why = TEXT_ON(saver.text);
    text_format(&path, "%s\\" VOLUMES_FILE_NAME, state_folder);
    char *data;
    size_t size;
    if (system_config_io.read(saver.path, &data, &size, &why) == FILE_READ) {
        known_volumes_read(known, (Span){data, size});
        free(data);
    }
    saver.known = known;
    saver.folder = state_folder;
    saver.worker = (Worker){.run = write_file, .done = written};
    return worker_start(&saver.worker);
}

void volumes_file_save(void)
{
    if (!saver.known || !saver.known->is_unsaved || saver.worker.busy ||
        loop_now() < saver.retry_at)
        return;
    Text text = TEXT_ON(saver.text);
    known_volumes_write(saver.known, &text);
    saver.known->is_unsaved = false;
    worker_submit(&saver.worker);
}

bool volumes_file_is_idle(void)
{
    return !saver.worker.busy;
}
