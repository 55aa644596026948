#include "monitor/thresholds.h"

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

static bool any_set(const Config *config, const Key three[MARK_COUNT])
{
    return config->number[three[0]] || config->number[three[1]] || config->number[three[2]];
}

/* The keys that give a disk thresholds in bytes, or NULL. */
static const Key *free_space_keys(const Config *config, Resource disk)
{
    static const Key own[DISK_COUNT][MARK_COUNT] = {THRESHOLD_KEYS(DatabaseDiskSpaceFree),
                                                    THRESHOLD_KEYS(DatabaseLoggingDiskSpaceFree)};
    if (any_set(config, own[disk]))
        return own[disk];
    const bool inherits = disk == LOG_DISK && !*config->text[KEY_QueueDatabaseLoggingPath] &&
                          !any_set(config, resources[LOG_DISK].thresholds);
    return inherits && any_set(config, own[DATABASE_DISK]) ? own[DATABASE_DISK] : NULL;
}

bool disk_has_thresholds(const Config *config, Resource disk)
{
    return free_space_keys(config, disk) || any_set(config, resources[disk].thresholds);
}

static Thresholds from_free_space(const Config *config, const Key bytes[MARK_COUNT], uint64_t size)
{
    Thresholds t = {.in_bytes = true};
    for (Mark mark = 0; mark < MARK_COUNT; mark++) {
        t.key[mark] = bytes[mark];
        t.amount[mark] = excess(size, config->number[bytes[mark]]);
        t.shown[mark] = percent_of(t.amount[mark], size);
    }
    return t;
}

static void derive(Thresholds *t)
{
    if (t->key[MARK_HIGH] == NO_KEY)
        t->shown[MARK_HIGH] = max_u64(t->formula, 3);
    if (t->key[MARK_MEDIUM] == NO_KEY)
        t->shown[MARK_MEDIUM] = max_u64(t->shown[MARK_HIGH] - 2, 2);
    if (t->key[MARK_NORMAL] == NO_KEY)
        t->shown[MARK_NORMAL] = max_u64(t->shown[MARK_MEDIUM] - 2, 1);
    for (Mark mark = MARK_MEDIUM; mark <= MARK_HIGH; mark++)
        if (t->shown[mark] <= t->shown[mark - 1]) {
            t->shown[mark] = t->shown[mark - 1] + 1;
            t->moved[mark] = true;
        }
}

Thresholds thresholds_for(const Config *config, Resource resource, uint64_t size)
{
    const ResourceInfo *info = &resources[resource];
    Thresholds t = {0};
    if (info->kind == KIND_DISK) {
        const Key *bytes = free_space_keys(config, resource);
        if (bytes)
            return from_free_space(config, bytes, size);
        t.reserve = resource == DATABASE_DISK
                        ? 500 * MB
                        : max_u64(5 * GB, 3 * config->number[KEY_DatabaseCheckPointDepthMax]);
        t.formula = formula_percent(config, excess(size, t.reserve), size);
    } else if (resource == PRIVATE_BYTES) {
        t.formula = min_u64(75, formula_percent(config, TB, size));
    }
    for (Mark mark = 0; mark < MARK_COUNT; mark++) {
        const Key key = info->thresholds[mark];
        t.shown[mark] = key == NO_KEY ? 0 : config->number[key];
        t.key[mark] = t.shown[mark] ? key : NO_KEY;
    }
    derive(&t);
    for (Mark mark = 0; mark < MARK_COUNT; mark++)
        t.amount[mark] =
            info->kind == KIND_COUNT ? t.shown[mark] : amount_at(2 * t.shown[mark], size);
    return t;
}
