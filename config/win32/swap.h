/* Replacing a config file, and keeping the one that it replaces.

   The old file stays as FILE.undo-DIGEST, where DIGEST is of the bytes that replaced it. That hard
   link needs no room, and the digest shows whether the file has been edited since. */
#pragma once

#include "config/win32/system.h"

typedef struct {
    const char *path;
    Span before; /* what the file must still hold; with NULL data, it must still be missing */
    Span after;
    const char *kept; /* a kept file that holds `after`, to be moved into place; else "" */
} Swap;

/* False, with a sentence in `problem`, if the file is left as it was. A missing file is kept as a
   config with no settings, since the service takes a file that vanishes for an accident. */
bool swap_commit(const Swap *swap, Text *problem);
/* The same for another program's file, of which nothing is kept. The new file gets the access list
   of `model`, if that exists. */
bool swap_without_undo(const Swap *swap, const char *model, Text *problem);
/* Adds the path of the file that `current` replaced. False, with a sentence in `problem`, if none
   is kept or the file has been edited since. */
bool swap_find_kept(const char *path, Span current, Text *kept, Text *problem);
/* Finds a kept file of the config, whatever has become of the config since. */
bool swap_find_any_kept(const char *path, Path *found);
