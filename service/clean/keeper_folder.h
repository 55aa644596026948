/* The folder beside the program where the keeper keeps its censuses, its last pass and the record
   of removed files. */
#pragma once

#include "config/win32/system.h"
#include "monitor/clean/pass.h"

/* The folder, or with a name a file in it. */
Path keeper_path(const char *name);
/* Makes it if it is missing, closed to all but administrators and the two services. */
void keeper_folder_make(void);

/* All zeros if there has been none. */
void keeper_read_pass(Pass *pass);
/* Writes in place, so that it works on a full disk. Returns a Win32 error code. */
DWORD keeper_write_pass(const Pass *pass);
