/* From a resource and its size to its four transitions. Exact in 64 bits for any size. */
#pragma once

#include "monitor/rules/plan.h"

typedef struct {
    uint64_t amount[MARK_COUNT]; /* the least Reading.amount that reaches each */
    uint64_t shown[MARK_COUNT];  /* the same as a percentage, or a count */
    uint64_t free[MARK_COUNT];   /* the same as free bytes, if the resource is `in_bytes` */
    bool moved[MARK_COUNT];      /* derived, then raised to stay above the one below */
    uint64_t formula;            /* the percentage that the formula for High gave */
    uint64_t reserve;            /* the space that a disk's formula keeps free */
} Thresholds;

/* `size` is the reading's; it must not be 0, except for a count. */
Thresholds thresholds_for(const Config *config, const Resource *resource, uint64_t size);
/* The same as if the key LogDiskReserve had that value. */
Thresholds thresholds_with(const Config *config, const Resource *resource, uint64_t size,
                           LogReserve log_reserve);

/* The free space at which FORMULA_FREE_SPACE has High, on a volume of that size. */
uint64_t thresholds_free_reserve(uint64_t size);

/* 100 * part / whole, rounded down. */
uint64_t percent_of(uint64_t part, uint64_t whole);
