/* Thieves of whose mail only a part stays, and a newsletter that begins at about the same time. */
#include "monitor/senders/charge.h"
#include "monitor/senders/fit.h"
#include "service/link/admission.h"
#include "tests/unit/check.h"
#include "tests/unit/traffic.h"

#include <math.h>

enum { TRANSIT_STEPS = 32, SENDERS_MOST = 5, HIGH = 4000, SESSIONS_MOST = 6000 };

typedef struct {
    const char *login;
    uint64_t per_step, stuck_percent, begins_at;
    uint64_t refused_steps;
    bool was_named;
    size_t sessions; /* that wait for their answers */
    uint64_t held_steps, stuck;
    uint64_t lag; /* its mail leaves after so many steps, or up to three times as many and 3 more */
} Login;

static Random dice;
static Login sources[SENDERS_MOST];
static Admission sessions[SENDERS_MOST][SESSIONS_MOST];
static size_t count;
static uint64_t leaving[TRANSIT_STEPS], waiting;

static bool is_named(const char *login)
{
    for (size_t i = 0; i < heavy_listed(heavy); i++)
        if (strcmp(heavy->listed[i].name.text, login) == 0)
            return true;
    return false;
}

static Verdict ask_for(Login *it, Admission *session, uint64_t at)
{
    const MailLink link = mail_link_of(&core.link);
    Envelope envelope =
        envelope_make(link.plan->config, NULL, true, span_of(it->login), span_of("a@a.test"));
    envelope.reports_acceptance = true;
    const Verdict verdict = admission_ask(session, &link, envelope, now).verdict;
    if (verdict == VERDICT_REJECT || session->held)
        return verdict;
    envelope_accept(&link, &envelope, (AcceptedMail){.recipients = 1, .bytes = KB}, now);
    waiting++;
    const uint64_t leaves_at = at + random_between(&dice, it->lag, 3 * it->lag + 3);
    const bool stays = random_between(&dice, 1, 100) <= it->stuck_percent;
    leaving[leaves_at % TRANSIT_STEPS] += !stays;
    it->stuck += stays;
    return VERDICT_ACCEPT;
}

static void send(Login *it, uint64_t at)
{
    Admission *next = sessions[it - sources], *const end = next + it->sessions;
    bool was[VERDICT_REJECT + 1] = {false};
    it->was_named |= is_named(it->login);
    for (Admission *session = next; session < end; session++)
        was[session->held ? ask_for(it, session, at) : VERDICT_ACCEPT] = true;
    for (uint64_t i = 0; at >= it->begins_at && i < 4 * it->per_step; i++) {
        while (next < end && next->held)
            next++;
        if (random_one_in(&dice, 4) && next < end)
            was[ask_for(it, next, at)] = true;
    }
    it->refused_steps += was[VERDICT_REJECT];
    it->held_steps += was[VERDICT_DELAY];
}

/* The others' mail leaves at once. Until ten minutes after Medium. Gives the longest queue. */
static uint64_t play(uint64_t others_per_step)
{
    uint64_t longest = 0;
    reset("Rules=General|LoginAlert=0");
    memset(leaving, 0, sizeof leaving);
    waiting = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t session = 0; session < sources[i].sessions; session++)
            sessions[i][session] = admission_at_milter();
    for (uint64_t at = 0, steps_left = 300; steps_left > 0; at++) {
        for (uint64_t i = 0; i < others_per_step; i++)
            i % 3 ? offer(numbered("user%u", (at + i) % 40).text, "a@a.test", "192.0.2.1")
                  : offer_other(at * 10 + i);
        for (Login *it = sources; it < sources + count; it++)
            send(it, at);
        waiting -= leaving[at % TRANSIT_STEPS];
        leaving[at % TRANSIT_STEPS] = 0;
        step(waiting);
        longest = max_u64(longest, waiting);
        steps_left -= longest >= HIGH / 2;
    }
    return longest;
}

/* Seeds give one to three thieves, of 10 to 50 a second each, and every other a newsletter. A third
 * of the thieves open a new session whenever all theirs are held. */
static void draw(uint64_t seed)
{
    static const char *const thieves[] = {"t0", "t1", "t2"};
    dice = (Random){seed};
    for (count = 0; count <= seed % COUNT_OF(thieves); count++)
        sources[count] = (Login){thieves[count], random_between(&dice, 20, 100), .begins_at = 30};
    if (seed % 2)
        sources[count++] = (Login){"news", random_between(&dice, 20, 150), .begins_at = 30};
    for (Login *it = sources; it < sources + count; it++) {
        it->stuck_percent = *it->login == 't' ? random_between(&dice, 25, 90) : 0;
        it->begins_at += random_between(&dice, 0, 8);
    }
    for (Login *it = sources; it < sources + count; it++)
        it->sessions = it->stuck_percent > 0 && seed / 6 % 3 == 0 ? SESSIONS_MOST
                                                                  : random_between(&dice, 1, 20);
}

static bool is_spared(const Login *it)
{
    return !it->was_named && it->refused_steps == 0;
}

TEST(each_thief_is_named_before_high_and_the_newsletter_only_waits)
{
    uint64_t held_steps = 0;
    for (uint64_t seed = 1; seed <= 96; seed++) {
        draw(seed);
        assert_row(play(0) < HIGH, count_phrase(seed).text);
        for (const Login *it = sources; it < sources + count; it++) {
            assert_row(it->stuck_percent > 0 ? it->was_named : is_spared(it),
                       count_phrase(seed).text);
            held_steps += it->stuck_percent > 0 ? 0 : it->held_steps;
        }
    }
    assert_true(held_steps > 0);
}

/* The thief's turn cannot show so small a part, and the newsletter is all that is left. */
TEST(nobody_is_named_because_the_others_were_cleared)
{
    for (uint64_t seed = 1; seed <= 24; seed++) {
        dice = (Random){seed};
        count = 2;
        sources[0] = (Login){"t0", 20 + seed % 3 * 8, 11 + seed % 4, 30, .sessions = 10};
        sources[1] = (Login){"news", 30 + seed * 2, .begins_at = 30, .sessions = 10};
        play(0);
        assert_row(is_spared(&sources[1]), count_phrase(seed).text);
    }
}

/* About a tenth of the thief's mail stays, so its turn may clear it. */
TEST(what_a_cleared_sender_adds_is_not_put_down_to_the_next)
{
    for (uint64_t seed = 1; seed <= 12; seed++) {
        dice = (Random){seed};
        count = 3;
        sources[0] = (Login){"t0", 90, 9 + seed % 4, .begins_at = 30, .sessions = 10};
        sources[1] = (Login){"t1", 60, 40, .begins_at = 30, .sessions = 10};
        sources[2] = (Login){"news", 75, .begins_at = 30, .sessions = 10};
        play(0);
        assert_row(sources[1].stuck < HIGH * 3 / 4 && is_spared(&sources[2]),
                   count_phrase(seed).text);
    }
}

TEST(a_newsletter_that_takes_half_a_minute_to_leave_is_not_named)
{
    for (uint64_t seed = 1; seed < 24; seed += 2) {
        draw(seed);
        sources[count - 1].lag = 4;
        play(0);
        assert_row(is_spared(&sources[count - 1]), count_phrase(seed).text);
    }
}

TEST(ordinary_mail_keeps_nobody_from_its_turn)
{
    static const char *const thieves[] = {"t0", "t1", "t2", "t3"};
    dice = (Random){1};
    for (count = 0; count < COUNT_OF(thieves); count++)
        sources[count] =
            (Login){thieves[count], 80 + count * 10, 40, .begins_at = 3, .sessions = 10};
    assert_in_range(play(30), 0, HIGH - 1);
    for (const Login *it = sources; it < sources + count; it++)
        assert_row(it->was_named, it->login);
}

TEST(the_fit_finds_each_part_within_its_bounds)
{
    static const double parts[FIT_SEATS] = {0.3, 0.8, 1.5};
    Moments moments = {0};
    dice = (Random){1};
    for (unsigned i = 0; i < 50; i++) {
        double flows[FIT_SEATS], rise = 0;
        for (size_t seat = 0; seat < FIT_SEATS; seat++) {
            flows[seat] = (double)random_between(&dice, 0, 100);
            rise += flows[seat] * parts[seat];
        }
        fit_add(&moments, flows, rise, 0.1);
    }
    assert_true(fabs(fit_partly(&moments, 7).parts[2] - 1) < 1e-3);
    fit_vacate(&moments, 2, parts[2]);
    const Fit fit = fit_partly(&moments, 3);
    assert_true(fabs(fit.parts[0] - 0.3) < 1e-3 && fabs(fit.parts[1] - 0.8) < 1e-3);
    assert_true(fit.misfit < 0.1 && fit_whole(&moments, 3).misfit > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_thief_is_named_before_high_and_the_newsletter_only_waits),
        cmocka_unit_test(nobody_is_named_because_the_others_were_cleared),
        cmocka_unit_test(what_a_cleared_sender_adds_is_not_put_down_to_the_next),
        cmocka_unit_test(a_newsletter_that_takes_half_a_minute_to_leave_is_not_named),
        cmocka_unit_test(ordinary_mail_keeps_nobody_from_its_turn),
        cmocka_unit_test(the_fit_finds_each_part_within_its_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
