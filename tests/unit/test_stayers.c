/* An innocent burst beside a flood, with mail as irregular as it really comes and leaves. */
#include "monitor/rules/flood.h"
#include "monitor/senders/charge.h"
#include "tests/unit/check.h"
#include "tests/unit/rig.h"

enum { STEP_S = 2, TRANSIT_STEPS = 16, THIEVES_MOST = 3 };

typedef struct {
    uint64_t thieves, thief_per_hour, burst_per_hour, others_per_hour;
    uint64_t thief_at, burst_at, count_every; /* in steps */
    bool counts_messages;                     /* and not recipients */
} Day;

static StandInCore core;
static Random dice;
static uint64_t now;

static void start(const char *pairs)
{
    ledger_free(&core.ledger);
    stand_in_start(&core, settings(pairs));
}

static void charge(const char *login, uint64_t recipients)
{
    charge_message(core.link.tally, core.snapshot.plan->config,
                   &(Identity){.login = span_of(login)},
                   (AcceptedMail){.recipients = recipients, .bytes = KB}, now);
}

static Deferral deferral_of(const char *login)
{
    return charge_deferral(core.link.tally, core.snapshot.plan->config,
                           &(Identity){.login = span_of(login)});
}

static bool is_refused(const char *login)
{
    return deferral_of(login) != DEFERRAL_NONE;
}

/* What the queue gains by this step's messages, which have one to five recipients. */
static uint64_t send(const Day *day, const char *login, uint64_t per_hour)
{
    uint64_t all = 0;
    for (unsigned i = 0; i < 10 && !is_refused(login); i++)
        if (random_between(&dice, 1, 3600 * 3 * 10 / STEP_S) <= per_hour) {
            const uint64_t recipients = random_between(&dice, 1, 5);
            charge(login, recipients);
            all += day->counts_messages ? 1 : recipients;
        }
    return all;
}

static void step(uint64_t count)
{
    Snapshot *snapshot = &core.snapshot;
    Sample sample = {.time = now += STEP_S * SECOND};
    sample.readings[plan_queue(snapshot->plan)] = (Reading){READING_TAKEN, count, 0};
    flood_step(snapshot, core.link.tally, &sample, now);
    policy_step(&snapshot->state, snapshot->plan, &sample);
}

/* The first message that stays is the spool's oldest file from then on. */
static void note_stuck(uint64_t messages)
{
    uint64_t *oldest = &core.snapshot.facts[plan_queue(core.snapshot.plan)].oldest;
    *oldest = *oldest == 0 && messages > 0 ? now : *oldest;
}

static bool is_named(const char *login)
{
    const HeavySenders *heavy = &core.snapshot.deferrals.heavy;
    for (size_t i = 0; i < heavy_listed(heavy); i++)
        if (heavy->listed[i].reason == HEAVY_IN_QUEUE &&
            strcmp(heavy->listed[i].name.text, login) == 0)
            return true;
    return false;
}

/* The thieves' mail stays, and all other mail leaves within half a minute. True if they are each
   named before High, and the burst never. */
static bool is_judged_rightly(const Day *day)
{
    static const char *const thieves[THIEVES_MOST] = {"t0", "t1", "t2"};
    static const char *const others[] = {"u0", "u1", "u2", "u3", "u4", "u5", "u6", "u7"};
    uint64_t leaving[TRANSIT_STEPS] = {0}, waiting = 0, count = 0, named = 0, quiet = 0;
    start("Rules=General");
    for (uint64_t at = 0; waiting < 4000 && quiet < 30 * 60 / STEP_S; at++) {
        uint64_t passing = at >= day->burst_at ? send(day, "news", day->burst_per_hour) : 0;
        passing += send(day, others[at % COUNT_OF(others)], day->others_per_hour);
        leaving[(at + random_between(&dice, 0, TRANSIT_STEPS - 1)) % TRANSIT_STEPS] += passing;
        waiting += passing;
        named = 0;
        for (size_t i = 0; i < min_u64(day->thieves, THIEVES_MOST); i++)
            if (is_named(thieves[i]))
                named++;
            else if (at >= day->thief_at)
                waiting += send(day, thieves[i], day->thief_per_hour / day->thieves);
        note_stuck(at >= day->thief_at);
        waiting -= leaving[at % TRANSIT_STEPS];
        leaving[at % TRANSIT_STEPS] = 0;
        count = at % day->count_every == 0 ? waiting : count;
        step(count);
        quiet += named == day->thieves;
        if (is_named("news") || is_refused("news"))
            return false;
    }
    return named == day->thieves;
}

TEST(a_burst_whose_mail_leaves_is_not_taken_for_the_flood_beside_it)
{
    for (uint64_t seed = 1; seed <= 80; seed++) {
        dice = (Random){seed};
        now = DAY;
        Day day = {.thieves = random_between(&dice, 1, THIEVES_MOST),
                   .thief_at = 100 * 60 / STEP_S};
        day.thief_per_hour = random_between(&dice, 1000, 8000);
        day.burst_per_hour = random_between(&dice, 1000, 12000);
        day.others_per_hour = random_between(&dice, 50, 1000);
        day.burst_at = random_between(&dice, 85, 115) * 60 / STEP_S;
        day.count_every = random_between(&dice, 1, 5);
        day.counts_messages = seed % 2;
        assert_row(is_judged_rightly(&day), count_phrase(seed).text);
    }
}

enum { TICKS_PER_S = 10, STEP_TICKS = STEP_S * TICKS_PER_S, TRANSIT_TICKS = 6 * TICKS_PER_S };

typedef struct {
    uint64_t waiting, thief_per_s, burst_per_s;
    uint64_t thief_at, burst_at; /* in ticks */
} Minute;

/* A file for each message, as on most servers. Gives how many came in this tick. */
static uint64_t send_quickly(const char *login, uint64_t per_s, uint64_t recipients_most)
{
    uint64_t all = 0;
    for (unsigned i = 0; i < 40 && !is_refused(login); i++)
        if (random_between(&dice, 1, UINT64_C(40) * TICKS_PER_S) <= per_s) {
            charge(login, random_between(&dice, 1, recipients_most));
            all++;
        }
    return all;
}

/* The burst comes in spurts, and hundreds of its messages are on their way out at any time. */
static bool is_judged_rightly_in_minutes(Minute it, uint64_t *burst_refused_ms)
{
    uint64_t leaving[TRANSIT_TICKS] = {0}, pause = 0, stuck = 0, since_named = 0;
    start("Rules=General");
    for (uint64_t at = 0; since_named < UINT64_C(60) * TICKS_PER_S; at++) {
        if (pause == 0 && random_one_in(&dice, 25))
            pause = random_between(&dice, 10, 40);
        const uint64_t spam = at >= it.thief_at ? send_quickly("t0", it.thief_per_s, 1) : 0;
        uint64_t passing =
            at >= it.burst_at && pause == 0 ? send_quickly("news", 2 * it.burst_per_s, 5) : 0;
        pause -= pause > 0;
        stuck += spam;
        note_stuck(stuck);
        it.waiting += spam + passing;
        while (passing-- > 0)
            leaving[(at + random_between(&dice, TICKS_PER_S, TRANSIT_TICKS - 1)) % TRANSIT_TICKS]++;
        it.waiting -= leaving[at % TRANSIT_TICKS];
        leaving[at % TRANSIT_TICKS] = 0;
        if (at % STEP_TICKS == 0)
            step(it.waiting);
        *burst_refused_ms += is_refused("news") ? SECOND / TICKS_PER_S : 0;
        if (is_named("news") || stuck >= 3500 || (since_named > 0 && !is_named("t0")))
            return false;
        since_named += is_named("t0");
    }
    return true;
}

TEST(mail_that_is_on_its_way_out_is_no_evidence)
{
    uint64_t refused_ms = 0;
    for (uint64_t seed = 1; seed <= 300; seed++) {
        dice = (Random){seed};
        now = DAY;
        Minute minute = {.waiting = seed % 3 == 0 ? 10000 : 0, .thief_at = 300};
        minute.thief_per_s = random_between(&dice, 15, 50);
        minute.burst_per_s = random_between(&dice, 20, 100);
        minute.burst_at = random_between(&dice, 50, 900);
        assert_row(is_judged_rightly_in_minutes(minute, &refused_ms), count_phrase(seed).text);
    }
    /* In all of them together. Its spurts can make the burst the likelier for a moment. */
    assert_in_range(refused_ms, 0, MINUTE);
}

typedef struct {
    uint64_t per_hour, count_every;
    bool is_burst_first;
} Twins;

/* Both send by the clock, from the same moment. Gives for how long the burst was refused, or
   UINT64_MAX if it was named, or the thief was not named before High. */
static uint64_t trial_ms(Twins it)
{
    uint64_t leaving[TRANSIT_STEPS] = {0}, waiting = 0, count = 0, refused_ms = 0, since_named = 0;
    start("Rules=General");
    for (uint64_t at = 0; since_named < 30 * 60 / STEP_S; at++) {
        const uint64_t due =
            (at + 1) * it.per_hour * STEP_S / 3600 - at * it.per_hour * STEP_S / 3600;
        for (uint64_t i = 0; i < 2 * due; i++) {
            const bool is_burst = i % 2 != it.is_burst_first;
            const char *login = is_burst ? "news" : "t0";
            if (is_refused(login))
                continue;
            charge(login, 1);
            waiting++;
            leaving[(at + random_between(&dice, 0, 2)) % TRANSIT_STEPS] += is_burst;
        }
        waiting -= leaving[at % TRANSIT_STEPS];
        leaving[at % TRANSIT_STEPS] = 0;
        note_stuck(waiting);
        count = at % it.count_every == 0 ? waiting : count;
        step(count);
        if (is_named("news") || waiting >= 4000 || at > DAY / SECOND / STEP_S)
            return UINT64_MAX;
        refused_ms += is_refused("news") ? STEP_S * SECOND : 0;
        since_named += is_named("t0");
    }
    return refused_ms;
}

TEST(a_burst_in_step_with_a_flood_is_tried_briefly_and_never_named)
{
    for (uint64_t seed = 1; seed <= 60; seed++) {
        dice = (Random){seed};
        now = DAY;
        Twins twins = {.per_hour = random_between(&dice, 1000, 6000) << seed % 6,
                       .is_burst_first = seed / 6 % 2};
        twins.count_every = random_between(&dice, 1, 3);
        assert_row(trial_ms(twins) <= MINUTE, count_phrase(seed).text);
    }
}

/* The thief's files are made anew every five minutes, so the oldest is never older. */
TEST(files_that_are_made_anew_pass_no_blame_to_a_burst)
{
    uint64_t waiting = 0;
    start("Rules=General");
    now = DAY;
    for (uint64_t at = 0; at < 30 * 60 / STEP_S; at++) {
        const bool is_burst = at >= 10 * 60 / STEP_S;
        const Identity who = {.login = span_of(is_burst ? "news" : "t0")};
        for (unsigned i = 0; i < 20 && !is_refused(who.login.data); i++) {
            charge_message(core.link.tally, core.snapshot.plan->config, &who,
                           (AcceptedMail){.recipients = 1, .bytes = KB}, now);
            waiting += !is_burst;
        }
        core.snapshot.facts[plan_queue(core.snapshot.plan)].oldest =
            max_u64(DAY + 10 * SECOND, now - 5 * MINUTE);
        step(waiting);
        assert_false(is_named("news"));
    }
    assert_true(is_named("t0"));
}

/* Gives how many came in this step. Each leaves within `steps_most`. */
static uint64_t send_burst(uint64_t leaving[TRANSIT_STEPS], uint64_t at, uint64_t steps_most)
{
    const uint64_t count = random_between(&dice, 20, 180);
    for (uint64_t i = 0; i < count; i++) {
        charge("news", 1);
        leaving[(at + random_between(&dice, 0, steps_most)) % TRANSIT_STEPS]++;
    }
    return count;
}

/* Forty people's mail is stuck, and more of it may keep coming. Then a burst passes. */
TEST(a_burst_that_passes_is_not_given_other_peoples_stuck_mail)
{
    for (uint64_t seed = 0; seed < 12; seed++) {
        uint64_t leaving[TRANSIT_STEPS] = {0}, waiting = 0, sent = 0;
        dice = (Random){seed};
        now = DAY;
        start("Rules=General");
        step(0);
        for (uint64_t at = 0; at < 20 * 60 / STEP_S; at++) {
            for (uint64_t i = 0; i < (at < 20 ? 110 : seed % 3 * 4); i++, waiting++)
                charge(count_phrase(sent++ % 40).text, 1);
            if (at >= 30)
                waiting += send_burst(leaving, at, seed / 3);
            waiting -= leaving[at % TRANSIT_STEPS];
            leaving[at % TRANSIT_STEPS] = 0;
            step(waiting);
            assert_row(!is_named("news") && !is_refused("news"), count_phrase(seed).text);
        }
    }
}

/* A burst has been passing for minutes when everyone else's mail gets stuck. */
TEST(a_stall_that_begins_beside_a_passing_burst_is_not_its_fault)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        uint64_t leaving[TRANSIT_STEPS] = {0}, waiting = 0;
        dice = (Random){seed};
        now = DAY;
        start("Rules=General");
        for (uint64_t at = 0; waiting < 5000; at++) {
            for (uint64_t i = 0; i < 4 + seed % 2 * 4; i++) {
                charge(count_phrase((at + i * 5) % 40).text, 1);
                waiting += at >= 25 * 60 / STEP_S;
            }
            if (at >= 20 * 60 / STEP_S)
                waiting += send_burst(leaving, at, seed / 2);
            waiting -= leaving[at % TRANSIT_STEPS];
            leaving[at % TRANSIT_STEPS] = 0;
            step(waiting);
            assert_row(!is_named("news") && !is_refused("news"), count_phrase(seed).text);
        }
    }
}

typedef struct {
    uint64_t others_per_10_steps, own_per_10_steps;
    uint64_t others_stuck, own_stuck; /* in percent */
    int64_t lead_minutes;             /* of the one sender, before any mail is stuck */
    uint64_t lasts_minutes;           /* after which most of what is stuck leaves; or 0 */
} Stall;

/* Gives how many came in this step. All but that percentage leave within 6 s. */
static uint64_t send_some(const char *login, uint64_t per_10_steps, uint64_t stuck,
                          uint64_t leaving[TRANSIT_STEPS], uint64_t at)
{
    const uint64_t tries = per_10_steps / 5 + 1;
    uint64_t count = 0;
    for (uint64_t i = 0; i < tries; i++)
        if (random_between(&dice, 1, 10 * tries) <= per_10_steps) {
            charge(login ? login : count_phrase(random_between(&dice, 1, 40)).text, 1);
            count++;
            leaving[(at + random_between(&dice, 0, 3)) % TRANSIT_STEPS] +=
                random_between(&dice, 1, 100) > stuck;
        }
    return count;
}

typedef struct {
    bool was_named;
    uint64_t refused_ms;
} Fate;

/* That of the one sender, until High. */
static Fate fate_on(Stall it, bool can_hold)
{
    Fate fate = {0};
    enum { STUCK_AT = 40 * 60 / STEP_S };
    uint64_t leaving[TRANSIT_STEPS] = {0}, waiting = 0;
    now = DAY;
    start("Rules=General");
    core.snapshot.activity.contacts[ENFORCER_PIPE] =
        (Contact){.has_just_asked = true, .is_limited = !can_hold};
    for (uint64_t at = 0; waiting < 4000 && !fate.was_named; at++) {
        if (it.lasts_minutes > 0 && at == STUCK_AT + it.lasts_minutes * 60 / STEP_S) {
            waiting /= 4;
            it.others_stuck = 0;
        }
        waiting += send_some(NULL, it.others_per_10_steps, at >= STUCK_AT ? it.others_stuck : 0,
                             leaving, at);
        if ((int64_t)at >= STUCK_AT - it.lead_minutes * 60 / STEP_S && !is_refused("one"))
            waiting += send_some("one", it.own_per_10_steps, it.own_stuck, leaving, at);
        waiting -= leaving[at % TRANSIT_STEPS];
        leaving[at % TRANSIT_STEPS] = 0;
        step(waiting);
        fate.was_named = is_named("one");
        fate.refused_ms += deferral_of("one") > DEFERRAL_WAIT ? STEP_S * SECOND : 0;
    }
    return fate;
}

TEST(a_slow_burst_is_not_blamed_for_a_stall_before_it_with_it_or_after_it)
{
    static const Stall rows[] = {
        {20, 20, 100, 0, -10, 0}, {20, 20, 100, 0, 10, 0},  {20, 40, 100, 0, -5, 0},
        {20, 40, 100, 0, 0, 0},   {20, 40, 100, 0, 5, 0},   {20, 200, 100, 0, 0, 0},
        {80, 320, 100, 0, 0, 0},  {80, 800, 100, 0, -5, 0}, {20, 10, 50, 0, -10, 0},
        {20, 80, 50, 0, -10, 0},  {20, 80, 50, 0, 5, 0},    {20, 40, 50, 0, 0, 0},
        {80, 64, 100, 0, 0, 0},   {80, 108, 100, 0, 0, 0},  {1000, 600, 70, 0, 0, 0},
        {1000, 800, 100, 0, 0, 0}};
    for (size_t i = 0; i < 2 * COUNT_OF(rows); i++) {
        dice = (Random){i / 2};
        const Fate fate = fate_on(rows[i / 2], i % 2);
        assert_row(!fate.was_named && fate.refused_ms == 0, count_phrase(i).text);
    }
}

TEST(a_burst_that_begins_with_a_stall_and_matches_it_is_never_named)
{
    static const Stall rows[] = {
        {20, 20, 100, 0, 0, 0}, {80, 80, 100, 0, 0, 0}, {1000, 700, 70, 0, 0, 0}};
    for (size_t i = 0; i < 2 * COUNT_OF(rows); i++) {
        dice = (Random){i / 2};
        const Fate fate = fate_on(rows[i / 2], i % 2);
        assert_row(!fate.was_named && fate.refused_ms <= i % 2 * 3 * MINUTE, count_phrase(i).text);
    }
}

TEST(a_thief_is_named_when_a_part_of_its_mail_stays_or_it_sends_less_than_the_rest)
{
    static const Stall rows[] = {{20, 10, 0, 100, 0, 0}, {20, 20, 0, 100, 0, 0},
                                 {20, 80, 0, 50, 0, 0},  {20, 200, 0, 25, 0, 0},
                                 {80, 800, 0, 50, 0, 0}, {20, 3, 100, 100, -10, 20}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        dice = (Random){i};
        assert_row(fate_on(rows[i], true).was_named, count_phrase(i).text);
    }
}

TEST(a_server_that_can_delay_finds_a_thief_that_a_stall_could_explain)
{
    static const Stall thieves[] = {
        {20, 20, 0, 50, 0, 0}, {80, 160, 0, 25, 0, 0}, {300, 150, 0, 75, 0, 0}};
    static const Stall bursts[] = {
        {20, 40, 25, 0, 0, 0}, {80, 80, 10, 0, 0, 0}, {300, 300, 10, 0, -5, 0}};
    for (size_t i = 0; i < COUNT_OF(thieves); i++) {
        dice = (Random){i};
        assert_row(fate_on(thieves[i], true).was_named, count_phrase(i).text);
        const Fate fate = fate_on(bursts[i], true);
        assert_row(!fate.was_named && fate.refused_ms == 0, count_phrase(i).text);
    }
}

TEST(a_stall_that_ends_as_the_burst_is_deferred_names_nobody)
{
    uint64_t waiting = 0;
    bool was_deferred = false;
    now = DAY;
    start("Rules=General");
    for (uint64_t at = 0; at < 2 * HOUR / SECOND / STEP_S; at++) {
        for (uint64_t i = 0; i < 20; i++) {
            charge(count_phrase((at * 20 + i) % 40).text, 1);
            if (at >= 300 && !is_refused("news"))
                charge("news", 1);
        }
        waiting += at >= 300 && !was_deferred ? 20 : 0;
        step(waiting);
        was_deferred |= is_refused("news");
        assert_false(is_named("news"));
    }
    assert_true(was_deferred && !is_refused("news"));
}

/* To defer one of the three ends the rise, since two thirds of their mail is delivered. */
TEST(fast_thieves_whose_mail_leaves_in_turn_are_each_named_for_their_share)
{
    static uint64_t stamps[20000];
    static const char *const thieves[THIEVES_MOST] = {"t0", "t1", "t2"};
    const HeavySenders *heavy = &core.snapshot.deferrals.heavy;
    size_t first = 0, end = 0;
    start("Rules=General|LoginAlert=0");
    now = DAY;
    for (unsigned i = 0; i < 5; i++)
        step(0);
    while (heavy->refused < THIEVES_MOST && end + 360 <= COUNT_OF(stamps)) {
        for (uint64_t i = 0; i < 360; i++)
            if (!is_refused(thieves[i % 3])) {
                charge(thieves[i % 3], 1);
                stamps[end++] = now + i * STEP_S * SECOND / 360;
            }
        first = min_u64(first + 240, end - 1);
        core.snapshot.facts[plan_queue(core.snapshot.plan)].oldest = stamps[first];
        step(end - first);
        assert_in_range(end - first, 0, 3999);
    }
    assert_int_equal(heavy->refused, THIEVES_MOST);
    assert_in_range(heavy->listed->amount, 600, 1500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_burst_whose_mail_leaves_is_not_taken_for_the_flood_beside_it),
        cmocka_unit_test(mail_that_is_on_its_way_out_is_no_evidence),
        cmocka_unit_test(a_burst_in_step_with_a_flood_is_tried_briefly_and_never_named),
        cmocka_unit_test(files_that_are_made_anew_pass_no_blame_to_a_burst),
        cmocka_unit_test(a_burst_that_passes_is_not_given_other_peoples_stuck_mail),
        cmocka_unit_test(a_stall_that_begins_beside_a_passing_burst_is_not_its_fault),
        cmocka_unit_test(a_slow_burst_is_not_blamed_for_a_stall_before_it_with_it_or_after_it),
        cmocka_unit_test(a_burst_that_begins_with_a_stall_and_matches_it_is_never_named),
        cmocka_unit_test(
            a_thief_is_named_when_a_part_of_its_mail_stays_or_it_sends_less_than_the_rest),
        cmocka_unit_test(a_server_that_can_delay_finds_a_thief_that_a_stall_could_explain),
        cmocka_unit_test(a_stall_that_ends_as_the_burst_is_deferred_names_nobody),
        cmocka_unit_test(fast_thieves_whose_mail_leaves_in_turn_are_each_named_for_their_share),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
