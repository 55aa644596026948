/* The owner of the service's state. All but core_post_* belong to the loop's thread. */
#pragma once

#include "service/link/link.h"

/* Also the service-specific exit codes. */
typedef enum {
    EXIT_CLEAN = 0,
    EXIT_BAD_CONFIG = 1,
    EXIT_USAGE = 2,
    EXIT_PIPE_TAKEN = 3,
    EXIT_NO_RESOURCES = 4,
} ExitCode;

typedef struct {
    const char *config_path;
    Presence config_presence;
    const char *state_folder; /* NULL keeps nothing */
    bool
        is_installed; /* it has a keeper, and a config with errors gives way to the last good one */
} CoreOptions;

/* Loads the settings, and on success sets *link. loop_create and event_writer_start must have
   succeeded. */
ExitCode core_open(const CoreOptions *options, const CoreLink **link);
/* Samples and publishes until stopped. Subscribers hear in the order given. */
void core_run(const Subscriber *const *subscribers, size_t count);

/* From any thread. */
void core_post_stop(void);
void core_post_reload(void);
