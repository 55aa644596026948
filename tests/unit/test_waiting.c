/* What is known of senders, across a restart. */
#include "monitor/rules/flood.h"
#include "monitor/senders/charge.h"
#include "monitor/senders/usual.h"
#include "monitor/senders/waiting.h"
#include "tests/unit/check.h"
#include "tests/unit/traffic.h"

#include <string.h>

#define GENERAL "Rules=General|QueueDatabasePath=C:\\Q|WeighMessageSize=false"
#define SAVED_AT (20000 * DAY)

static char file[WAITING_TEXT_SIZE], usual[USUAL_TEXT_SIZE];
static Waiting waiting;

static void save(void)
{
    Text text = TEXT_ON(file), other = TEXT_ON(usual);
    waiting_take(&waiting, core.link.tally, core.snapshot.plan->config, SAVED_AT, now);
    waiting_write(&waiting, &text);
    usual_write(core.link.tally, &other);
}

/* What the service finds as it starts again. */
typedef struct {
    uint64_t time, count, oldest_mail;
    uint64_t disk; /* in percent */
    const char *pairs, *volume;
} Start;

static bool restore(Start it, ReadingState of_queue)
{
    Snapshot *snapshot = &core.snapshot;
    const size_t queue = plan_queue(snapshot->plan);
    Sample sample = {.time = it.time};
    sample.readings[queue] = (Reading){of_queue, it.count, 0};
    sample.readings[DATABASE_DISK] = (Reading){READING_TAKEN, it.disk * GB, 100 * GB};
    snapshot->facts[queue].oldest = it.oldest_mail;
    Text volume = TEXT_ON(snapshot->facts[DATABASE_DISK].volume);
    text_add(&volume, it.volume ? it.volume : "");
    return waiting_restore(&waiting, core.link.tally, flood_see(snapshot, &sample).stores, it.time,
                           now);
}

static bool restart(Start it)
{
    reset(it.pairs ? it.pairs : GENERAL);
    now = MINUTE;
    assert_true(usual_read(core.link.tally, span_of(usual)));
    const bool is_whole = waiting_read(&waiting, span_of(file));
    assert_true(restore(it, READING_TAKEN));
    step_at(it.count, it.disk, false);
    return is_whole;
}

/* 2,500 of its messages wait. */
static void flood_and_save(const char *login, const char *from)
{
    reset(GENERAL);
    step(0);
    flood_from(login, from, "192.0.2.1");
    step(2500);
    assert_false(offer(login, from, "192.0.2.1"));
    save();
}

/* It may still meet what everyone does. */
static bool passes(const char *login)
{
    const bool is_refused =
        DEFERRAL_NONE != charge_deferral(core.link.tally, core.snapshot.plan->config,
                                         &(Identity){.login = span_of(login)});
    offer(login, "a@a.test", "192.0.2.1");
    return !is_refused;
}

TEST(a_refusal_goes_on_only_while_that_mail_can_be_taken_to_wait)
{
    static const struct {
        const char *title;
        uint64_t time, count, oldest_mail, waiting;
    } rows[] = {{"unchanged", SAVED_AT + WAITING_LASTS_MS, 2500, SAVED_AT - HOUR, 2500},
                {"others' mail has come", SAVED_AT, 3500, 0, 2500},
                {"some has left", SAVED_AT, 2200, 0, 2200},
                {"it is below Medium", SAVED_AT, 1500, 0, 1500},
                {"it is below Normal", SAVED_AT, 900, 0, 0},
                {"it was removed", SAVED_AT, 20, 0, 0},
                {"it was replaced", SAVED_AT + MINUTE, 2500, SAVED_AT + 10 * SECOND, 0},
                {"a long stop", SAVED_AT + WAITING_LASTS_MS + 1, 2500, 0, 0},
                {"the clock was set back", SAVED_AT - 1, 2500, 0, 0}};
    flood_and_save("bob", "b@a.test");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_true(
            restart((Start){rows[i].time, rows[i].count, .oldest_mail = rows[i].oldest_mail}));
        assert_row(heavy->waiting == rows[i].waiting, rows[i].title);
        assert_row(passes("bob") == (rows[i].waiting == 0), rows[i].title);
        assert_row(passes("anna"), rows[i].title);
    }
}

TEST(the_queues_part_waits_for_its_first_count)
{
    const Start start = {SAVED_AT, .count = 2500};
    flood_and_save("bob", "b@a.test");
    reset(GENERAL);
    assert_false(restore(start, READING_FAILED));
    assert_true(restore(start, READING_TAKEN));
    step(2500);
    assert_false(passes("bob"));
}

TEST(a_refusal_for_a_disk_goes_on_only_while_that_mail_is_on_it)
{
    reset(GENERAL);
    step_at(0, 92, false);
    for (unsigned i = 0; i < 260; i++)
        offer_sized("bob", "b@a.test", "192.0.2.1", 20 * MB);
    step_at(0, 97, false);
    assert_false(passes("bob"));
    save();
    restart((Start){SAVED_AT, .disk = 97});
    assert_true(!passes("bob") && passes("anna"));
    assert_in_range(heavy->listed->amount, 4 * GB, 5 * GB);
    restart((Start){SAVED_AT, .disk = 92});
    step_at(0, 98, false);
    assert_true(passes("bob"));
    restart((Start){SAVED_AT, .disk = 97, .volume = "E:"});
    assert_true(passes("bob"));
}

TEST(a_logins_hour_goes_on_and_grows_no_longer)
{
    static const char pairs[] = GENERAL "|LoginLimit=300/h";
    reset(pairs);
    step(0);
    flood_by_login(200);
    now += 10 * MINUTE;
    flood_by_login(90);
    save();
    restart((Start){SAVED_AT + 40 * MINUTE, .pairs = pairs});
    flood_by_login(9);
    assert_true(passes("alice"));
    assert_false(passes("alice"));
    now += 10 * MINUTE;
    step(0);
    flood_by_login(199);
    assert_true(passes("alice"));
    assert_false(passes("alice"));
}

TEST(known_addresses_pass_a_flood_of_strangers_through_a_restart)
{
    reset(GENERAL);
    offer_other(1);
    for (unsigned i = 0; i < 90; i++)
        step(0);
    save();
    restart((Start){SAVED_AT, .count = 0});
    flood_from("", "x%u@spam.test", "2001:db8:%u::1");
    step(2500);
    assert_true(offer_other(1) && !offer_other(2));
    save();
    restart((Start){SAVED_AT, .count = 2500});
    assert_true(offer_other(1) && !offer_other(2));
    assert_false(offer("", "x@spam.test", "2001:db8:1::1"));
}

TEST(spellings_mean_the_same_after_a_restart)
{
    for (unsigned has_several = 0; has_several < 2; has_several++) {
        reset(GENERAL);
        step(0);
        offer(has_several ? "anna@other.test" : "anna", "a@a.test", "192.0.2.1");
        flood_from("bob@corp.test", "b@a.test", "192.0.2.1");
        step(2500);
        save();
        restart((Start){SAVED_AT, .count = 2500});
        assert_true(!passes("bob@corp.test") && passes("bob") == has_several);
    }
}

static uint64_t flood_in_step(uint64_t count)
{
    for (unsigned i = 0; i < 50; i++)
        count += (uint64_t)passes("t0") + passes("t1") > 0;
    step(count);
    return count;
}

TEST(a_doubt_goes_on_and_accuses_nobody)
{
    uint64_t count = 0;
    reset(GENERAL "|LoginAlert=0");
    while (!heavy->defers_in_doubt)
        count = flood_in_step(count);
    assert_int_equal(heavy->listed->reason, HEAVY_IN_DOUBT);
    save();
    restart((Start){SAVED_AT, count, .pairs = GENERAL "|LoginAlert=0"});
    assert_int_equal(heavy->listed->reason, HEAVY_IN_DOUBT);
    assert_false(passes("t0") && passes("t1"));
}

TEST(a_login_that_sends_much_is_no_news_after_a_restart)
{
    reset(GENERAL);
    flood_by_login(1000);
    step(0);
    save();
    restart((Start){SAVED_AT, .count = 0});
    assert_true(heavy->count == 1 && heavy->mark == 0);
}

/* Postfix dates a file by its next try. */
TEST(files_that_are_dated_in_the_future_are_not_taken_for_new_mail)
{
    flood_and_save("mallory", "m@a.test");
    restart((Start){SAVED_AT + SECOND, 2500, .oldest_mail = SAVED_AT + 5 * MINUTE});
    assert_false(passes("mallory"));
    assert_lacks(ask(&writer, "explain"), "the oldest");
}

TEST(no_name_is_stored_and_the_next_attempt_gives_it)
{
    flood_and_save("mallory", "m@a.test");
    assert_null(strstr(file, "mallory"));
    restart((Start){SAVED_AT, .count = 2500});
    assert_string_equal(heavy->listed->name.text, "");
    assert_false(passes("mallory"));
    step(2500);
    assert_string_equal(heavy->listed->name.text, "mallory");
}

TEST(one_that_was_exempted_during_the_stop_is_cleared_as_it_sends)
{
    flood_and_save("", "news@own.test");
    restart((Start){SAVED_AT, 2500, .pairs = GENERAL "|HeavySenderExempt=own.test"});
    offer("", "news@own.test", "192.0.2.1");
    step(2500);
    assert_int_equal(heavy->count, 0);
}

TEST(bounces_are_still_called_so)
{
    flood_and_save("", NULL_SENDER);
    restart((Start){SAVED_AT, .count = 2500});
    assert_string_equal(heavy->listed->name.text, NULL_SENDER);
}

TEST(a_damaged_file_refuses_nobody)
{
    flood_and_save("bob", "b@a.test");
    memcpy(file + strlen(file), "spoilt\r\n", sizeof "spoilt\r\n");
    assert_false(restart((Start){SAVED_AT, .count = 2500}));
    assert_true(passes("bob"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refusal_goes_on_only_while_that_mail_can_be_taken_to_wait),
        cmocka_unit_test(the_queues_part_waits_for_its_first_count),
        cmocka_unit_test(a_refusal_for_a_disk_goes_on_only_while_that_mail_is_on_it),
        cmocka_unit_test(a_logins_hour_goes_on_and_grows_no_longer),
        cmocka_unit_test(known_addresses_pass_a_flood_of_strangers_through_a_restart),
        cmocka_unit_test(spellings_mean_the_same_after_a_restart),
        cmocka_unit_test(a_doubt_goes_on_and_accuses_nobody),
        cmocka_unit_test(a_login_that_sends_much_is_no_news_after_a_restart),
        cmocka_unit_test(files_that_are_dated_in_the_future_are_not_taken_for_new_mail),
        cmocka_unit_test(no_name_is_stored_and_the_next_attempt_gives_it),
        cmocka_unit_test(one_that_was_exempted_during_the_stop_is_cleared_as_it_sends),
        cmocka_unit_test(bounces_are_still_called_so),
        cmocka_unit_test(a_damaged_file_refuses_nobody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
