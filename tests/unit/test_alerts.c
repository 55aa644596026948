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
            news_settle(&news, arrives, now);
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

static void retries_end(void **state)
{
    (void)state;
    uint64_t changes;
    assert_int_equal(alerts_in_a_day(0, true, &changes), 1);
    assert_int_equal(alerts_in_a_day(0, false, &changes), 8);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flapping_is_damped_and_every_change_is_counted),
        cmocka_unit_test(retries_end),
        cmocka_unit_test(the_url_is_read_however_it_was_saved),
        cmocka_unit_test(the_mail_keys_are_checked_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
