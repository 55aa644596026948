/* How much memory a process can have, whatever the machine has. */
#pragma once

#include "config/win32/system.h"

/* 2 GB or 4 GB for a 32-bit process. 0 for any other, or if its program cannot be read. */
uint64_t probe_address_space(HANDLE process_id);
