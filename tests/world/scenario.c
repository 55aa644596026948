/* Drawing a scenario from a seed. */
#include "tests/world/scenario.h"

#include <assert.h>
#include <string.h>

const Kind *const kind_tables[] = {filler_kinds, sender_kinds, admin_kinds, mishap_kinds, NULL};

const ServerKind server_kinds[] = {
    {"Exchange", "Exchange2016", .is_exchange = true, .refusal_code = 452},
    {"Haraka", "General", .asks = true, .can_delay = true, .refusal_code = 452},
    {"hMailServer", "General", .asks = true, .reports_files = true, .refusal_code = 453},
    {"SmarterMail", "General", .refusal_code = 452},
};
const size_t server_kind_count = COUNT_OF(server_kinds);

const char *settings_get(const Settings *settings, const char *key)
{
    for (size_t i = 0; i < settings->count; i++)
        if (strcmp(settings->all[i].key, key) == 0)
            return settings->all[i].value;
    return "";
}

void settings_put(Settings *settings, const char *key, const char *value)
{
    Setting *it = settings->all;
    while (it < settings->all + settings->count && strcmp(it->key, key) != 0)
        it++;
    assert(it < settings->all + SETTINGS_MOST);
    settings->count += it == settings->all + settings->count;
    snprintf(it->key, WORD_SIZE, "%s", key);
    snprintf(it->value, WORD_SIZE, "%s", value);
}

/* Each kind has dice of its own, so that a new row leaves the rest of every seed as it was. */
static Dice dice_for(uint64_t seed, const char *name)
{
    Dice dice = {seed};
    for (; *name; name++)
        dice.state = roll(&dice, 0, UINT64_MAX - 1) + (unsigned char)*name;
    return dice;
}

static void draw_server(Scenario *scenario, Dice *dice)
{
    static const uint64_t sizes[] = {60 * GB, 120 * GB, 500 * GB, 2 * TB};
    const uint64_t pace = roll(dice, 0, 199);
    scenario->server = &PICK(dice, server_kinds);
    scenario->interval = pace == 0    ? 10 * SECOND
                         : pace < 10  ? MINUTE
                         : pace < 100 ? 5 * MINUTE
                                      : 10 * MINUTE;
    scenario->length = 7 * DAY;
    scenario->queue_volume = roll(dice, 0, 1);
    for (size_t i = 0; i < VOLUMES; i++) {
        scenario->volumes[i].size = PICK(dice, sizes);
        scenario->volumes[i].used = scenario->volumes[i].size / GB * roll(dice, 30, 70) / 100 * GB;
        scenario->volumes[i].last_free = chance(dice, 50) ? 2 * MB : 0;
    }
}

static void draw_settings(Settings *settings, Dice *dice)
{
    static const char *const keeps[] = {"10d", "14d", "30d"}, *const leasts[] = {"", "2d", "7d"};
    static const char *const horizons[] = {"", "06:00:00", "1.00:00:00"};
    for (int drive = 'C'; drive < 'C' + VOLUMES; drive++) {
        char key[WORD_SIZE];
        if (chance(dice, 35))
            continue;
        snprintf(key, sizeof key, "Clean.Logs%c.Keep", drive);
        settings_put(settings, key, PICK(dice, keeps));
        snprintf(key, sizeof key, "Clean.Logs%c.KeepAtLeast", drive);
        settings_put(settings, key, PICK(dice, leasts));
    }
    settings_put(settings, "ForecastWarningInterval", PICK(dice, horizons));
    if (chance(dice, 10))
        settings_put(settings, "EnforceDecisions", "false");
    if (chance(dice, 5))
        settings_put(settings, "TakeCensus", "false");
    /* A small queue is quick to fill, and a long interval needs a shallow depth. */
    if (chance(dice, 80)) {
        settings_put(settings, "SubmissionQueueNormalThreshold", "200");
        settings_put(settings, "SubmissionQueueMediumThreshold", "400");
        settings_put(settings, "SubmissionQueueHighThreshold", "800");
        settings_put(settings, "SubmissionQueueHistoryDepth", "4");
    }
}

/* Most that compress have what `bpctl setup --clean` sets. */
static void draw_compression(Scenario *scenario, Dice *dice)
{
    static const Setting usual[] = {{"Compress", "true"}, {"Keep", "30d"}, {"KeepAtLeast", "7d"}};
    for (int drive = 'C'; drive < 'C' + VOLUMES; drive++) {
        const size_t count = chance(dice, 45) ? COUNT_OF(usual) : chance(dice, 35);
        for (size_t i = 0; i < count; i++) {
            char key[2 * WORD_SIZE];
            snprintf(key, sizeof key, "Clean.Logs%c.%s", drive, usual[i].key);
            settings_put(&scenario->settings, key, usual[i].value);
        }
    }
    if (chance(dice, 10))
        settings_put(&scenario->settings, "UnwatchedVolumes", "E:");
}

/* Faults show when two things happen at once, so most things happen near one of two moments. */
static void draw_kind(Scenario *scenario, const Kind *kind, const uint64_t moments[2], Dice *dice)
{
    for (unsigned i = 0; i < kind->most; i++) {
        if (!chance(dice, kind->percent))
            continue;
        assert(scenario->count < HAPPENINGS_MOST);
        Happening *it = &scenario->happenings[scenario->count++];
        const uint64_t near = moments[roll(dice, 0, 1)];
        const uint64_t at = chance(dice, 75) ? roll(dice, near, near + 8 * HOUR)
                                             : roll(dice, MINUTE, scenario->length);
        *it = (Happening){.kind = kind, .at = at / SECOND * SECOND};
        it->volume = chance(dice, 40) ? scenario->queue_volume : roll(dice, 0, VOLUMES - 1);
        if (kind->draw)
            kind->draw(it, scenario, dice);
    }
}

void scenario_draw(Scenario *scenario, uint64_t seed)
{
    Dice dice = dice_for(seed, "server");
    *scenario = (Scenario){0};
    draw_server(scenario, &dice);
    uint64_t moments[2];
    moments[0] = roll(&dice, 6 * HOUR, 3 * DAY);
    moments[1] = roll(&dice, 3 * DAY, 6 * DAY);
    draw_settings(&scenario->settings, &dice);
    dice = dice_for(seed, "compression");
    draw_compression(scenario, &dice);
    for (const Kind *const *table = kind_tables; *table; table++)
        for (const Kind *kind = *table; kind->name; kind++) {
            dice = dice_for(seed, kind->name);
            draw_kind(scenario, kind, moments, &dice);
        }
}
