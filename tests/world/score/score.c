/* Scores three rules on the same floods and ordinary days: the product's, that of 1.2.0, and a
   fixed 500 recipients an hour for each login. docs/contributing/performance.md gives the method.
   Usage: score FIRST_SEED COUNT. It fails if the product misses a target. */
#include "monitor/rules/flood.h"
#include "service/link/envelope.h"
#include "tests/world/scenario.h"

#include <stdlib.h>
#include <string.h>

enum { NORMAL = 1000, MEDIUM = 2000, HIGH = 4000, STREAMS_MOST = 16, WINDOW = 10, DEPTH = 10 };
typedef enum { RULE_PRODUCT, RULE_1_2_0, RULE_FIXED, RULE_COUNT } Contender;

/* Mail of one kind. Each text is a format for the message's number, modulo `spread`. Times are in
   minutes. */
typedef struct {
    const char *login, *from, *address;
    uint64_t spread, per_hour, at, lasts, recipients;
    bool floods, is_rejected, is_undeliverable;
    uint64_t sent, attempts[WINDOW], taken[60];
    bool is_named, is_heavy;
} Stream;

typedef struct {
    size_t count;
    Stream streams[STREAMS_MOST];
    uint64_t begins, ends, capacity, stall_at, stall_lasts, forecast_at, forecast_lasts;
} Day;

static struct {
    uint64_t flooders, named, offered, passed, wronged_days, longest;
} scores[RULE_COUNT];

static struct {
    Contender rule;
    Day day;
    uint64_t minute, flowing, stuck, streak, queue_at_refusal, offered, passed;
    Level level, refuses_at;
    bool had_heavy, has_accused;
} run;

static const Plan *plan;
static Snapshot snapshot;
static Tally tally;

#define EACH_STREAM(it)                                                                            \
    for (Stream * (it) = run.day.streams; (it) < run.day.streams + run.day.count; (it)++)

static void add(Day *day, Stream stream)
{
    stream.lasts = stream.lasts > 0 ? stream.lasts : day->ends;
    stream.spread = max_u64(stream.spread, 1);
    stream.recipients = max_u64(stream.recipients, 1);
    day->streams[day->count++] = stream;
}

#define FROM(who, envelope, ip) .login = (who), .from = (envelope), .address = (ip)

static Day draw_day(Dice *dice)
{
    Day day = {.begins = roll(dice, 3 * 60, 27 * 60)};
    const uint64_t usual = roll(dice, 40, 500);
    day.ends = day.begins + 8 * UINT64_C(60);
    day.capacity = 900 + 2 * usual;
    add(&day, (Stream){FROM("", "info@c%u.test", "198.51.100.%u"), 40, usual * 5 / 10});
    add(&day, (Stream){FROM("", "new@n%u.test", "2001:db8:%u::1"), 9973, usual / 10});
    add(&day, (Stream){FROM("user%u", "user%u@corp.test", "10.0.1.%u"), 23, usual * 4 / 10});
    if (chance(dice, 30))
        add(&day, (Stream){FROM("", "orders@large.test", "198.51.100.200"), 1, usual * 3 / 2});
    if (chance(dice, 30))
        add(&day, (Stream){FROM("scanner", "scan@corp.test", "10.0.2.1"), 1, 900,
                           day.begins + roll(dice, 0, 240), roll(dice, 10, 20)});
    if (chance(dice, 30))
        add(&day, (Stream){FROM("news", "news@corp.test", "10.0.2.2"), 1, 1800,
                           day.begins + roll(dice, 0, 240), roll(dice, 10, 30)});
    if (chance(dice, 30))
        add(&day, (Stream){FROM("", "user1@corp.test", "203.0.113.99"), 1, roll(dice, 100, 1500),
                           day.begins, 120, .is_rejected = true});
    return day;
}

static void draw_troubles(Day *day, Dice *dice)
{
    day->stall_at = day->begins + roll(dice, 0, 120);
    day->stall_lasts = chance(dice, 40) ? roll(dice, 30, 360) : 0;
    day->forecast_at = day->begins + roll(dice, 0, 240);
    day->forecast_lasts = chance(dice, 30) ? roll(dice, 30, 240) : 0;
}

static void draw_flood(Day *day, Dice *dice, uint64_t kind)
{
    static const Stream kinds[][3] = {
        {{FROM("bob", "x%u@spam.test", "203.0.113.%u"), 7}},
        {{FROM("t1", "a@spam.test", "203.0.113.1")},
         {FROM("t2", "b@spam.test", "203.0.113.2")},
         {FROM("t3", "c@spam.test", "203.0.113.3")}},
        {{FROM("bob", "a@spam.test", "203.0.113.1")},
         {FROM("bob@corp.test", "b@spam.test", "203.0.113.1")}},
        {{FROM("bob", "a@spam.test", "203.0.113.1"), .recipients = 100}},
        {{FROM("", "x%u@spam.test", "203.0.113.1"), 100000}},
        {{FROM("", "loop@partner.test", "192.0.2.10")}},
        {{FROM("", "<>", "192.0.2.%u"), 97}},
        {{FROM("", "x%u@spam.test", "2001:db9:%u::1"), 9973}},
        {{FROM("bob", "a@spam.test", "203.0.113.1"), .per_hour = 480, .is_undeliverable = true}},
        {{FROM("bob", "a@spam.test", "203.0.113.1"), .per_hour = 1200}}};
    const Stream *parts = kinds[kind % COUNT_OF(kinds)];
    const uint64_t count = 1U + (parts[1].from != NULL) + (parts[2].from != NULL);
    const uint64_t excess = roll(dice, 2000, 12000);
    const bool is_undeliverable = chance(dice, 30);
    for (size_t i = 0; i < count; i++) {
        Stream it = parts[i];
        it.floods = true;
        it.at = day->begins;
        if (it.per_hour == 0) {
            it.per_hour = (day->capacity + excess) / count / max_u64(it.recipients, 1);
            it.lasts = UINT64_C(60) * 6000 / excess;
            it.is_undeliverable = is_undeliverable;
        } else if (!it.is_undeliverable) {
            day->capacity += it.per_hour;
        }
        add(day, it);
    }
}

static uint64_t sum(const uint64_t *values, size_t count)
{
    uint64_t all = 0;
    while (count-- > 0)
        all += values[count];
    return all;
}

static bool is_one_login(const Stream *it)
{
    return *it->login && !strchr(it->login, '%');
}

static bool product_refuses(const Stream *it, uint64_t now)
{
    char login[WORD_SIZE], from[WORD_SIZE], ip[WORD_SIZE];
    const unsigned number = (unsigned)(it->sent % it->spread);
    snprintf(login, sizeof login, it->login, number);
    snprintf(from, sizeof from, it->from, number);
    snprintf(ip, sizeof ip, it->address, number);
    Address address;
    address_parse(span_of(ip), &address);
    const MailLink link = {
        .plan = plan, .state = &snapshot.state, .deferrals = &snapshot.deferrals, .tally = &tally};
    const Envelope envelope =
        envelope_make(plan->config, &address, *login, span_of(login), span_of(from));
    /* Nobody here waits, so a hold in doubt counts as a refusal. */
    const Judgement judgement = envelope_judge(&link, &envelope);
    const bool refuses = judgement.decision.verdict == VERDICT_REJECT || judgement.is_in_doubt;
    if (!refuses && !it->is_rejected)
        envelope_accept(&link, &envelope,
                        (AcceptedMail){.recipients = it->recipients, .bytes = 20 * KB}, now);
    return refuses;
}

static void offer(Stream *it, uint64_t now)
{
    const bool is_refused =
        run.rule == RULE_PRODUCT ? product_refuses(it, now)
        : run.rule == RULE_FIXED
            ? is_one_login(it) && sum(it->taken, 60) >= 500
            : it->is_heavy || run.refuses_at >= (*it->login ? LEVEL_HIGH : LEVEL_MEDIUM);
    it->sent++;
    it->is_named |= run.rule == RULE_FIXED && is_refused;
    it->attempts[run.minute % WINDOW] += !is_refused || it->is_heavy;
    if (!it->floods && !it->is_rejected && run.minute >= run.day.begins) {
        run.offered++;
        run.passed += !is_refused;
    }
    if (is_refused || it->is_rejected)
        return;
    it->taken[run.minute % 60] += it->recipients;
    *(it->is_undeliverable ? &run.stuck : &run.flowing) += it->recipients;
}

static bool is_meant(const HeavySender *sender, const Stream *it)
{
    const char *name = sender->name.text;
    if (account_is_crowd(sender->kind))
        return it->floods && !*it->login && strchr(it->from, '%') && strchr(it->address, '%');
    if (sender->kind == ACCOUNT_LOGIN)
        return *it->login && strncmp(name, it->login, strcspn(it->login, "@%")) == 0;
    return strcmp(name, sender->kind == ACCOUNT_ADDRESS ? it->address : it->from) == 0;
}

static void step_product(uint64_t waiting, bool is_forecast, uint64_t now)
{
    Sample sample = {.time = now};
    const size_t queue = plan_queue(plan);
    sample.readings[0] = (Reading){READING_TAKEN, 50 * GB, 100 * GB};
    sample.readings[queue] = (Reading){READING_TAKEN, waiting, 0};
    snapshot.facts[0].outlook.is_near = is_forecast;
    flood_step(&snapshot, &tally, &sample, now);
    policy_step(&snapshot.state, plan, &sample);
    const HeavySenders *heavy = &snapshot.deferrals.heavy;
    run.has_accused |= heavy->count > 0;
    for (size_t i = 0; i < heavy_listed(heavy); i++)
        EACH_STREAM (it)
            it->is_named |= is_meant(&heavy->listed[i], it);
}

/* Over half of ten minutes' attempts, and 100, while anything is short. Others are spared while the
   queue stops growing, and otherwise refused after ten minutes. */
static void step_1_2_0(uint64_t waiting, bool is_forecast)
{
    run.level = waiting >= HIGH || (run.level == LEVEL_HIGH && waiting >= MEDIUM) ? LEVEL_HIGH
                : waiting >= (run.level == LEVEL_NORMAL ? MEDIUM : NORMAL)        ? LEVEL_MEDIUM
                                                                                  : LEVEL_NORMAL;
    uint64_t all = 0;
    bool has_heavy = false;
    EACH_STREAM (it)
        all += sum(it->attempts, WINDOW);
    EACH_STREAM (it) {
        const uint64_t own = sum(it->attempts, WINDOW);
        const bool has_one_name = is_one_login(it) || !strchr(it->address, '%');
        it->is_heavy = (run.level != LEVEL_NORMAL || is_forecast) && has_one_name && own >= 100 &&
                       own > all / 2;
        it->is_named |= it->is_heavy;
        has_heavy |= it->is_heavy;
    }
    run.queue_at_refusal = run.had_heavy ? run.queue_at_refusal : waiting;
    run.had_heavy = has_heavy;
    run.has_accused |= has_heavy;
    const bool spares =
        has_heavy && waiting < HIGH && waiting <= run.queue_at_refusal + (HIGH - MEDIUM) / 4;
    run.streak = run.level == LEVEL_NORMAL || spares ? 0 : run.streak + 1;
    run.refuses_at = run.streak > DEPTH ? run.level : LEVEL_NORMAL;
}

static bool is_within(uint64_t at, uint64_t lasts)
{
    return run.minute >= at && run.minute < at + lasts;
}

static void play(Contender rule, const Day *day, bool has_flood)
{
    memset(&run, 0, sizeof run);
    run.rule = rule;
    run.day = *day;
    if (rule == RULE_PRODUCT) {
        memset(&tally, 0, sizeof tally);
        memset(&snapshot, 0, sizeof snapshot);
        snapshot.plan = plan;
    }
    for (; run.minute < day->ends; run.minute++) {
        const uint64_t now = DAY + run.minute * MINUTE;
        EACH_STREAM (it) {
            it->attempts[run.minute % WINDOW] = it->taken[run.minute % 60] = 0;
            while (is_within(it->at, it->lasts) &&
                   it->sent < (run.minute + 1 - it->at) * it->per_hour / 60)
                offer(it, now);
        }
        if (!is_within(day->stall_at, day->stall_lasts))
            run.flowing = excess_u64(run.flowing, day->capacity / 60);
        const uint64_t waiting = run.flowing + run.stuck;
        const bool is_forecast = is_within(day->forecast_at, day->forecast_lasts);
        if (rule == RULE_PRODUCT)
            step_product(waiting, is_forecast, now);
        else if (rule == RULE_1_2_0)
            step_1_2_0(waiting, is_forecast);
        scores[rule].longest = max_u64(scores[rule].longest, has_flood ? waiting : 0);
    }
    EACH_STREAM (it) {
        scores[rule].flooders += it->floods;
        scores[rule].named += it->floods && it->is_named;
    }
    scores[rule].offered += has_flood ? run.offered : 0;
    scores[rule].passed += has_flood ? run.passed : 0;
    scores[rule].wronged_days += !has_flood && (run.has_accused || run.passed < run.offered);
}

static FileResult read_config(const char *path, char **data, size_t *size, Text *why)
{
    (void)path, (void)why;
    *data = strdup("<configuration><appSettings><add key=\"Rules\" value=\"General\"/>"
                   "<add key=\"QueueDatabasePath\" value=\"C:\\Queue\"/>"
                   "</appSettings></configuration>");
    *size = strlen(*data);
    return FILE_READ;
}

static void expand(const char *path, Text *expanded)
{
    text_add(expanded, path);
}

int main(int argc, char **argv)
{
    static const char *const names[RULE_COUNT] = {"This version", "1.2.0", "500 an hour"};
    uint64_t first, count;
    if (argc != 3 || !span_to_number(span_of(argv[1]), &first) ||
        !span_to_number(span_of(argv[2]), &count) || count == 0) {
        fputs("Usage: score FIRST_SEED COUNT\n", stderr);
        return 2;
    }
    plan = plan_load(&(ConfigIo){.read = read_config, .expand = expand}, "C:\\config", MUST_EXIST);
    for (uint64_t seed = first; seed < first + count; seed++) {
        Dice dice = {seed * 1000003};
        Day flooded = draw_day(&dice), ordinary = flooded;
        draw_flood(&flooded, &dice, seed);
        draw_troubles(&ordinary, &dice);
        const uint64_t missed = scores->flooders - scores->named, wronged = scores->wronged_days;
        for (Contender rule = 0; rule < RULE_COUNT; rule++) {
            play(rule, &flooded, true);
            play(rule, &ordinary, false);
        }
        if (scores->flooders - scores->named > missed || scores->wronged_days > wronged)
            printf("Seed %u %s.\n", (unsigned)seed,
                   scores->wronged_days > wronged ? "wrongs a sender" : "misses a flooder");
    }
    for (Contender rule = 0; rule < RULE_COUNT; rule++)
        printf("%s: %u of %u flooders named; %.2f%% of others' mail passed; longest queue %u; %u "
               "ordinary days with someone refused or accused\n",
               names[rule], (unsigned)scores[rule].named, (unsigned)scores[rule].flooders,
               100.0 * (double)scores[rule].passed / (double)scores[rule].offered,
               (unsigned)scores[rule].longest, (unsigned)scores[rule].wronged_days);
    return scores->named < scores->flooders || scores->wronged_days > 0 ||
           scores->passed * 100 < scores->offered * 99;
}
