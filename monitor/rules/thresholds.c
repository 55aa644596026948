#include "monitor/rules/thresholds.h"

#include <assert.h>

/* The least amount that is at least `halves` half-percents of `whole`, for halves up to 200. */
static uint64_t amount_at(uint64_t halves, uint64_t whole)
{
    return whole / 200 * halves + (whole % 200 * halves + 199) / 200;
}

uint64_t percent_of(uint64_t part, uint64_t whole)
{
    if (part <= UINT64_MAX / 100)
        return part * 100 / whole;
    uint64_t percent = 0;
    while (amount_at(2 * (percent + 1), whole) <= part % whole)
        percent++;
    return min_u64(part / whole, UINT64_MAX / 100 - 1) * 100 + percent;
}

static uint64_t formula_percent(const Config *config, uint64_t part, uint64_t whole)
{
    const uint64_t percent = percent_of(part, whole);
    const bool nearest = config->number[KEY_ThresholdRounding] == THRESHOLDS_NEAREST;
    return nearest && percent < 100 && part >= amount_at(2 * percent + 1, whole) ? percent + 1
                                                                                 : percent;
}

uint64_t thresholds_free_reserve(uint64_t size)
{
    return min_u64(min_u64(max_u64(size / 50, 500 * MB), 10 * GB), size / 10);
}

static uint64_t reserve_for(const Config *config, Formula formula, uint64_t size,
                            LogReserve log_reserve)
{
    const uint64_t checkpoints = 3 * config->number[KEY_DatabaseCheckPointDepthMax];
    if (formula == FORMULA_LOG_RESERVE)
        return (log_reserve == LOG_RESERVE_LESSER ? min_u64 : max_u64)(5 * GB, checkpoints);
    if (formula == FORMULA_FREE_SPACE)
        return thresholds_free_reserve(size);
    return formula == FORMULA_RESERVE ? 500 * MB : 0;
}

/* Free space goes 1 : 2 : 3 from High to Normal, as far as the keys and the volume leave room. */
static void derive_free_space(const Resource *resource, uint64_t size, Thresholds *t)
{
    const uint64_t *given = resource->given;
    const uint64_t room = given[MARK_MEDIUM]   ? given[MARK_MEDIUM] / 2
                          : given[MARK_NORMAL] ? given[MARK_NORMAL] / 3
                                               : size;
    const uint64_t high = given[MARK_HIGH] ? given[MARK_HIGH] : min_u64(t->reserve, room);
    const uint64_t medium =
        given[MARK_MEDIUM]
            ? given[MARK_MEDIUM]
            : high + min_u64(high, given[MARK_NORMAL] ? excess_u64(given[MARK_NORMAL], high) / 2
                                                      : excess_u64(size, high) / 4);
    t->free[MARK_HIGH] = high;
    t->free[MARK_MEDIUM] = t->free[MARK_EASE] = medium;
    t->free[MARK_NORMAL] = given[MARK_NORMAL]
                               ? given[MARK_NORMAL]
                               : medium + min_u64(medium / 2, excess_u64(size, medium) / 3);
    for (Mark mark = 0; mark < MARK_COUNT; mark++) {
        t->amount[mark] = excess_u64(size, t->free[mark]);
        t->shown[mark] = percent_of(t->amount[mark], size);
    }
}

/* Each size that no key gives is 90% of the one above, or halfway down to the one below. */
static void derive_sizes(const Resource *resource, uint64_t size, Thresholds *t)
{
    const uint64_t *given = resource->given;
    const uint64_t high = given[MARK_HIGH];
    const uint64_t medium =
        given[MARK_MEDIUM] ? given[MARK_MEDIUM]
                           : high - min_u64(high / 10, excess_u64(high, given[MARK_NORMAL]) / 2);
    t->amount[MARK_HIGH] = high;
    t->amount[MARK_MEDIUM] = t->amount[MARK_EASE] = medium;
    t->amount[MARK_NORMAL] = given[MARK_NORMAL] ? given[MARK_NORMAL] : medium - medium / 10;
    for (Mark mark = 0; mark < MARK_COUNT; mark++)
        t->shown[mark] = percent_of(t->amount[mark], size);
}

/* Where a derived mark lies under the one above it. It is 2 points lower, or with usual transitions
   it stays at its own until the one above falls, and then falls with it: by as many points, or in
   proportion for a count. */
static uint64_t below(const Resource *resource, const Thresholds *t, Mark mark, Mark above)
{
    const uint32_t *usual = resource->rule->usual;
    const uint64_t top = t->shown[above];
    if (usual[mark] == 0)
        return excess_u64(top, 2);
    return min_u64(usual[mark], resource->measure == MEASURE_COUNT
                                    ? top * usual[mark] / usual[above]
                                    : excess_u64(top + usual[mark], usual[above]));
}

static void derive(const Resource *resource, Thresholds *t)
{
    const uint32_t *usual = resource->rule->usual;
    const Key *keys = resource->keys;
    uint64_t *shown = t->shown;
    for (Mark mark = 0; mark < MARK_COUNT; mark++)
        shown[mark] = resource->given[mark];
    if (keys[MARK_HIGH] == NO_KEY)
        shown[MARK_HIGH] =
            max_u64(resource->rule->formula == FORMULA_NONE ? usual[MARK_HIGH] : t->formula, 3);
    if (keys[MARK_HIGH] == NO_KEY && keys[MARK_EASE] != NO_KEY)
        shown[MARK_HIGH] = max_u64(shown[MARK_HIGH], shown[MARK_EASE]);
    if (keys[MARK_MEDIUM] == NO_KEY)
        shown[MARK_MEDIUM] =
            min_u64(max_u64(below(resource, t, MARK_MEDIUM, MARK_HIGH), 2), shown[MARK_HIGH]);
    if (keys[MARK_NORMAL] == NO_KEY)
        shown[MARK_NORMAL] = max_u64(below(resource, t, MARK_NORMAL, MARK_MEDIUM), 1);
    for (Mark mark = MARK_MEDIUM; mark <= MARK_HIGH; mark++)
        if (keys[mark] == NO_KEY && shown[mark] <= shown[mark - 1]) {
            const uint64_t most = mark == MARK_MEDIUM && keys[MARK_HIGH] != NO_KEY
                                      ? shown[MARK_HIGH]
                                  : resource->measure == MEASURE_COUNT ? UINT64_MAX
                                                                       : 100;
            shown[mark] = min_u64(shown[mark - 1] + 1, most);
            t->moved[mark] = true;
        }
    if (keys[MARK_EASE] == NO_KEY)
        shown[MARK_EASE] =
            usual[MARK_EASE] ? max_u64(below(resource, t, MARK_EASE, MARK_HIGH), shown[MARK_MEDIUM])
                             : shown[MARK_MEDIUM];
    /* Derived marks give way, so that the way down from High lies between Normal and High. */
    shown[MARK_EASE] = min_u64(shown[MARK_EASE], shown[MARK_HIGH]);
    shown[MARK_NORMAL] = min_u64(shown[MARK_NORMAL], shown[MARK_EASE]);
}

Thresholds thresholds_with(const Config *config, const Resource *resource, uint64_t size,
                           LogReserve log_reserve)
{
    assert(size > 0 || resource->measure == MEASURE_COUNT);
    Thresholds t = {.reserve = reserve_for(config, resource->rule->formula, size, log_reserve)};
    if (resource->in_bytes || resource->in_sizes) {
        (resource->in_bytes ? derive_free_space : derive_sizes)(resource, size, &t);
        return t;
    }
    if (resource->measure == MEASURE_DISK)
        t.formula = formula_percent(config, excess_u64(size, t.reserve), size);
    else if (resource->rule->formula == FORMULA_MEMORY)
        t.formula = min_u64(75, formula_percent(config, TB, size));
    derive(resource, &t);
    for (Mark mark = 0; mark < MARK_COUNT; mark++)
        t.amount[mark] =
            resource->measure == MEASURE_COUNT ? t.shown[mark] : amount_at(2 * t.shown[mark], size);
    return t;
}

Thresholds thresholds_for(const Config *config, const Resource *resource, uint64_t size)
{
    return thresholds_with(config, resource, size, (LogReserve)config->number[KEY_LogDiskReserve]);
}
