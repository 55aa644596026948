/* A server that cannot delay, and reports the file of each message, as hMailServer's script does.
 */
#include "monitor/senders/logins.h"
#include "monitor/senders/waiting.h"
#include "service/link/admission.h"
#include "tests/unit/check.h"
#include "tests/unit/spool.h"

#define GENERAL "Rules=General|LoginAlert=0|QueueDatabasePath=C:\\Q"

enum { MEDIUM = 2000, HIGH = 4000, SENDERS_MOST = 5 };

typedef struct {
    const char *login; /* a pattern, for forty people */
    uint64_t per_minute, stuck_percent, begins_s;
    uint64_t lag_s; /* its mail leaves after so long, or up to three times as long and 6 s more */
    bool is_copied; /* the server queues a copy, under a name that it does not report */
    bool is_quick;  /* its mail has left before any count */
    uint64_t bytes; /* of a message, beyond its 1 KB */
    uint64_t stuck, refused, named_for;
} Login;

static Random dice;
static Login sources[SENDERS_MOST];
static size_t count;
static uint64_t began_at;
static bool has_delayed; /* everyone, for the long queue */

static void send(Login *it)
{
    const MailLink link = mail_link_of(&core.link);
    const Phrase login = numbered(it->login, random_between(&dice, 1, 40));
    Envelope envelope =
        envelope_make(link.plan->config, NULL, true, span_of(login.text), span_of("a@a.test"));
    envelope.reports_acceptance = true;
    Admission admission = admission_by_http(false, false);
    if (admission_ask(&admission, &link, envelope, now).verdict == VERDICT_REJECT) {
        it->refused++;
        return;
    }
    const bool stays = random_between(&dice, 1, 100) <= it->stuck_percent;
    const uint64_t lag_ms = random_between(&dice, it->lag_s * SECOND, (3 * it->lag_s + 6) * SECOND);
    const uint64_t leaves_at = stays ? STAYS : now + random_between(&dice, 0, 2 * SECOND) + lag_ms;
    envelope_accept(
        &link, &envelope,
        (AcceptedMail){1, KB + it->bytes,
                       spool_add(it->login, it->is_copied || it->is_quick ? 0 : leaves_at)},
        now);
    if (it->is_copied)
        spool_add(it->login, leaves_at);
    it->stuck += stays;
    spool_disk_used += stays ? it->bytes : 0;
}

static void begin(void)
{
    reset(GENERAL);
    core.link.activity->front_ends[FRONT_END_HTTP].listening = true;
    began_at = now;
    has_delayed = false;
}

static uint64_t play_step(void)
{
    for (Login *it = sources; it < sources + count; it++)
        for (uint64_t i = 0; now >= began_at + it->begins_s * SECOND && i < it->per_minute / 10 + 1;
             i++)
            if (random_between(&dice, 1, 30 * (it->per_minute / 10 + 1)) <= it->per_minute)
                send(it);
    const uint64_t waiting = spool_step();
    has_delayed |= core.snapshot.state.delay_ms > 0;
    for (Login *it = sources; it < sources + count; it++)
        for (size_t i = 0; i < heavy_listed(heavy); i++)
            if (strcmp(heavy->listed[i].name.text, it->login) == 0)
                it->named_for = heavy->listed[i].amount;
    return waiting;
}

/* From an empty spool, until so long after Medium. Gives the most mail that was stuck. */
static uint64_t play(uint64_t after_medium_ms)
{
    uint64_t ends_at = UINT64_MAX, stuck = 0;
    spool_reset();
    begin();
    while (now < ends_at && now < began_at + DAY)
        ends_at = play_step() >= MEDIUM ? min_u64(ends_at, now + after_medium_ms) : ends_at;
    for (const Login *it = sources; it < sources + count; it++)
        stuck += it->stuck;
    return stuck;
}

static bool is_spared(const Login *it)
{
    return it->named_for == 0 && it->refused == 0;
}

/* One to three thieves, of 10 to 50 a second each, and a newsletter that begins within 16 s. */
static void draw(uint64_t seed, uint64_t lag_s)
{
    static const char *const thieves[] = {"t0", "t1", "t2"};
    dice = (Random){seed};
    sources[0] = (Login){"news", random_between(&dice, 600, 4500), random_between(&dice, 0, 1),
                         .lag_s = lag_s};
    for (count = 1; count <= 1 + seed % COUNT_OF(thieves); count++) {
        sources[count] =
            (Login){.login = thieves[count - 1], .per_minute = random_between(&dice, 600, 3000)};
        sources[count].stuck_percent = random_between(&dice, 10, 100);
    }
    for (Login *it = sources; it < sources + count; it++)
        it->begins_s = random_between(&dice, 60, 76);
}

TEST(thieves_are_named_for_their_own_files_and_a_newsletter_beside_them_passes)
{
    for (uint64_t seed = 1; seed <= 36; seed++) {
        draw(seed, seed / 3 % 2 * 8);
        assert_row(play(5 * MINUTE) < HIGH && is_spared(sources) && !has_delayed,
                   count_phrase(seed).text);
        for (const Login *it = sources + 1; it < sources + count; it++)
            assert_row(it->named_for > 0 ? it->named_for == it->stuck && it->refused > 0
                                         : it->stuck < 600,
                       count_phrase(seed).text);
    }
}

/* Until some of it has left, it is so much of a queue near High that it may be stopped. */
TEST(a_newsletter_that_takes_most_of_a_minute_to_leave_passes_once_that_is_seen)
{
    for (uint64_t seed = 1001; seed <= 1030; seed++) {
        draw(seed, 16);
        play(5 * MINUTE);
        assert_row(sources->refused < sources->per_minute, count_phrase(seed).text);
    }
}

TEST(a_thief_is_named_however_little_of_its_mail_stays_among_the_others)
{
    static const uint64_t rows[][3] = {
        {60, 60, 50}, {240, 480, 25}, {900, 450, 75}, {900, 225, 25}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        dice = (Random){i};
        count = 2;
        sources[0] = (Login){.login = "user%u", .per_minute = rows[i][0]};
        sources[1] = (Login){.login = "t0", .per_minute = rows[i][1], .stuck_percent = rows[i][2]};
        assert_row(play(MINUTE) < MEDIUM + 100 && is_spared(sources), count_phrase(i).text);
        assert_row(sources[1].named_for == sources[1].stuck, count_phrase(i).text);
    }
}

/* The first three bursts match the stall one for one. The others are stuck like all other mail.
 */
TEST(a_burst_beside_a_stall_is_never_refused)
{
    static const uint64_t rows[][4] = {
        {60, 100, 60, 0},   {240, 100, 240, 0},   {3000, 70, 2100, 0}, {240, 50, 2400, 0},
        {400, 40, 600, 40}, {400, 100, 600, 100}, {900, 50, 2100, 50}, {900, 20, 2100, 20}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        dice = (Random){i};
        count = 2;
        sources[0] = (Login){"user%u", rows[i][0], rows[i][1], .begins_s = 60};
        sources[1] = (Login){"news", rows[i][2], rows[i][3], .begins_s = 60};
        play(MINUTE);
        assert_row(is_spared(sources) && is_spared(sources + 1) && heavy->count == 0,
                   count_phrase(i).text);
    }
}

TEST(smaller_thieves_do_not_make_a_flood_look_like_a_stall)
{
    static const char *const smaller[] = {"t1", "t2", "t3"};
    dice = (Random){1};
    sources[0] = (Login){.login = "user%u", .per_minute = 180};
    sources[1] = (Login){"t0", 2700, 100, .begins_s = 10};
    for (count = 2; count < SENDERS_MOST; count++)
        sources[count] = (Login){smaller[count - 2], 500, 100, .begins_s = 10};
    assert_true(play(3 * MINUTE) < HIGH && is_spared(sources) && sources[1].refused > 0);
}

TEST(a_flood_of_copies_that_nobody_reports_is_still_found)
{
    dice = (Random){1};
    count = 2;
    sources[0] = (Login){.login = "user%u", .per_minute = 30, .stuck_percent = 2};
    sources[1] = (Login){"t0", 300, 100, 600, .is_copied = true};
    assert_in_range(play(MINUTE), MEDIUM - 100, MEDIUM + 100);
    assert_true(is_spared(sources) && sources[1].refused > 0);
}

TEST(senders_that_neither_files_nor_waiting_can_tell_apart_are_not_refused)
{
    dice = (Random){1};
    count = 2;
    sources[0] = (Login){"news", 1500, 0, 60, .is_copied = true};
    sources[1] = (Login){"t0", 1500, 30, 60, .is_copied = true};
    play(2 * MINUTE);
    assert_true(is_spared(sources) && is_spared(sources + 1));
    const char *told = ask(&writer, "explain");
    assert_has(told, "It is not known which");
    assert_lacks(told, "deferred");
}

static void restart(uint64_t waiting)
{
    static char file[WAITING_TEXT_SIZE];
    static Waiting saved;
    Text text = TEXT_ON(file);
    const uint64_t stopped_at = now;
    waiting_take(&saved, core.link.tally, core.snapshot.plan->config, now, now);
    waiting_write(&saved, &text);
    begin();
    now = stopped_at;
    assert_true(waiting_read(&saved, span_of(file)));
    waiting_follow_files(&saved, core.link.tally);
    const StoreSight sights[STORE_COUNT] = {{.is_read = true, .amount = (double)waiting}};
    assert_true(waiting_restore(&saved, core.link.tally, sights, now, now));
    spool_step();
}

static void play_for(uint64_t ms)
{
    for (const uint64_t ends_at = now + ms; now < ends_at;)
        play_step();
}

TEST(a_refusal_outlasts_a_restart_and_ends_when_the_files_are_removed)
{
    dice = (Random){1};
    count = 2;
    sources[0] = (Login){"news", 3000, .lag_s = 4};
    sources[1] = (Login){"t0", 1200, 100, .begins_s = 30};
    play(MINUTE);
    const uint64_t stuck = sources[1].stuck;
    restart(stuck);
    play_for(20 * MINUTE);
    assert_true(is_spared(sources) && sources[1].stuck == stuck);
    assert_int_equal(sources[1].named_for, stuck);
    spool_reset();
    spool_step();
    assert_int_equal(heavy->count, 0);
}

TEST(after_restarts_only_the_sender_whose_files_are_removed_is_let_go)
{
    dice = (Random){1};
    count = 3;
    sources[0] = (Login){"news", 1200, .lag_s = 1};
    sources[1] = (Login){"t0", 3000, .stuck_percent = 100};
    sources[2] = (Login){"t1", 3000, 100, .begins_s = 20};
    play(MINUTE);
    assert_int_equal(heavy->count, 2);
    const uint64_t stuck = sources[1].stuck + sources[2].stuck;
    restart(stuck);
    restart(stuck);
    play_for(MINUTE);
    spool_remove("t0");
    spool_step();
    assert_int_equal(heavy->count, 1);
    assert_string_equal(heavy->listed->name.text, "t1");
    assert_int_equal(heavy->listed->amount, sources[2].stuck);
}

/* The other mail is 2% of it, and none of that leaves either. */
TEST(a_stall_is_told_even_when_one_sender_has_filled_the_queue)
{
    for (uint64_t stuck_percent = 0; stuck_percent <= 100; stuck_percent += 100) {
        dice = (Random){1};
        count = 2;
        sources[0] = (Login){"user%u", 48, .stuck_percent = stuck_percent};
        sources[1] = (Login){"news", 2700, .stuck_percent = 100};
        play(MINUTE / 2);
        const char *told = ask(&writer, "explain names=true");
        assert_true(sources[1].refused > 0 && is_spared(sources));
        assert_int_equal(strstr(told, "The queue is stuck") != NULL, stuck_percent > 0);
        assert_int_equal(strstr(told, "If that mail is unwanted") != NULL, stuck_percent > 0);
    }
}

TEST(a_newsletter_that_is_caught_in_a_stall_is_never_called_a_flood)
{
    static const uint64_t others_per_minute[] = {0, 3, 48, 300};
    for (size_t i = 0; i < 2 * COUNT_OF(others_per_minute); i++) {
        dice = (Random){i};
        count = 2;
        sources[0] = (Login){"user%u", others_per_minute[i / 2], .is_copied = i % 2};
        sources[1] = (Login){"news", 2700, .is_copied = i % 2};
        spool_reset();
        begin();
        play_for(MINUTE);
        sources[0].stuck_percent = sources[1].stuck_percent = 100;
        while (heavy->count == 0)
            play_step();
        for (const uint64_t ends_at = now + 3 * MINUTE; now < ends_at; play_step()) {
            const char *told = ask(&writer, "explain names=true");
            assert_lacks(told, "flood");
            assert_has(told, "If that mail is unwanted");
            assert_row(strstr(told, "delivery may have stopped") || strstr(told, "is stuck"), told);
            assert_row(!strstr(told, "is stuck") || !strstr(told, "first_step=If that"), told);
            assert_row(
                !strstr(strstr(told, "\nnext_step=The usual causes") + 2, "\nnext_step=The usual"),
                told);
        }
    }
}

TEST(what_a_stall_leaves_behind_is_no_flood_either)
{
    dice = (Random){1};
    count = 2;
    sources[0] = (Login){"user%u", 300, .stuck_percent = 100};
    sources[1] = (Login){"news", 2700, .stuck_percent = 100};
    play(2 * MINUTE);
    sources[0].stuck_percent = sources[1].stuck_percent = 0;
    play_for(2 * MINUTE);
    assert_int_equal(heavy->count, 1);
    const char *told = ask(&writer, "explain names=true");
    assert_lacks(told, "flood");
    assert_lacks(told, "is stuck");
}

TEST(removing_a_heavy_senders_mail_ends_no_stall)
{
    dice = (Random){1};
    count = 2;
    sources[0] = (Login){"user%u", 120, .stuck_percent = 100};
    sources[1] = (Login){"t0", 2700, .stuck_percent = 100};
    play(2 * MINUTE);
    count = 1;
    spool_remove("t0");
    for (unsigned i = 0; i < 60; i++) {
        play_step();
        assert_int_equal(core.snapshot.backlog.state, BACKLOG_STUCK);
    }
    sources[0].stuck_percent = 0;
    play_for(MINUTE / 2);
    assert_int_not_equal(core.snapshot.backlog.state, BACKLOG_STUCK);
}

TEST(a_flood_is_never_called_a_stall_while_other_mail_leaves)
{
    static const uint64_t others_per_minute[] = {9, 30, 150, 900};
    for (size_t i = 0; i < 2 * COUNT_OF(others_per_minute); i++) {
        dice = (Random){i};
        count = 3;
        sources[0] = (Login){"user%u", others_per_minute[i / 2], .is_quick = i % 2};
        sources[1] = (Login){"t0", 1200, .stuck_percent = 100};
        sources[2] = (Login){"t1", 1200, .stuck_percent = 100};
        spool_reset();
        begin();
        while (now < began_at + 5 * MINUTE) {
            play_step();
            assert_row(core.snapshot.backlog.state != BACKLOG_STUCK, count_phrase(i).text);
        }
        assert_row(heavy->refused == 2, count_phrase(i).text);
    }
}

TEST(a_busy_servers_stall_is_told_in_a_minute_and_its_end_is_no_flood)
{
    dice = (Random){1};
    count = 2;
    sources[0] = (Login){.login = "user%u", .per_minute = 800};
    sources[1] = (Login){.login = "big", .per_minute = 1200};
    spool_reset();
    begin();
    play_for(4 * MINUTE);
    sources[0].stuck_percent = sources[1].stuck_percent = 100;
    play_for(80 * SECOND);
    assert_int_equal(core.snapshot.backlog.state, BACKLOG_STUCK);
    sources[0].stuck_percent = sources[1].stuck_percent = 0;
    spool_remove("user%u");
    play_for(2 * SECOND);
    assert_lacks(ask(&writer, "explain"), "DNS");
    play_for(30 * SECOND);
    assert_true(is_spared(sources) && is_spared(sources + 1));
    const char *told = ask(&writer, "explain");
    assert_has(told, "messages are waiting");
    assert_lacks(told, "The queue is");
}

/* The disk has 100 GB. It is Medium from 96, and High from 98. */
TEST(after_a_backup_only_a_sender_whose_files_go_on_filling_the_disk_is_named)
{
    for (uint64_t stuck_percent = 0; stuck_percent <= 100; stuck_percent += 100) {
        dice = (Random){1};
        count = 2;
        sources[0] = (Login){.login = "user%u", .per_minute = 90};
        sources[1] = (Login){"big", 900, stuck_percent, .bytes = 20 * MB};
        spool_reset();
        begin();
        for (unsigned i = 0; i < 12; i++) {
            spool_disk_used += stuck_percent > 0 ? 5 * GB : 8 * GB;
            play_step();
        }
        play_for(3 * MINUTE);
        assert_in_range(spool_disk_used, 96 * GB, 97 * GB);
        assert_int_equal(core.snapshot.state.resources[DATABASE_DISK].level, LEVEL_MEDIUM);
        assert_true(is_spared(sources));
        assert_int_equal(is_spared(sources + 1), stuck_percent == 0);
    }
}

static double files_after(const char *reported, const char *const listed[], size_t files)
{
    reset(GENERAL);
    assert_has(ask(&writer, reported), "ok=true");
    for (size_t i = 0; i < files; i++)
        tally_list_file(core.link.tally, span_of(listed[i]));
    tally_end_count(core.link.tally, now);
    return accounts_find(&core.link.tally->accounts, login_key(ACCOUNT_LOGIN, span_of("a")))
        ->files.waiting;
}

TEST(a_file_is_known_by_a_whole_word_of_its_name)
{
    static const char *const listed[] = {"{0A1B-22}.eml", "1700000_1700300_1_42_aB3xYz_7_mail",
                                         "4F2A91C0", "x4F2A91C1"};
#define ACCEPTED "accepted source=exchange login=a files="
    assert_true(files_after(ACCEPTED "{0a1b-22}.eml,aB3xYz,4F2A91C0", listed, 4) == 3);
    assert_true(files_after(ACCEPTED "4F2A91C0,4F2A91C0", listed, 4) == 1);
    assert_true(files_after(ACCEPTED "eml,mail,4F2A91C1,0A1B-2", listed, 4) == 0);
}

TEST(files_that_have_gone_make_room_for_more)
{
    reset(GENERAL);
    const Followed *followed = &core.link.tally->shares.followed;
    const Identity sender = {.login = span_of("a")};
    for (unsigned i = 0; i < FOLLOWED_MOST + 10; i++)
        charge_message(core.link.tally, core.snapshot.plan->config, &sender,
                       (AcceptedMail){1, KB, span_of(numbered("file-%u", i).text)}, now);
    assert_int_equal(followed->count, FOLLOWED_MOST);
    for (unsigned i = 0; i < 3; i++) {
        assert_int_equal(followed->count, FOLLOWED_MOST);
        tally_list_file(core.link.tally, span_of("file-77.eml"));
        tally_end_count(core.link.tally, now);
    }
    assert_int_equal(followed->count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thieves_are_named_for_their_own_files_and_a_newsletter_beside_them_passes),
        cmocka_unit_test(
            a_newsletter_that_takes_most_of_a_minute_to_leave_passes_once_that_is_seen),
        cmocka_unit_test(a_thief_is_named_however_little_of_its_mail_stays_among_the_others),
        cmocka_unit_test(a_burst_beside_a_stall_is_never_refused),
        cmocka_unit_test(smaller_thieves_do_not_make_a_flood_look_like_a_stall),
        cmocka_unit_test(a_flood_of_copies_that_nobody_reports_is_still_found),
        cmocka_unit_test(senders_that_neither_files_nor_waiting_can_tell_apart_are_not_refused),
        cmocka_unit_test(a_refusal_outlasts_a_restart_and_ends_when_the_files_are_removed),
        cmocka_unit_test(after_restarts_only_the_sender_whose_files_are_removed_is_let_go),
        cmocka_unit_test(a_stall_is_told_even_when_one_sender_has_filled_the_queue),
        cmocka_unit_test(a_newsletter_that_is_caught_in_a_stall_is_never_called_a_flood),
        cmocka_unit_test(what_a_stall_leaves_behind_is_no_flood_either),
        cmocka_unit_test(removing_a_heavy_senders_mail_ends_no_stall),
        cmocka_unit_test(a_flood_is_never_called_a_stall_while_other_mail_leaves),
        cmocka_unit_test(a_busy_servers_stall_is_told_in_a_minute_and_its_end_is_no_flood),
        cmocka_unit_test(after_a_backup_only_a_sender_whose_files_go_on_filling_the_disk_is_named),
        cmocka_unit_test(a_file_is_known_by_a_whole_word_of_its_name),
        cmocka_unit_test(files_that_have_gone_make_room_for_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
