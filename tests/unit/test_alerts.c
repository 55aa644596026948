#include "service/alerts/news_file.h"
#include "service/alerts/scrub.h"
#include "service/alerts/webhook.h"
#include "tests/unit/check.h"
#include "tests/unit/support.h"

#include <string.h>

static StandInCore core;
static News news;

/* Counts the alerts of a day in which a disk changes level every `period`, or with 0 stays High. */
static unsigned alerts_in_a_day(uint64_t period, bool arrives, uint64_t *changes_told)
{
    Plan *plan = plan_from_pairs("");
    unsigned alerts = 0;
    stand_in_start(&core, plan);
    core.snapshot.activity.contacts[ENFORCER_PIPE].has_just_asked = true;
    memset(&news, 0, sizeof news);
    *changes_told = 0;
    for (uint64_t now = 0; now < DAY + HOUR; now += 2 * SECOND) {
        const bool is_high = period == 0 || (now < DAY && now / period % 2 == 0);
        core.snapshot.state.resources[DATABASE_DISK].level = is_high ? LEVEL_HIGH : LEVEL_NORMAL;
        news_observe(&news, &core.snapshot, false, now);
        if (news_take(&news, now)) {
            alerts++;
            *changes_told += news.topics[0].sent_changes;
            news_settle(&news, arrives ? ARRIVED : ARRIVED_NOWHERE, 0, now);
        }
        if (arrives && is_high)
            assert_int_equal(news.topics[0].told, GRADE_HIGH);
    }
    plan_free(plan);
    return alerts;
}

static void flapping_is_damped_and_every_change_is_counted(void **state)
{
    (void)state;
    uint64_t changes;
    assert_in_range(alerts_in_a_day(10 * SECOND, true, &changes), 2,
                    2 * (NEWS_BURST + 1 + DAY / NEWS_SPACING_MS));
    assert_int_equal(changes, DAY / (10 * SECOND));
    assert_int_equal(news.count, 0);
}

static void retries_slow_down_and_never_end(void **state)
{
    (void)state;
    uint64_t changes;
    assert_int_equal(alerts_in_a_day(0, true, &changes), 1);
    assert_in_range(alerts_in_a_day(0, false, &changes), DAY / (10 * MINUTE), DAY / (9 * MINUTE));
}

static void exchange_has_not_recovered_until_its_level_is_read_again(void **state)
{
    (void)state;
    Plan *plan = plan_from_pairs("");
    for (Level level = LEVEL_MEDIUM; level <= LEVEL_HIGH; level++) {
        stand_in_start(&core, plan);
        memset(&news, 0, sizeof news);
        ExchangeStatus *exchange = &core.snapshot.exchange;
        *exchange =
            (ExchangeStatus){"Exchange SE", .started = 1, .event = {DAY, true, true, level}};
        news_observe(&news, &core.snapshot, false, 0);
        assert_true(news_take(&news, 0));
        news_settle(&news, ARRIVED, 0, 0);

        exchange->error[0] = '!';
        news_observe(&news, &core.snapshot, false, HOUR);
        assert_false(news_take(&news, HOUR));

        exchange->error[0] = '\0';
        exchange->event.level = LEVEL_NORMAL;
        news_observe(&news, &core.snapshot, false, 2 * HOUR);
        assert_true(news_take(&news, 2 * HOUR));
    }
    plan_free(plan);
}

#define BYTES(literal) ((Span){literal, sizeof(literal) - 1})

static void the_url_is_read_however_it_was_saved(void **state)
{
    (void)state;
    const Span good[] = {BYTES("http://a"), BYTES("\xef\xbb\xbf \"http://a\" \r\n\r\n"),
                         BYTES("\xff\xfeh\0t\0t\0p\0:\0/\0/\0a\0\r\0\n\0"),
                         BYTES("\xfe\xff\0h\0t\0t\0p\0:\0/\0/\0a")};
    const Span bad[] = {BYTES(""), BYTES("a.example/x"), BYTES("http://a b"),
                        BYTES("http://u:p@a/"), BYTES("http://a\0b")};
    char buffer[WEBHOOK_URL_SIZE];
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        Text url = TEXT_ON(buffer);
        assert_null(webhook_read_url(good[i], &url));
        assert_string_equal(url.data, "http://a");
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        Text url = TEXT_ON(buffer);
        assert_non_null(webhook_read_url(bad[i], &url));
    }
}

static void the_mail_keys_are_checked_together(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"AlertMailTo=a@b", "AlertMailTo is set, so AlertMailRelay must be too"},
        {"AlertMailRelay=relay|AlertMailFrom=a@b|AlertMailTo=a@b", "a host and port"},
        {"AlertMailRelay=relay:25|AlertMailFrom=a@b,c@d|AlertMailTo=a@b", "one address"},
        {"AlertMailRelay=relay:25|AlertMailFrom=a@b|AlertMailTo=a@b,Ops", "separated by commas"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Plan *plan = plan_from_pairs(cases[i][0]);
        assert_non_null(strstr(plan->config->errors.lines, cases[i][1]));
        plan_free(plan);
    }
    Plan *plan = plan_from_pairs("AlertMailRelay=relay:25|AlertMailFrom=a@b|AlertMailTo=a@b; c@d");
    assert_int_equal(plan->config->errors.count + plan->config->warnings.count, 0);
    plan_free(plan);
}

static void the_url_chooses_the_body(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"https://hooks.slack.com/services/T/B/x",
         "{\"text\": \"mx: up\\u000a\", \"mrkdwn\": false}"},
        {"https://DISCORD.com:443/api/webhooks/1/x", "{\"content\":"},
        {"https://chat.googleapis.com/v1/spaces/A/messages?key=k", "{\"text\": \"```"},
        {"https://events.eu.pagerduty.com/v2/enqueue?routing_key=k", "{\"routing_key\": \"k\""},
        {"https://ntfy.sh/topic", "mx: up\n"},
        {"https://chat.example.com/hooks/abcdefghijklmnopqrstuvwxyz",
         "{\"text\": \"mx: up\\u000a\"}"},
        {"https://x.logic.azure.com/workflows/1?next=hooks.slack.com", "AdaptiveCard"},
    };
    static const Alert alert = {.event = "test", .text = "mx: up\n"};
    static WebRequest request;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(webhook_write(&alert, cases[i][0], "Auto", 0, &request));
        if (!strstr(request.body, cases[i][1]))
            fail_msg("%s got %s", cases[i][0], request.body);
    }
}

static void the_longest_alert_fits_each_receiver(void **state)
{
    (void)state;
    static Alert alert = {.event = "test"};
    static WebRequest request;
    memset(alert.text, 'x', sizeof alert.text - 1);
    webhook_write(&alert, "http://a", "Discord", 0, &request);
    assert_in_range(strcspn(request.body + strlen("{\"content\": \""), "\""), 1900, 2000);
    webhook_write(&alert, "http://a", "Ntfy", 0, &request);
    assert_in_range(strlen(request.body), 3900, 4096);
    webhook_write(&alert, "http://a", "Teams", 0, &request);
    assert_in_range(strlen(request.body), ALERT_TEXT_SIZE, 28000);
}

static void a_refusal_loses_each_piece_of_the_secret(void **state)
{
    (void)state;
    char buffer[400];
    Text text = TEXT_ON(buffer);
    scrub_add(&text, span_of("no webhook %2FT0AB%2Fzq8KD92mfx, or ZQ8KD92"),
              "https://h.example/webhook/T0AB/zq8KD92mfx1");
    assert_string_equal(buffer, "no webhook %2F...%2F..., or ...");
}

/* The lines are as version 1 of state\alerts.txt has them. */
static void what_is_untold_is_read_back_past_a_damaged_line(void **state)
{
    (void)state;
    static const char line[] = "mail\tresource\tLogDisk\t0\t0\t3\t2\r\n";
    memset(&news, 0, sizeof news);
    news_read(&news, "mail",
              span_of("mail\tlevel\t\t9\t0\t0\t1\r\nwebhook\tlevel\t\t1\t0\t1\t1\r\n"), 0);
    news_read(&news, "mail", span_of(line), 0);
    assert_true(news_take(&news, 0));
    char buffer[200];
    Text text = TEXT_ON(buffer);
    news_write(&news, "mail", &text);
    assert_string_equal(buffer, line);
}

static const Alert *alert_of(const Snapshot *snapshot)
{
    static Alert alert;
    news_observe(&news, snapshot, false, snapshot->now);
    assert_true(news_take(&news, snapshot->now));
    alert_compose(&alert, ALERT_OF_NEWS, &news, snapshot, "mx", snapshot->now);
    news_settle(&news, ARRIVED, 0, snapshot->now);
    return &alert;
}

TEST(an_early_warning_leads_with_its_own_volume)
{
    static Snapshot it = {.facts = {[DATABASE_DISK].volume = "W:", [LOG_DISK].volume = "L:"}};
    it.plan = settings("");
    memset(&news, 0, sizeof news);
    step_with(&it, LOG_DISK, 100);
    alert_of(&it);
    it.now += HOUR;
    it.facts[DATABASE_DISK].outlook =
        (Outlook){.has_estimate = true, .is_near = true, .medium_in_ms = 30 * MINUTE};
    /* It waits for its cause first. */
    news_observe(&news, &it, false, it.now);
    assert_false(news_take(&news, it.now));
    it.now += 3 * MINUTE;
    const Alert *alert = alert_of(&it);
    assert_string_equal(alert->event, "forecast");
    assert_has(alert->text, "mx: W: has 100 GB free, and reaches Medium in about 30 min.");
}

TEST(a_disk_that_is_no_longer_watched_has_not_recovered)
{
    static Snapshot it;
    it.plan = settings("Disk.Data.Path=E:\\");
    memset(&news, 0, sizeof news);
    contact_note(&it.activity.contacts[ENFORCER_PIPE], false);
    it.state.resources[plan_find(it.plan, span_of("Data"))].level = LEVEL_HIGH;
    alert_of(&it);
    it.plan = settings("");
    it.state = (State){0};
    it.now += HOUR;
    const Alert *alert = alert_of(&it);
    assert_has(alert->text, "Data is no longer watched");
    assert_string_equal(alert->event, "level");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flapping_is_damped_and_every_change_is_counted),
        cmocka_unit_test(retries_slow_down_and_never_end),
        cmocka_unit_test(exchange_has_not_recovered_until_its_level_is_read_again),
        cmocka_unit_test(the_url_is_read_however_it_was_saved),
        cmocka_unit_test(the_url_chooses_the_body),
        cmocka_unit_test(the_longest_alert_fits_each_receiver),
        cmocka_unit_test(a_refusal_loses_each_piece_of_the_secret),
        cmocka_unit_test(what_is_untold_is_read_back_past_a_damaged_line),
        cmocka_unit_test(the_mail_keys_are_checked_together),
        cmocka_unit_test(an_early_warning_leads_with_its_own_volume),
        cmocka_unit_test(a_disk_that_is_no_longer_watched_has_not_recovered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
