/* The record of removed files, keeper\removed.csv. */
#pragma once

#include "config/win32/system.h"
#include "monitor/clean/clean_plan.h"

#define REMOVALS_FILE_NAME "removed.csv"

/* All zeros at first. */
typedef struct {
    HANDLE file;
    Text unwritten; /* on a full disk, lines wait here for the room that the run makes */
    DWORD error;
} Removals;

/* Call before each removal. False, with `error` set, if it could not be recorded. */
bool removals_are_ready(Removals *removals);
/* `went` is the file's new path, or "" if it was deleted. */
void removals_add(Removals *removals, const CleanFile *file, const char *rule, const char *went);
/* Returns a Win32 error code if lines were lost. */
DWORD removals_close(Removals *removals);
