/* The steps of the installer's custom actions. `folder` ends in a backslash. A step that fails
   says why in `problem`. */
#pragma once

#include "config/win32/system.h"

enum { PROPERTY_COUNT = 3 };

/* Makes the config from the template, unless there is one. `values` are QUEUE_PATH, PROCESS_NAME
   and BASE_CONFIG, empty where not given. */
bool create_config(const char *folder, const Span values[PROPERTY_COUNT], Text *problem);

bool create_state_folder(const char *folder, Text *problem);
/* Leaves the traces. */
void remove_state(const char *folder);

bool register_event_sources(const char *folder, Text *problem);
void unregister_event_sources(void);

/* Restart on failure, a service SID, and no privileges beyond the need. */
bool harden_service(Text *problem);

typedef struct {
    char text[PATH_SIZE];
} Path;

static inline Path path_in(const char *folder, const char *name)
{
    Path path;
    Text text = TEXT_ON(path.text);
    text_format(&text, "%s%s", folder, name);
    return path;
}

static inline bool step_failed(Text *problem, const char *what, DWORD error)
{
    text_format(problem, "Cannot %s: ", what);
    text_add_error(problem, error);
    return false;
}
