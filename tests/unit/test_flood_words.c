/* What is said of heavy senders, and to whom. */
#include "service/alerts/alert.h"
#include "tests/unit/check.h"
#include "tests/unit/traffic.h"

TEST(only_a_writer_is_told_a_name)
{
    reset("Rules=General");
    for (unsigned i = 0; i < 2000; i++)
        assert_has(
            ask(&writer, "decide source=exchange login=alice from=a@a.test ip=192.0.2.1 size=10"),
            "action=accept");
    step(2500);
    assert_has(ask(&reader, "decide source=exchange login=alice"), "reply=452 ");
    assert_has(ask(&writer, "senders"), "login=2000 0 1 alice\nfrom=2000 0 0 a@a.test\n");
    assert_has(ask(&writer, "explain names=true"), "bpctl block alice --for 2h");
    assert_has(ask(&reader, "status"), "outcome.heavy_sender_refused=true");
    static const char *const requests[] = {"senders", "block", "status", "explain",
                                           "explain names=true"};
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        assert_lacks(ask(&reader, requests[i]), "alice");
    assert_lacks(ask(&writer, "explain"), "alice");
    assert_has(ask(&reader, "block who=bob seconds=60"), "error=denied");
}

TEST(the_advice_fits_who_floods)
{
    reset("Rules=General");
    for (unsigned i = 0; i < 2000; i++)
        offer(i % 2 ? "alice" : "bob", "a@a.test", "192.0.2.1");
    step(2500);
    const char *said = ask(&writer, "explain names=true");
    assert_has(said, "Change those logins' passwords");
    assert_lacks(said, "WHO");
    assert_lacks(said, "bpctl queue");

    reset("Rules=General");
    for (unsigned i = 0; i < 2000; i++)
        offer("", "ceo@corp.test", "192.0.2.1");
    step(2500);
    said = ask(&writer, "explain names=true");
    assert_has(said, "may be forged");
    assert_has(said, "add the IP address");
    assert_lacks(said, "bpctl block");
}

static const char *next_alert(News *news)
{
    static Alert alert;
    news_observe(news, &core.snapshot, false, now);
    assert_true(news_take(news, now));
    alert_compose(&alert, ALERT_OF_NEWS, news, &core.snapshot, "mail1", now);
    news_settle(news, ARRIVED, 0, now);
    return alert.text;
}

TEST(a_login_that_sends_much_is_not_given_as_the_cause_or_cure_of_other_trouble)
{
    static News news;
    reset("Rules=General");
    step(10000);
    next_alert(&news);
    flood_from("list", "list@own.test", "192.0.2.1");
    step(10000);
    assert_has(next_alert(&news), "\"list\" sent to 2,500 recipients");
    flood_by_login(1000);
    step(10000);
    const char *alert = next_alert(&news);
    assert_has(alert, "\"alice\" sent to 1,000 recipients");
    assert_has(alert, "bpctl block WHO");
    step(0);
    step(0);
    assert_lacks(next_alert(&news), "password");
}

TEST(a_login_that_was_alerted_on_is_told_of_again_when_it_is_refused)
{
    static News news;
    reset("Rules=General");
    step(0);
    flood_from("list", "list@own.test", "192.0.2.1");
    step(0);
    step(0);
    now += HEAVY_PERIOD_MS;
    step(0);
    flood_by_login(1500);
    step(1500);
    assert_has(next_alert(&news), "If that mail is unwanted: Change those logins'");
    const uint64_t mark = heavy->mark;
    flood_by_login(1500);
    for (unsigned i = 0; i < 10; i++)
        step(3000);
    assert_int_not_equal(heavy->mark, mark);
    const char *alert = next_alert(&news);
    assert_has(alert, "One sender's mail piles up");
    assert_has(alert, "Apart from that: The login \"list\"");
    assert_has(alert, "Change that login's password");
    assert_has(alert, "bpctl block alice");
}

TEST(a_sample_of_mail_that_has_been_removed_is_not_told)
{
    reset("Rules=General");
    core.snapshot.top_senders = (TopSenders){.is_known = true,
                                             .records = RECORDS_QUEUE_FILES,
                                             .queued = 3500,
                                             .total.messages = 800,
                                             .count = 1};
    step(3000);
    assert_has(ask(&writer, "explain"), "By the queue's files");
    step(500);
    assert_lacks(ask(&writer, "explain"), "By the queue's files");
}

TEST(a_disk_that_something_else_fills_is_not_blamed_on_a_flood)
{
    static News news;
    reset("Rules=General|QueueDatabasePath=D:\\Queue");
    step(0);
    flood_by_login(2500);
    step(2500);
    assert_has(next_alert(&news), "alice");
    step_at(2500, 100, false);
    const char *alert = next_alert(&news);
    assert_has(alert, "bpctl space");
    assert_lacks(alert, "alice");
}

TEST(a_login_that_is_refused_beside_strangers_is_not_left_out)
{
    reset("Rules=General");
    step(0);
    flood_from("", "x%u@spam.test", "2001:db8:%u::1");
    for (unsigned i = 0; i < 20; i++)
        step(2500);
    assert_int_equal(heavy->refused, 1);
    flood_by_login(1200);
    for (unsigned i = 0; i < 20; i++)
        step(3700);
    core.snapshot.activity.contacts[ENFORCER_PIPE].asked_at = now;
    assert_has(ask(&reader, "status"), "Several senders are refused");
}

TEST(a_strangers_name_is_never_part_of_a_command)
{
    static const char *const names[] = {"a&calc", "$(calc)", "--cancel", "/json",
                                        "a b",    "a\"b",    "%x%",      "a\xe2\x80\xaez"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        reset("Rules=General");
        for (unsigned n = 0; n < 2000; n++)
            offer(names[i], "a@a.test", "192.0.2.1");
        step(2500);
        const char *said = ask(&writer, "explain names=true");
        assert_has(said, "bpctl block WHO --for 2h");
        assert_lacks(said, "\xe2\x80\xae");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_writer_is_told_a_name),
        cmocka_unit_test(the_advice_fits_who_floods),
        cmocka_unit_test(
            a_login_that_sends_much_is_not_given_as_the_cause_or_cure_of_other_trouble),
        cmocka_unit_test(a_login_that_was_alerted_on_is_told_of_again_when_it_is_refused),
        cmocka_unit_test(a_sample_of_mail_that_has_been_removed_is_not_told),
        cmocka_unit_test(a_disk_that_something_else_fills_is_not_blamed_on_a_flood),
        cmocka_unit_test(a_login_that_is_refused_beside_strangers_is_not_left_out),
        cmocka_unit_test(a_strangers_name_is_never_part_of_a_command),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
