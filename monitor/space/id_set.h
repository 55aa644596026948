/* The files that have been counted, so that a second hard link to one is not. NTFS numbers its
   files densely, so a bit for each is enough. */
#pragma once

#include "config/base/text.h"

typedef struct IdPage IdPage;

/* All zeros at first. */
typedef struct {
    IdPage **pages;
    size_t count;
} IdSet;

/* False if the set had the id. Past 32 MB, or with no memory, every id counts as new. */
bool id_set_add(IdSet *set, uint64_t id);
void id_set_free(IdSet *set);
