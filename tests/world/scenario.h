/* A scenario: one server, and all that happens to it. It is drawn from a seed, or read from text.
 */
#pragma once

#include "config/base/text.h"

#include <stdio.h>

enum { VOLUMES = 3, WORD_SIZE = 64, SETTINGS_MOST = 32, HAPPENINGS_MOST = 96 };

typedef struct {
    const char *name; /* as the key MailServer has it */
    const char *rules;
    bool is_exchange, asks, can_delay;
    bool reports_files; /* Haraka does not, as when its delivery is busy, so both ways are run */
    int refusal_code;   /* what its senders get when it is told to refuse */
} ServerKind;

typedef struct {
    char key[WORD_SIZE], value[WORD_SIZE];
} Setting;

typedef struct {
    size_t count;
    Setting all[SETTINGS_MOST];
} Settings;

typedef struct Kind Kind;

/* One line of a scenario. Its kind says what `amount`, `key` and `value` mean. */
typedef struct {
    const Kind *kind;
    uint64_t at, lasts; /* ms from the start of the run, and ms */
    size_t volume;      /* 0 is C: */
    uint64_t amount;
    char key[WORD_SIZE], value[WORD_SIZE];
    bool is_mid_pass; /* from `at` on, it waits until the keeper has taken hold of a file */

    /* While it runs. */
    enum { WAITING, UNDER_WAY, OVER } stage;
    double owed; /* the fraction of a byte or a message that is left over */
    uint64_t count;
} Happening;

typedef struct {
    const ServerKind *server;
    uint64_t interval, length;
    size_t queue_volume;
    struct {
        uint64_t size, used;
        uint64_t last_free; /* what a filler leaves when the volume is full */
    } volumes[VOLUMES];
    Settings settings;
    size_t count;
    Happening happenings[HAPPENINGS_MOST];
} Scenario;

typedef struct {
    uint64_t state;
} Dice;

/* From `least` to `most`, with both. */
uint64_t roll(Dice *dice, uint64_t least, uint64_t most);
bool chance(Dice *dice, unsigned percent);
#define PICK(dice, array) ((array)[roll(dice, 0, COUNT_OF(array) - 1)])

/* A row of one of the four tables below. Any function may be NULL. */
struct Kind {
    const char *name;
    unsigned percent, most; /* a seed has `most` tries at one, each with that chance */
    /* It is given a time and a volume, and fills in the rest. */
    void (*draw)(Happening *it, const Scenario *scenario, Dice *dice);
    void (*begin)(Happening *it);
    void (*go_on)(Happening *it, uint64_t ms);
    void (*end)(Happening *it);
    const void *details; /* for the functions that several rows share */
};

/* Each ends with a row that has no name. */
extern const Kind filler_kinds[], sender_kinds[], admin_kinds[], mishap_kinds[];
/* The four, and then NULL. */
extern const Kind *const kind_tables[];
extern const ServerKind server_kinds[];
extern const size_t server_kind_count;

/* "" if it is not set. */
const char *settings_get(const Settings *settings, const char *key);
/* "" unsets it. */
void settings_put(Settings *settings, const char *key, const char *value);

void scenario_draw(Scenario *scenario, uint64_t seed);
void scenario_print(const Scenario *scenario, FILE *to);
/* False, having said why on stderr. */
bool scenario_read(Scenario *scenario, const char *path);
/* "1d2h30m" */
Phrase short_duration(uint64_t ms);
void happening_describe(const Happening *it, Text *text);
