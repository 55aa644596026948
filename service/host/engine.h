/* The service itself, whichever host runs it. All but engine_post_* belong to the loop's thread. */
#pragma once

#include "monitor/monitor.h"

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
    const char *pipe_name;
    const char *state_folder; /* NULL keeps nothing */
    bool console;
    void (*on_running)(
        void); /* if not NULL, called once the pipe answers with the first readings */
} EngineOptions;

/* Runs until stopped. loop_create must have succeeded. */
ExitCode engine_run(const EngineOptions *options);

/* From any thread. */
void engine_post_stop(void);
void engine_post_reload(void);

extern Monitor monitor;

/* Sets a fault's text, or with "" ends it, and writes an event if that is news. */
void engine_set_trouble(Trouble trouble, const char *text);
