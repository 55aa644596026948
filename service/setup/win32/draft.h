/* A change to a config file: tried first, then written. */
#pragma once

#include "config/edit.h"
#include "monitor/rules/plan.h"

typedef struct {
    char path[PATH_SIZE];
    char *before; /* the file's bytes; NULL if it does not exist */
    size_t before_size;
    char *after;
    size_t after_size;
    Plan *old;            /* of the file as it is; it may have errors */
    Plan *plan;           /* as it would be; it may have errors, and must then not be committed */
    char kept[PATH_SIZE]; /* for an undo, the file that `after` was read from; else "" */
} Draft;

/* Reads the file at an absolute path, which may be missing, and makes the changes in memory. False,
   with a sentence in `problem`, if it cannot, or if the file is missing or empty and its settings
   survive in a copy beside it. Call draft_free either way. */
bool draft_make(Draft *draft, const char *path, const ConfigChange *changes, size_t count,
                Text *problem);
/* The same for going back to what the last commit replaced. */
bool draft_make_undo(Draft *draft, const char *path, Text *problem);
/* True if the file is missing or empty. */
bool draft_lacks_file(const Draft *draft);
/* Adds why such a file is not replaced, and how to get it back from `copy`, which may be NULL. */
void draft_refuse_lost(const Draft *draft, const char *copy, Text *problem);
/* True if any byte would change. */
bool draft_differs(const Draft *draft);
/* Replaces the file in one step, keeping its rights, and keeps the old bytes for an undo. Does
   nothing if no byte would change. */
bool draft_commit(const Draft *draft, Text *problem);
void draft_free(Draft *draft);
