#include "service/core/state_file.h"

#include "config/win32/system.h"

#include <stdlib.h>

/* The state folder's other files raise the fault when it cannot be written. */
enum { RETRY_MS = 3000 };

static void write_file(Worker *worker)
{
    StateFile *file = CONTAINER_OF(worker, StateFile, worker);
    CreateDirectoryW(wide(file->folder).text, NULL);
    file->error =
        (file->is_fixed ? file_overwrite : file_replace)(file->path, span_of(file->text.data));
}

static void written(Worker *worker)
{
    StateFile *file = CONTAINER_OF(worker, StateFile, worker);
    file->is_unsaved |= file->error != ERROR_SUCCESS;
    file->retry_at = file->error ? loop_now() + RETRY_MS : 0;
}

bool state_file_start(StateFile *file, const char *state_folder)
{
    if (!state_folder)
        return true;
    Text path = TEXT_ON(file->path);
    text_format(&path, "%s\\%s", state_folder, file->name);
    char *data;
    size_t size;
    if (system_config_io.read(file->path, &data, &size, &file->text) == FILE_READ) {
        file->read((Span){data, size});
        free(data);
    }
    file->folder = state_folder;
    file->worker = (Worker){.run = write_file, .done = written};
    return worker_start(&file->worker);
}

void state_file_save(StateFile *file)
{
    if (!file->folder || !file->is_unsaved || file->worker.busy || loop_now() < file->retry_at)
        return;
    file->text = text_on(file->text.data, file->text.capacity);
    file->write(&file->text);
    file->is_unsaved = false;
    worker_submit(&file->worker);
}
