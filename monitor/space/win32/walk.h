/* Reads a folder and all below it into a tree. It reads no file and changes nothing. Sizes are what
 * the volume has allocated. */
#pragma once

#include "config/win32/system.h"
#include "monitor/space/tree.h"

/* Lets this process list folders that are closed to it. False if its account does not hold the
   backup privilege, which an elevated administrator does. */
bool space_use_backup_privilege(void);

/* Fills an empty tree, which the caller frees whatever the result. `path` may itself be a junction
   or a mount point; none below it is entered. `progress` may be NULL, and is called a few times a
   second; by returning false it cancels the walk. Returns a Win32 error code if `path` cannot be
   read or memory runs out; a folder below it that cannot be read keeps its own. */
DWORD space_walk(const char *path, SpaceTree *tree, bool (*progress)(const SpaceTree *tree));
