/* What a sender meets while the evidence against it is open, and what is said of that. */
#include "monitor/senders/charge.h"
#include "monitor/senders/waiting.h"
#include "service/link/admission.h"
#include "tests/unit/check.h"
#include "tests/unit/traffic.h"

#define GENERAL "Rules=General|LoginAlert=0"

static uint64_t count;

static Verdict meets(Admission *admission, const char *login)
{
    const MailLink link = mail_link_of(&core.link);
    Envelope envelope =
        envelope_make(link.plan->config, NULL, true, span_of(login), span_of("a@a.test"));
    envelope.reports_acceptance = true;
    const Verdict verdict = admission_ask(admission, &link, envelope, now).verdict;
    core.link.activity->front_ends[admission->enforcer].listening = true;
    return verdict;
}

static Verdict meets_by_http(const char *login, bool waits)
{
    Admission admission = admission_by_http(false, waits);
    return meets(&admission, login);
}

static bool is_deferred(const char *login)
{
    return charge_deferral(core.link.tally, core.snapshot.plan->config,
                           &(Identity){.login = span_of(login)}) != DEFERRAL_NONE;
}

/* Gives how many of them it got in. */
static uint64_t bring(const char *login, uint64_t messages)
{
    for (uint64_t i = 0; i < messages && !is_deferred(login); i++)
        charge_message(core.link.tally, core.snapshot.plan->config,
                       &(Identity){.login = span_of(login)},
                       (AcceptedMail){.recipients = 1, .bytes = KB}, now);
    return is_deferred(login) ? 0 : messages;
}

static void flood_in_step(void)
{
    count += (bring("t0", 50) + bring("t1", 50)) / 2;
    step(count);
}

/* Gives one that is deferred. */
static const char *begin_trial(const char *pairs)
{
    reset(pairs);
    for (count = 0; !heavy->defers_in_doubt;)
        flood_in_step();
    return is_deferred("t0") ? "t0" : "t1";
}

TEST(a_hold_ends_when_the_turn_comes)
{
    const char *login = begin_trial(GENERAL);
    Admission session = admission_at_milter();
    assert_int_equal(meets(&session, login), VERDICT_DELAY);
    assert_int_equal(session.held_until, now + 55 * SECOND);
    const char *told = ask(&writer, "status");
    assert_has(told, "outcome.sender_in_doubt_held=true");
    assert_has(told, "outcome.heavy_sender_refused=false");
    for (; is_deferred(login); flood_in_step()) {
        if (now >= session.held_until)
            assert_int_equal(meets(&session, login), VERDICT_ACCEPT);
        assert_int_equal(meets(&session, login), VERDICT_DELAY);
    }
    assert_true(now < session.held_until);
    assert_int_equal(meets(&session, login), VERDICT_ACCEPT);
}

TEST(a_hold_that_runs_out_passes_and_a_block_ends_it)
{
    const char *login = begin_trial(GENERAL);
    Admission first = admission_at_milter(), second = first;
    assert_true(meets(&first, login) == VERDICT_DELAY && meets(&second, login) == VERDICT_DELAY);
    assert_true(blocks_put(&core.snapshot.deferrals.blocks, &(Block){.who = "a@a.test"}));
    assert_int_equal(meets(&first, login), VERDICT_REJECT);
    core.snapshot.deferrals.blocks.count = 0;
    now += 55 * SECOND;
    assert_int_equal(meets(&second, login), VERDICT_ACCEPT);
}

TEST(only_a_sender_that_waiting_cannot_stop_is_refused)
{
    const char *login = begin_trial(GENERAL);
    const Phrase question = numbered("decide source=exchange login=t%u", !is_deferred("t0"));
    for (unsigned i = 0; i < 100; i++)
        assert_has(ask(&reader, question.text), "action=delay");
    for (unsigned i = 0; i < LOBBY_PLACES_MOST; i++)
        assert_int_equal(meets_by_http(login, true), VERDICT_DELAY);
    assert_int_equal(meets_by_http(login, true), VERDICT_REJECT);
    flood_in_step();
    assert_has(ask(&writer, "status"), "outcome.heavy_sender_refused=true");
}

TEST(a_sender_in_doubt_passes_where_it_cannot_wait)
{
    const char *login = begin_trial(GENERAL);
    assert_int_not_equal(meets_by_http(login, false), VERDICT_REJECT);
    flood_in_step();
    assert_false(is_deferred(login));
    assert_has(ask(&writer, "status"), "outcome.sender_in_doubt_held=false");

    reset(GENERAL "|SMTPMaxThrottlingDelayInterval=00:00:00"
                  "|SMTPStartThrottlingDelayInterval=00:00:00");
    for (count = 0; count < 3000; flood_in_step())
        assert_false(is_deferred("t0") || is_deferred("t1"));
    assert_has(ask(&writer, "explain"), "It is not known which");
}

/* Forty people send 20 a step. After ten minutes, so many of those stay, and a burst passes. */
static void stall_beside_burst(uint64_t stuck, uint64_t burst, bool can_delay)
{
    reset(GENERAL);
    meets_by_http("a", can_delay);
    count = 0;
    for (uint64_t at = 0; count < 2100 && !heavy->defers_in_doubt; at++) {
        for (uint64_t i = 0; i < 20; i++)
            bring(count_phrase((at * 20 + i) % 40).text, 1);
        if (at >= 300) {
            bring("news", burst);
            count += stuck;
        }
        step(count);
    }
}

TEST(a_burst_that_may_be_a_stall_is_no_flood_yet)
{
    static Waiting saved;
    stall_beside_burst(10, 20, true);
    assert_true(is_deferred("news") && heavy->count == 0);
    for (unsigned i = 0; i < 100; i++)
        assert_int_equal(meets_by_http("news", true), VERDICT_DELAY);
    const char *told = ask(&writer, "explain names=true");
    assert_has(told, "or other mail that is stuck. That sender is deferred");
    assert_lacks(told, "is flooded");
    assert_int_equal(meets_by_http("news", false), VERDICT_DELAY);
    waiting_take(&saved, core.link.tally, core.snapshot.plan->config, DAY, now);
    assert_int_equal(saved.count, 0);
}

TEST(a_stall_beside_a_passing_burst_is_not_called_a_flood)
{
    stall_beside_burst(20, 100, false);
    assert_false(is_deferred("news"));
    assert_int_equal(core.snapshot.backlog.state, BACKLOG_UNKNOWN);
}

TEST(a_flooder_that_is_made_exempt_is_still_given_as_the_cause)
{
    reset(GENERAL);
    step(0);
    flood_by_login(2500);
    step(2500);
    core.snapshot.plan = settings(GENERAL "|HeavySenderExempt=alice");
    step(2500);
    assert_int_equal(heavy->count, 0);
    assert_has(ask(&writer, "explain"), "HeavySenderExempt made the queue about 2,500");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hold_ends_when_the_turn_comes),
        cmocka_unit_test(a_hold_that_runs_out_passes_and_a_block_ends_it),
        cmocka_unit_test(only_a_sender_that_waiting_cannot_stop_is_refused),
        cmocka_unit_test(a_sender_in_doubt_passes_where_it_cannot_wait),
        cmocka_unit_test(a_burst_that_may_be_a_stall_is_no_flood_yet),
        cmocka_unit_test(a_stall_beside_a_passing_burst_is_not_called_a_flood),
        cmocka_unit_test(a_flooder_that_is_made_exempt_is_still_given_as_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
