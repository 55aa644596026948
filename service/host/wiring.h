/* The one place that names the core and every front end. */
#pragma once

#include "service/core/core.h"

typedef struct {
    CoreOptions core;
    const char *pipe_name;
    bool console;
    /* If not NULL, called once the pipe answers with the first readings. */
    void (*on_running)(void);
    void (*on_stopping)(void); /* may be NULL; called each second for as long as a stop takes */
} HostOptions;

/* Runs the service until it is stopped. loop_create must have succeeded. */
ExitCode wiring_run(const HostOptions *options);
