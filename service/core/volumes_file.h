/* Keeps the known volumes in the state folder, so that one that is gone after a restart is missed.
 */
#pragma once

#include "monitor/rules/volumes.h"

/* Reads the file into `known`, which must last. Without a state folder nothing is kept. */
bool volumes_file_start(const char *state_folder, KnownVolumes *known);
/* Call at each step. Writes what is unsaved on a Worker, and tries again after a failure. */
void volumes_file_save(void);
bool volumes_file_is_idle(void);
