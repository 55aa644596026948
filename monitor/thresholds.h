/* From keys and a volume's size to the three thresholds. Exact in 64 bits for any size. */
#pragma once

#include "monitor/resource.h"

typedef struct {
    uint64_t amount[MARK_COUNT]; /* the least Reading.amount that reaches each threshold */
    uint64_t shown[MARK_COUNT];  /* the same as a percentage, or a count */
    Key key[MARK_COUNT];         /* where it came from; NO_KEY if derived */
    bool moved[MARK_COUNT];      /* derived, then raised to stay above the one below */
    bool in_bytes;               /* the keys give free space */
    uint64_t formula;            /* what the formula for High gave */
    uint64_t reserve;            /* the space that a disk's formula keeps free */
} Thresholds;

/* `size` is the reading's; it must not be 0, except for a count. */
Thresholds thresholds_for(const Config *config, Resource resource, uint64_t size);
/* True if any key sets one of this disk's thresholds, LogDisk's inherited ones included. */
bool disk_has_thresholds(const Config *config, Resource disk);

/* 100 * part / whole, rounded down. */
uint64_t percent_of(uint64_t part, uint64_t whole);
