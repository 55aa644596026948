/* Censuses on disk. Each of these blocks. */
#pragma once

#include "config/win32/system.h"
#include "monitor/space/census.h"

/* Returns a Win32 error code. */
DWORD census_save(const char *path, const SpaceTree *tree, uint64_t time);
/* False, with the file, line and cause added to `why`, if it is no whole census. */
bool census_load(const char *path, Census *census, Text *why);

/* The keeper's copy of that day for the volume with that serial number. Days share two weeks of
 * names. */
Path census_kept_path(const char *folder, uint32_t serial, uint64_t time);
/* Loads the keeper's newest that is not after `before`, or else its oldest. False if it has none.
 */
bool census_load_kept(const char *folder, uint32_t serial, uint64_t before, Census *census);
