/* Who can change a file or a folder, by its access list. */
#pragma once

#include "config/win32/system.h"

/* True if everyone or all users may write there. The handle needs READ_CONTROL. One whose list
 * cannot be read counts as open. */
bool trust_users_can_write(HANDLE handle);
/* False, with the file and the cure added to `why`, if others than administrators could change what
   the config allows to go. */
bool trust_config(const Config *config, Text *why);
