/* Who is a heavy sender, and who is spared. */
#include "tests/unit/check.h"
#include "tests/unit/traffic.h"

TEST(the_heavy_login_is_refused_first_whatever_its_envelope_and_others_are_spared)
{
    reset("Rules=General");
    flood_by_login(2500);
    step(1999);
    assert_true(offer("alice", "new@new.test", "192.0.2.1"));
    for (unsigned interval = 0; interval < 900; interval++) {
        step(2500);
        assert_false(offer("ALICE", "new@new.test", "192.0.2.1"));
        assert_false(offer("alice", "", "2001:db8::1"));
        assert_true(offer_other(interval));
    }
    assert_true(offer("bob", "alice", "192.0.2.1"));
    step(999);
    assert_true(offer("alice", "new@new.test", "192.0.2.1"));
}

TEST(it_ends_when_its_mail_has_gone_however_long_the_queue)
{
    reset("Rules=General");
    step(2000);
    flood_by_login(1500);
    step(3500);
    now += HOUR;
    step(3500);
    assert_false(offer("alice", "a@a.test", "192.0.2.1"));
    step(2000);
    assert_int_equal(heavy->count, 0);
    assert_int_equal(policy_decide_for(&core.snapshot.state, SOURCE_INTERNET).verdict,
                     VERDICT_DELAY);
}

static Verdict after_a_long_queue(const char *pairs)
{
    reset(pairs);
    for (unsigned i = 0; i < 400; i++)
        step(4500);
    return policy_decide_for(&core.snapshot.state, SOURCE_INTERNET).verdict;
}

TEST(a_long_queue_alone_refuses_nobody_under_general)
{
    assert_int_equal(after_a_long_queue("Rules=General"), VERDICT_DELAY);
    assert_int_equal(after_a_long_queue("Rules=General|RefuseHeavySender=false"), VERDICT_REJECT);
    assert_int_equal(after_a_long_queue("Rules=Exchange2010"), VERDICT_REJECT);
}

/* The disk gains `gained` GB while a login sends that much, and is then forecast to fill. */
static bool is_heavy_by_bytes(unsigned count, uint64_t size, uint64_t gained)
{
    reset("Rules=General|QueueDatabasePath=C:\\Q|WeighMessageSize=false");
    step_at(0, 50, false);
    for (unsigned i = 0; i < count; i++)
        offer_sized("scanner", "scan@own.test", "192.0.2.1", size);
    step_at(0, 50 + gained, false);
    assert_int_equal(heavy->count, 0);
    core.snapshot.facts[DATABASE_DISK].outlook.is_near = true;
    step_at(0, 50 + gained, false);
    assert_true(offer_other(1));
    return !offer("scanner", "scan@own.test", "192.0.2.1");
}

TEST(bytes_make_a_sender_heavy_only_if_they_are_what_fills_the_disk)
{
    assert_true(is_heavy_by_bytes(300, 20 * MB, 6));
    assert_false(is_heavy_by_bytes(300, 20 * MB, 40));
    assert_false(is_heavy_by_bytes(300, 20 * MB, 0));
    assert_false(is_heavy_by_bytes(150, 30 * KB, 6));
    assert_false(is_heavy_by_bytes(3, 2 * GB, 6));
}

TEST(who_is_no_heavy_sender)
{
    static const struct {
        const char *pairs, *login, *from;
        unsigned own, others;
        bool is_there, is_refused;
    } rows[] = {
        {"Rules=General", "alice", "a@a.test", 1900, 100, true, true},
        {"Rules=General", "alice", "a@a.test", 1200, 800, false, false},
        {"Rules=General", "alice", "a@a.test", 900, 0, false, false},
        {"Rules=General|HeavySenderMinimum=3000", "alice", "a@a.test", 2000, 0, false, false},
        {"Rules=General", "", "loop@a.test", 2000, 0, true, true},
        {"Rules=General", "", "<>", 2000, 0, true, true},
        {"Rules=General|HeavySenderExempt=bob,ALICE", "alice", "a@a.test", 2000, 0, false, false},
        {"Rules=General|HeavySenderExempt=a.test", "", "news@a.test", 2000, 0, false, false},
        {"Rules=General|HeavySenderExempt=192.0.2.0/24", "", "news@a.test", 2000, 0, false, false},
        {"Rules=General|HeavySenderExempt=news@a.test", "eve", "news@a.test", 2000, 0, true, true},
        {"Rules=General|RefuseHeavySender=false", "alice", "a@a.test", 2000, 0, true, false},
        {"Rules=General|EnforceDecisions=false", "alice", "a@a.test", 2000, 0, true, false},
        {"Rules=General|EnableResourceMonitoring=false", "bob", "a@a.test", 2000, 0, false, false},
        {"Rules=Exchange2010", "alice", "a@a.test", 2000, 0, true, false},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        reset(rows[i].pairs);
        for (unsigned n = 0; n < rows[i].own; n++)
            offer(rows[i].login, rows[i].from, "192.0.2.1");
        for (unsigned n = 0; n < rows[i].others; n++)
            offer_other(n);
        step(2500);
        assert_row((heavy->waiting > 0) == rows[i].is_there &&
                       heavy->refused == rows[i].is_refused &&
                       core.snapshot.state.spares_queue == rows[i].is_refused,
                   numbered("row %u", i).text);
    }
}

TEST(an_override_lifts_the_refusal)
{
    reset("Rules=General|LoginLimit=300/h");
    flood_by_login(2500);
    step_at(2500, 0, true);
    assert_true(offer("alice", "a@a.test", "192.0.2.1"));
}

TEST(a_name_that_anyone_can_claim_gets_its_owner_no_refusal)
{
    reset("Rules=General|TrustedServers=192.0.2.1");
    flood_from("", "payroll@own.test", "203.0.113.9");
    step(2500);
    assert_false(offer("", "payroll@own.test", "203.0.113.9"));
    assert_true(offer("payroll", "payroll@own.test", "203.0.113.9"));
    assert_true(offer("", "payroll@own.test", "192.0.2.1"));

    reset("Rules=General");
    is_unverified = true;
    flood_from("bob", "x%u@spam.test", "203.0.113.9");
    step(2500);
    assert_false(offer("bob", "bob@own.test", "203.0.113.9"));
    assert_true(offer("bob", "bob@own.test", "192.0.2.1"));
}

TEST(a_login_is_one_sender_in_any_spelling_but_not_in_another_domain)
{
    reset("Rules=General");
    flood_from("bob@corp.test", "x@spam.test", "203.0.113.9");
    step(2500);
    assert_false(offer("CORP\\Bob", "b@corp.test", "192.0.2.1"));
    assert_false(offer("bob@Corp.test.", "b@corp.test", "192.0.2.1"));
    assert_true(offer("bob@other.test", "b@other.test", "192.0.2.1"));
}

TEST(a_namesake_passes_on_a_server_with_several_domains)
{
    /* What shows the second domain, the namesake, and the thief. */
    static const char *const rows[][5] = {
        {"anna@corp.test", "a@a.test", "bob@other.test", "bob", "bob@other.test"},
        {"anna@corp.test", "a@a.test", "bob@other.test", "corp\\bob", "x@spam.test"},
        {"anna", "anna@corp.test", "bob@other.test", "bob", "x@spam.test"},
        {"anna", "a@a.test", "OTHER\\bob", "corp\\bob", "x@spam.test"},
        {"anna@corp.test", "a@a.test", "bob", "bob@other.test", "x@spam.test"}};
    for (size_t i = 0; i < 2 * COUNT_OF(rows); i++) {
        const char *const *row = rows[i / 2];
        char pairs[80];
        Text text = TEXT_ON(pairs);
        text_format(&text, "Rules=General|HeavySenderExempt=%s", i % 2 ? row[2] : "");
        reset(pairs);
        offer(row[2], "b@a.test", "192.0.2.2");
        offer(row[0], row[1], "192.0.2.1");
        flood_from(row[3], row[4], "203.0.113.9");
        step(2500);
        assert_row(offer(row[2], "b@a.test", "192.0.2.2") && !offer(row[3], row[4], "203.0.113.9"),
                   count_phrase(i).text);
        assert_string_equal(heavy->listed->name.text, row[3]);
    }
}

TEST(an_exempt_domain_takes_in_its_bare_logins)
{
    reset("Rules=General|HeavySenderExempt=@corp.test");
    flood_from("news", "news@corp.test", "192.0.2.1");
    step(2500);
    assert_int_equal(heavy->count, 0);
}

TEST(the_usual_addresses_pass_a_flood_of_strangers)
{
    reset("Rules=General");
    for (unsigned hour = 0; hour < 4; hour++, now += HOUR) {
        offer_other(1);
        step(0);
    }
    flood_from("", "x%u@spam.test", "2001:db8:%u::1");
    step(2500);
    assert_false(offer_other(2));
    assert_true(offer_other(1));
    assert_true(offer("bob", "bob@own.test", "2001:db8:1::1"));
}

static void calm_minutes(unsigned minutes)
{
    for (uint64_t end = now + minutes * MINUTE; now < end;)
        step(0);
}

TEST(an_address_that_sent_before_the_flood_passes_from_the_first_minutes)
{
    reset("Rules=General");
    offer_other(1);
    calm_minutes(3);
    flood_from("", "x%u@spam.test", "2001:db8:%u::1");
    step(2500);
    for (unsigned minute = 0; minute < 200; minute++, now += MINUTE) {
        step(2500);
        assert_false(offer_other(2));
        assert_false(offer("", "x@spam.test", "2001:db8:1::1"));
        assert_true(offer_other(1));
    }
}

TEST(a_flood_whose_mail_left_at_first_does_not_become_the_usual)
{
    reset("Rules=General");
    for (unsigned hour = 0; hour < 4; hour++, now += HOUR) {
        offer_other(1);
        calm_minutes(3);
    }
    flood_from("", "x%u@spam.test", "2001:db8:%u::1");
    calm_minutes(20);
    flood_from("", "x%u@spam.test", "2001:db8:%u::1");
    for (unsigned minute = 0; minute < 200; minute++, now += MINUTE) {
        step(2500);
        assert_false(offer("", "x@spam.test", "2001:db8:1::1"));
        assert_false(offer_other(2));
        assert_true(offer_other(1));
    }
}

TEST(a_second_flood_from_the_same_addresses_spares_a_recent_one)
{
    reset("Rules=General");
    offer_other(1);
    for (unsigned flood = 0; flood < 2; flood++) {
        calm_minutes(20);
        flood_from("", "x%u@spam.test", "2001:db8:%u::1");
        for (unsigned i = 0; i < 40; i++)
            step(2500);
        assert_false(offer("", "x@spam.test", "2001:db8:1::1"));
        assert_true(offer_other(1));
    }
}

static bool questions_accuse(uint64_t before)
{
    reset("Rules=General");
    is_old_connector = true;
    step(before);
    flood_from("", "payroll@own.test", "203.0.113.9");
    step(before + (before > 0 ? 1100 : 2500));
    return heavy->count > 0;
}

TEST(mere_questions_accuse_only_if_the_queue_gains_their_mail)
{
    assert_true(questions_accuse(0));
    assert_false(questions_accuse(1500));
}

TEST(a_login_is_named_at_a_thousand_recipients_and_deferred_only_at_its_limit)
{
    reset("Rules=General");
    flood_by_login(999);
    step(0);
    assert_int_equal(heavy->count, 0);
    flood_by_login(1);
    step(0);
    assert_true(heavy->count == 1 && offer("alice", "a@a.test", "192.0.2.1"));

    reset("Rules=General|LoginLimit=300/h|HeavySenderExempt=news");
    step(0);
    flood_by_login(299);
    assert_true(offer("alice", "a@a.test", "192.0.2.1"));
    assert_false(offer("alice", "a@a.test", "192.0.2.1"));
    flood_from("news", "news@own.test", "192.0.2.1");
    step(0);
    assert_true(heavy->count == 1 && offer("news", "news@own.test", "192.0.2.1"));
    core.link.activity->front_ends[FRONT_END_HTTP].listening = true;
    core.link.activity->contacts[FRONT_END_HTTP].asked_at = now;
    assert_has(ask(&writer, "explain"), "One login that is over LoginLimit is refused");
    now += HOUR;
    step(0);
    assert_true(heavy->count == 0 && offer("alice", "a@a.test", "192.0.2.1"));
    assert_has(kept(plan_from_pairs("LoginLimit=300"))->config->errors.lines, "such as 300/h");
}

TEST(a_busy_day_with_no_flood_refuses_nobody)
{
    Random random = {19};
    reset("Rules=General|QueueDatabasePath=C:\\Q");
    /* Even with a disk forecast to fill all day. The nth sender is n times less busy than the
     * first. */
    core.snapshot.facts[DATABASE_DISK].outlook.is_near = true;
    for (unsigned minute = 0; minute < 24 * 60; minute += 3, now += 3 * MINUTE) {
        const uint64_t count = minute % (12 * 60) < 8 * 60 ? random_between(&random, 100, 900) : 5;
        for (uint64_t i = 0; i < count; i++) {
            const uint64_t who =
                random_between(&random, 1, UINT64_C(1) << random_between(&random, 1, 12));
            assert_true(who % 3 ? offer_other(who)
                                : offer(numbered("user%u", who).text, "u@own.test", "192.0.2.1"));
        }
        step(random_between(&random, 0, 1900));
    }
}

TEST(a_stall_just_after_a_start_accuses_no_large_customer)
{
    for (unsigned percent = 40; percent <= 70; percent += 10) {
        reset("Rules=General|LoginAlert=0");
        unsigned waiting = 0;
        for (unsigned i = 0; i < 9000; i++) {
            offer(i % 10 < percent / 10 ? "shop" : numbered("user%u", i % 97).text, "a@a.test",
                  "192.0.2.1");
            waiting += i >= 3000;
            if (i % 20 == 0)
                step(waiting);
            assert_int_equal(heavy->count, 0);
        }
    }
}

TEST(nobody_is_delayed_while_fast_thieves_are_given_time)
{
    reset("Rules=General");
    step(0);
    for (unsigned i = 0; i < 2100; i++)
        offer(numbered("thief%u", i % 3).text, "a@a.test", "192.0.2.1");
    for (unsigned i = 0; i < 10; i++) {
        step(2100);
        assert_true(offer_other(i));
    }
    assert_int_equal(heavy->refused, 3);
}

TEST(an_exempt_senders_backlog_hides_no_thief)
{
    reset("Rules=General|HeavySenderExempt=list");
    step(0);
    flood_from("list", "list@own.test", "192.0.2.1");
    step(2500);
    flood_by_login(1200);
    step(3700);
    assert_false(offer("alice", "a@a.test", "192.0.2.1"));

    reset("Rules=General|HeavySenderExempt=a@own.test b@own.test");
    assert_int_equal(core.snapshot.plan->config->warnings.count, 1);
}

TEST(an_exemption_clears_one_that_is_refused_in_any_spelling)
{
    static const char *const lists[] = {"alice", "CORP\\Alice", "x, alice@corp.test"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        char pairs[80];
        Text text = TEXT_ON(pairs);
        text_format(&text, "Rules=General|HeavySenderExempt=%s", lists[i]);
        reset("Rules=General");
        step(0);
        flood_by_login(2500);
        step(2500);
        assert_int_equal(heavy->refused, 1);
        core.snapshot.plan = settings(pairs);
        step(2500);
        assert_row(heavy->count == 0, lists[i]);
        flood_by_login(2500);
        step(5000);
        assert_row(heavy->count == 0, lists[i]);
    }
}

TEST(a_thief_in_a_busy_servers_stall_is_refused_before_high)
{
    uint64_t waiting = 0;
    reset("Rules=General");
    step(0);
    for (unsigned i = 0; i < 4000; i++) {
        offer(numbered("user%u", i % 97).text, "a@a.test", "192.0.2.1");
        waiting += i >= 1800;
        if (i % 20 == 0)
            step(waiting);
    }
    assert_int_not_equal(core.snapshot.backlog.state, BACKLOG_FLOODED);
    while (heavy->refused == 0 && waiting < 4000) {
        flood_by_login(120);
        for (unsigned i = 0; i < 8; i++)
            offer(numbered("user%u", (i + waiting) % 97).text, "a@a.test", "192.0.2.1");
        step(waiting += 128);
    }
    assert_in_range(waiting, 3000, 3999);
    assert_string_equal(heavy->listed->name.text, "alice");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            the_heavy_login_is_refused_first_whatever_its_envelope_and_others_are_spared),
        cmocka_unit_test(it_ends_when_its_mail_has_gone_however_long_the_queue),
        cmocka_unit_test(a_long_queue_alone_refuses_nobody_under_general),
        cmocka_unit_test(bytes_make_a_sender_heavy_only_if_they_are_what_fills_the_disk),
        cmocka_unit_test(who_is_no_heavy_sender),
        cmocka_unit_test(an_override_lifts_the_refusal),
        cmocka_unit_test(a_name_that_anyone_can_claim_gets_its_owner_no_refusal),
        cmocka_unit_test(a_login_is_one_sender_in_any_spelling_but_not_in_another_domain),
        cmocka_unit_test(a_namesake_passes_on_a_server_with_several_domains),
        cmocka_unit_test(an_exempt_domain_takes_in_its_bare_logins),
        cmocka_unit_test(the_usual_addresses_pass_a_flood_of_strangers),
        cmocka_unit_test(an_address_that_sent_before_the_flood_passes_from_the_first_minutes),
        cmocka_unit_test(a_flood_whose_mail_left_at_first_does_not_become_the_usual),
        cmocka_unit_test(a_second_flood_from_the_same_addresses_spares_a_recent_one),
        cmocka_unit_test(mere_questions_accuse_only_if_the_queue_gains_their_mail),
        cmocka_unit_test(a_login_is_named_at_a_thousand_recipients_and_deferred_only_at_its_limit),
        cmocka_unit_test(a_busy_day_with_no_flood_refuses_nobody),
        cmocka_unit_test(a_stall_just_after_a_start_accuses_no_large_customer),
        cmocka_unit_test(nobody_is_delayed_while_fast_thieves_are_given_time),
        cmocka_unit_test(an_exempt_senders_backlog_hides_no_thief),
        cmocka_unit_test(an_exemption_clears_one_that_is_refused_in_any_spelling),
        cmocka_unit_test(a_thief_in_a_busy_servers_stall_is_refused_before_high),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
