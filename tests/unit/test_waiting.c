/* Whose mail waits, across a restart. */
#include "monitor/rules/flood.h"
#include "monitor/senders/charge.h"
#include "monitor/senders/waiting.h"
#include "tests/unit/check.h"
#include "tests/unit/rig.h"

#include <string.h>

#define SAVED_AT (20000 * DAY)

static StandInCore core;
static uint64_t now;
static char file[WAITING_TEXT_SIZE];
static Waiting waiting;
static const HeavySenders *const heavy = &core.snapshot.deferrals.heavy;

static void start(void)
{
    ledger_free(&core.ledger);
    stand_in_start(&core, settings("Rules=General"));
    now = MINUTE;
}

static void step(uint64_t count)
{
    Snapshot *snapshot = &core.snapshot;
    Sample sample = {.time = now += 2 * SECOND};
    sample.readings[plan_queue(snapshot->plan)] = (Reading){READING_TAKEN, count, 0};
    flood_step(snapshot, core.link.tally, &sample, now);
    policy_step(&snapshot->state, snapshot->plan, &sample);
}

static bool is_refused(Identity who)
{
    return charge_is_refused(core.link.tally, core.snapshot.plan->config, &who);
}

/* 3,000 of its messages wait. */
static void flood_and_save(Identity who)
{
    Text text = TEXT_ON(file);
    start();
    step(0);
    for (unsigned i = 0; i < 3000; i++)
        charge_message(core.link.tally, core.snapshot.plan->config, &who, 1, KB, now);
    step(3000);
    assert_true(is_refused(who));
    waiting_take(&waiting, core.link.tally, SAVED_AT, now);
    waiting_write(&waiting, &text);
}

static bool restart(uint64_t time, uint64_t count, uint64_t oldest_mail)
{
    start();
    const bool is_whole = waiting_read(&waiting, span_of(file));
    waiting_restore(&waiting, core.link.tally, oldest_mail, time, now);
    step(count);
    return is_whole;
}

TEST(a_refusal_goes_on_only_while_that_mail_can_be_taken_to_wait)
{
    const Identity thief = {.login = span_of("bob")};
    static const struct {
        const char *title;
        uint64_t time, count, oldest_mail, waiting;
    } rows[] = {{"unchanged", SAVED_AT + WAITING_LASTS_MS, 3000, SAVED_AT - HOUR, 3000},
                {"others' mail has come", SAVED_AT, 3500, 0, 3000},
                {"some has left", SAVED_AT, 2200, 0, 2200},
                {"it was removed", SAVED_AT, 20, 0, 0},
                {"it was replaced", SAVED_AT + MINUTE, 3000, SAVED_AT + 1, 0},
                {"a long stop", SAVED_AT + WAITING_LASTS_MS + 1, 3000, 0, 0},
                {"the clock was set back", SAVED_AT - 1, 3000, 0, 0}};
    flood_and_save(thief);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_true(restart(rows[i].time, rows[i].count, rows[i].oldest_mail));
        assert_row(heavy->waiting == rows[i].waiting, rows[i].title);
        assert_row(is_refused(thief) == (rows[i].waiting > 0), rows[i].title);
        assert_row(!is_refused((Identity){.login = span_of("anna")}), rows[i].title);
    }
}

TEST(no_name_is_stored_and_the_next_attempt_gives_it)
{
    const Identity thief = {.login = span_of("mallory")};
    flood_and_save(thief);
    assert_null(strstr(file, "mallory"));
    restart(SAVED_AT, 3000, 0);
    assert_string_equal(heavy->listed->name.text, "");
    assert_true(is_refused(thief));
    step(3000);
    assert_string_equal(heavy->listed->name.text, "mallory");
}

TEST(bounces_are_still_called_so)
{
    flood_and_save((Identity){.mailbox = span_of(NULL_SENDER)});
    restart(SAVED_AT, 3000, 0);
    assert_string_equal(heavy->listed->name.text, NULL_SENDER);
}

TEST(a_damaged_file_refuses_nobody)
{
    const Identity thief = {.login = span_of("bob")};
    flood_and_save(thief);
    memcpy(file + strlen(file), "spoilt\r\n", sizeof "spoilt\r\n");
    assert_false(restart(SAVED_AT, 3000, 0));
    assert_false(is_refused(thief));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refusal_goes_on_only_while_that_mail_can_be_taken_to_wait),
        cmocka_unit_test(no_name_is_stored_and_the_next_attempt_gives_it),
        cmocka_unit_test(bounces_are_still_called_so),
        cmocka_unit_test(a_damaged_file_refuses_nobody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
