/* A small file in the state folder, read at the start and replaced on a Worker. */
#pragma once

#include "config/config.h"
#include "service/io/worker.h"

/* Its owner sets the first five, and leaves the rest all zeros. */
typedef struct {
    const char *name;
    void (*read)(Span text);
    void (*write)(Text *text);
    Text text;     /* room for the longest; the worker's while it is busy */
    bool is_fixed; /* its size never changes, so it is written in place, even on a full disk */

    bool is_unsaved; /* its owner sets this when there is something new */
    const char *folder;
    char path[PATH_SIZE];
    uint64_t retry_at;
    DWORD error;
    Worker worker;
} StateFile;

/* Has `read` called if the file is there. Without a state folder nothing is kept. */
bool state_file_start(StateFile *file, const char *state_folder);
/* Call at each step. Writes what is unsaved, and tries again after a failure. */
void state_file_save(StateFile *file);
