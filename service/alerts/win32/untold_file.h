/* state\alerts.txt. It has its room from the start and is written in place, so a full disk cannot
 * stop it. */
#pragma once

#include "config/base/text.h"

typedef enum { LAST_RUN_UNKNOWN, LAST_RUN_STOPPED, LAST_RUN_CRASHED } LastRun;

/* Gives the file's lines, which last until the first untold_file_begin. Without a state folder
 * nothing is kept. */
LastRun untold_file_start(const char *state_folder, Span *lines);
/* A text for the lines that it is to hold, to be followed by untold_file_save. NULL if nothing is
 * kept. */
Text *untold_file_begin(bool is_stopping);
/* Writes them on a worker, unless the file has them already. */
void untold_file_save(void);
bool untold_file_is_idle(void);
/* Why it cannot be written, or "". */
const char *untold_file_failure(void);
