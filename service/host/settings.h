/* Keeps the config in force up to date with its files, on a Worker. */
#pragma once

#include "service/host/engine.h"
#include "service/pipe/access.h"

typedef struct {
    /* New settings are in the snapshot. Must lead to settings_applied. */
    void (*changed)(void);
    /* Every reload that was asked for is over; `was_read` is false if memory ran out. */
    void (*reloaded)(bool was_read);
} SettingsHandlers;

/* Loads the config into the snapshot, or failing that the last good one if the host keeps one.
   Writes an event for whatever is wrong. */
ExitCode settings_start(const EngineOptions *options, SettingsHandlers handlers);
void settings_reload(void);
void settings_applied(void);

const Writers *settings_writers(void);
