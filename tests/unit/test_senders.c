/* The tally, the heavy sender, blocks, and what the front ends pass on. */
#include "monitor/rules/flood.h"
#include "service/alerts/alert.h"
#include "service/pipe/verbs.h"
#include "tests/unit/check.h"
#include "tests/unit/rig.h"

static StandInCore core;
static TallyList list;
static uint64_t now;
static bool is_old_connector, is_unverified;

static void reset(const char *pairs)
{
    ledger_free(&core.ledger);
    stand_in_start(&core, settings(pairs));
    now = DAY;
    is_old_connector = is_unverified = false;
}

/* The pattern, with the number in place of each "%u". */
static Phrase numbered(const char *pattern, uint64_t number)
{
    Phrase phrase;
    Text text = TEXT_ON(phrase.text);
    for (Span rest = span_of(pattern); rest.size > 0;) {
        text_add_span(&text, span_cut(&rest, "%"));
        if (span_take(&rest, "u"))
            text_format(&text, "%u", (unsigned)number);
    }
    return phrase;
}

/* As a front end does it. True if the message is let in at once. */
static bool offer_sized(const char *login, const char *from, const char *ip, uint64_t size)
{
    const MailLink link = mail_link_of(&core.link);
    Address address;
    assert_true(address_parse(span_of(ip), &address));
    Envelope envelope =
        envelope_make(link.plan->config, &address, *login, span_of(login), span_of(from));
    envelope.size = size;
    envelope.reports_acceptance = !is_old_connector;
    envelope.identity.login_is_unverified = is_unverified;
    const Verdict verdict = envelope_decide(&link, &envelope).verdict;
    envelope_count(&link, &envelope, verdict == VERDICT_REJECT, now);
    if (verdict != VERDICT_REJECT && !is_old_connector)
        envelope_accept(&link, &envelope, 1, size, now);
    return verdict == VERDICT_ACCEPT;
}

static bool offer(const char *login, const char *from, const char *ip)
{
    return offer_sized(login, from, ip, 0);
}

static bool offer_other(uint64_t number)
{
    return offer("", numbered("user%u@other%u.test", number).text,
                 numbered("198.51.100.%u", number % 250 + 1).text);
}

/* One interval, with the queue at that count and the disks at that percentage. */
static void step_at(uint64_t queue, uint64_t disk, bool override)
{
    Snapshot *snapshot = &core.snapshot;
    Sample sample = {.time = now += 2 * SECOND, .override = override};
    for (size_t i = 0; i < snapshot->plan->count; i++)
        if (snapshot->plan->resources[i].measure == MEASURE_DISK)
            sample.readings[i] = (Reading){READING_TAKEN, disk * GB, 100 * GB};
    sample.readings[plan_queue(snapshot->plan)] = (Reading){READING_TAKEN, queue, 0};
    flood_step(snapshot, core.link.tally, &sample, now);
    policy_step(&snapshot->state, snapshot->plan, &sample);
    snapshot->now = snapshot->time = now;
    flood_judge_queue(snapshot, core.link.tally);
}

static void step(uint64_t queue)
{
    step_at(queue, 0, false);
}

static const HeavySenders *const heavy = &core.snapshot.deferrals.heavy;

static void flood_by_login(unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        offer("Alice", numbered("fake%u@spam%u.test", i).text,
              numbered("203.0.113.%u", i % 250 + 1).text);
}

TEST(a_sender_with_one_percent_of_a_million_is_never_missed)
{
    enum { ALL = 1000000, OWN = ALL / 100 };
    /* Its messages are spread evenly, come first, come last, or hide among 99 as busy as it. */
    for (unsigned shape = 0; shape < 4; shape++) {
        bool stands_out[NAME_KIND_COUNT];
        Random random = {shape};
        reset("");
        for (uint64_t i = 0; i < ALL; i++) {
            const bool is_it = shape == 1 ? i < OWN : shape == 2 ? i >= ALL - OWN : i % 100 == 0;
            const uint64_t other = shape == 3 && i % 100 < 99 ? i % 100 : random_next(&random);
            const Identity identity = {.login = is_it ? span_of("needle")
                                                      : (Span){(const char *)&other, sizeof other}};
            tally_add(core.link.tally, &identity, (Load){.messages = 1}, stands_out,
                      DAY + i * (HOUR / 100) / (ALL / 100));
        }
        const Period hour = {DAY, DAY + HOUR};
        const Load total = tally_total(core.link.tally, hour);
        tally_list(core.link.tally, NAME_LOGIN, hour, &list);
        tally_list_keep_top(&list, &total);
        const TallyRow *row = list.rows;
        while (row < list.rows + list.count && strcmp(row->name.text, "needle") != 0)
            row++;
        assert_int_equal(total.messages, ALL);
        assert_true(row < list.rows + list.count);
        assert_in_range(row->load.messages, OWN - ALL / TALLY_BY_MESSAGES, OWN);
        assert_in_range(row->messages_most, OWN, OWN + ALL / TALLY_BY_MESSAGES);
        assert_in_range(list.count, 1, 500);
    }
}

TEST(an_hour_is_kept_and_no_more)
{
    reset("");
    offer_sized("alice", "a@a.test", "192.0.2.1", 5);
    now += HOUR;
    assert_int_equal(tally_total(core.link.tally, (Period){now - HOUR, now}).bytes, 5);
    assert_int_equal(tally_total(core.link.tally, (Period){now - HEAVY_PERIOD_MS, now}).bytes, 0);
    now += TALLY_SLICE_MS;
    offer_sized("bob", "b@a.test", "192.0.2.1", 7);
    assert_int_equal(tally_total(core.link.tally, (Period){0, now}).bytes, 7);
}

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

static void flood_from(const char *login, const char *from, const char *ip)
{
    for (unsigned i = 0; i < 2500; i++)
        offer(login, numbered(from, i).text, numbered(ip, i).text);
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

TEST(what_a_who_matches)
{
    static const struct {
        const char *who;
        bool matches;
    } rows[] = {{"Alice", true},
                {"ali", false},
                {"boss@mail.example.com", true},
                {"boss", false},
                {"mail.example.com", true},
                {"@MAIL.example.com", true},
                {"example.com", false},
                {"*.example.com", true},
                {"*.ample.com", false},
                {"@alice", false},
                {"192.0.2.7", true},
                {"192.0.2.0/29", true},
                {"192.0.2.8/29", false},
                {"@", false},
                {"", false}};
    Identity identity = {span_of("alice"), span_of("boss@mail.example.com"), true, {{0}}, false};
    address_parse(span_of("192.0.2.7"), &identity.address);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_row(who_matches(span_of(rows[i].who), &identity) == rows[i].matches, rows[i].who);
    static const char *const faulty[] = {"",
                                         "*",
                                         "@",
                                         "0.0.0.0/0",
                                         "::/0",
                                         "192.0.2",
                                         "192.0.2.*",
                                         "192.0.2.0/33",
                                         "a,b",
                                         "<a@b>",
                                         "*@example.com",
                                         "a\tb"};
    for (size_t i = 0; i < COUNT_OF(faulty); i++)
        assert_row(who_fault(span_of(faulty[i])) != NULL, faulty[i]);
    assert_has(kept(plan_from_pairs("HeavySenderExempt=a,10.*"))->config->errors.lines,
               "HeavySenderExempt has \"10.*\"");
}

TEST(blocks_read_back_from_a_file_of_one_size)
{
    static Blocks blocks, read;
    static char buffer[BLOCKS_TEXT_SIZE + 1], longest[600];
    memset(longest, 'x', sizeof longest);
    for (unsigned count = 0; count <= BLOCKS_MOST; count++) {
        Text text = TEXT_ON(buffer);
        blocks_write(&blocks, &text);
        assert_int_equal(text.size, BLOCKS_TEXT_SIZE);
        blocks_read(&read, span_of(buffer));
        assert_memory_equal(&read, &blocks, sizeof read);
        const Span words = count % 2 ? (Span){longest, sizeof longest} : span_of("a\tb\nc");
        const Block block =
            block_make(span_of(numbered("who%u", count).text), 1700000000123, words, words);
        assert_int_equal(blocks_put(&blocks, &block), count < BLOCKS_MOST);
    }
    assert_string_equal(read.all[0].reason, "a b c");
}

TEST(damaged_blocks_are_known_and_the_rest_are_kept)
{
    enum { LINE = BLOCK_LINE_SIZE, ALL = BLOCKS_TEXT_SIZE };
    static const struct {
        size_t from, spoilt;
        char with;
        size_t size, kept;
    } rows[] = {{0, ALL, 0, ALL, 0},     {0, ALL, 'x', ALL, 0},          {0, LINE, 0, ALL, 2},
                {LINE, LINE, 0, ALL, 1}, {LINE, LINE, 'x', ALL, 1},      {LINE, 1, 'x', ALL, 1},
                {0, 0, 0, 0, 0},         {0, 0, 0, 2 * (size_t)LINE, 1}, {0, 0, 0, LINE + 30, 0}};
    static Blocks blocks, read;
    static char buffer[ALL + 1];
    for (unsigned i = 0; i < 2; i++)
        blocks.all[blocks.count++] = block_make(span_of(numbered("who%u@x.test", i).text),
                                                1700000000123, span_of("admin"), span_of(""));
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Text text = TEXT_ON(buffer);
        blocks_write(&blocks, &text);
        assert_true(blocks_read(&read, span_of(buffer)));
        memset(buffer + rows[i].from, rows[i].with, rows[i].spoilt);
        assert_false(blocks_read(&read, (Span){buffer, rows[i].size}));
        assert_int_equal(read.count, rows[i].kept);
    }
}

static Caller writer, reader;

static bool is_writer(Caller *caller)
{
    return caller == &writer;
}

static void identify(Caller *caller, Text *text)
{
    (void)caller;
    text_add(text, "S-1");
}

static const char *ask(Caller *caller, const char *words)
{
    static char buffer[REPLY_SIZE_MOST];
    Text line = SCRATCH(REQUEST_MOST), reply = TEXT_ON(buffer);
    Request request;
    writer = reader = (Caller){.is_writer = is_writer, .identify = identify};
    text_add(&line, words);
    assert_null(request_parse(line.data, line.size, &request));
    verb_run(&core.link, caller, &request, now, &reply);
    return buffer;
}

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
    assert_lacks(said, "bpctl block");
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
    assert_has(next_alert(&news), "bpctl block alice");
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
    assert_has(alert, "One sender floods");
    assert_has(alert, "Change that login's password");
    assert_has(alert, "bpctl block alice");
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

TEST(a_block_is_met_even_under_an_override_and_is_refused_where_it_would_be_vain)
{
    reset("Rules=General");
    assert_has(ask(&writer, "block who=spam.test seconds=60 reason=why"), "spam.test");
    step_at(0, 0, true);
    assert_false(offer("alice", "<a@Spam.test> SIZE=1", "192.0.2.1"));
    assert_true(offer("alice", "a@ham.test", "192.0.2.1"));
    assert_has(ask(&writer, "block who=SPAM.test seconds=0"), "ended=true");
    assert_true(offer("alice", "a@spam.test", "192.0.2.1"));
    assert_has(ask(&writer, "block who=bob seconds=86401"), "error=syntax");
    core.snapshot.exchange.product = "Exchange 2019";
    assert_has(ask(&writer, "block who=bob seconds=60"), "error=not_enforced");
    reset("EnforceDecisions=false");
    assert_has(ask(&writer, "block who=bob seconds=60"), "error=not_enforced");
}

static const char *ask_block(const char *who, unsigned seconds)
{
    Text line = SCRATCH(512);
    text_format(&line, "block seconds=%u who=", seconds);
    for (const char *c = who; *c; c++)
        text_format(&line, "%%%02x", (unsigned char)*c);
    return ask(&writer, line.data);
}

TEST(a_block_stops_whom_the_admin_meant_and_nobody_else)
{
    static const struct {
        const char *who, *stopped, *passed;
    } rows[] = {
        {"[203.0.113.66]", "203.0.113.66", "203.0.113.67"},
        {"[IPv6:2001:db8::1]", "2001:db8::1", "2001:db8::2"},
        {"::/16", "::2", "203.0.113.66"},
        {"::ffff:203.0.113.0/120", "203.0.113.66", "203.0.114.66"},
        {"'a@x'", "a@x", "b@x"},
        {"\"a@x\"", "a@x", "b@x"},
        {"\u2018a@x\u2019", "a@x", "b@x"},
        {"<MAILTO:a@x>", "a@x", "b@x"},
        {"SMTP:a@x", "a@x", "b@x"},
        {"a@\u200bx", "a@x", "b@x"},
        {"a\\_b@\u200bx", "a_b@x", "ab@x"},
        {"sasl_username=n@x", "n@x", "b@x"},
        {"from=<n@x>", "n@x", "b@x"},
        {"Alice <al@x>", "al@x", "b@x"},
        {"\"Lee, Al\" <al@x>", "al@x", "b@x"},
        {"SRS0=ab=cd=y.test=n@x", "SRS0=ab=cd=y.test=n@x", "n@x"},
        {"list-n=y.test@x", "list-n=y.test@x", "y.test@x"},
        {"n%40y.test@x", "n%40y.test@x", "n@y.test"},
        {"\"user=n\"@x", "user=n@x", "n@x"},
        {"o'brien@x", "o'brien@x", "obrien@x"},
        {"a@evil.test", "a@evil.test.", "a@evil.test.org"},
        {"a@evil.test.", "a@evil.test", "a.@evil.test"},
        {"evil.test", "a@evil.test.", "a@devil.test."},
        {"*.evil.test", "a@b.evil.test.", "a@evil.test."},
        {"a@evil.test", "\"a\"@evil.test", "\"a@evil.test\"@good.test"},
        {"a@evil.test", "\"\\a\"@evil.test", "\"a a\"@evil.test"},
        {"\"a b\"@evil.test", "\"a\\ b\"@evil.test", "ab@evil.test"},
        {"a@[192.0.2.9]", "a@[192.0.2.9]", "a@[192.0.2.8]"},
        {"@evil.test", "a@\uff45vil\u3002te\u200bst", "a@xn--evil-.test"},
        {"b\u00fccher.test", "a@XN--bcher-kva.test", "a@bucher.test"},
        {"a@xn--bcher-kva.test", "a@B\u00dcCHER.test", "a@b\u00f6cher.test"},
        {"*.xn--e1afmkfd.xn--p1ai", "a@b.\u041f\u0440\u0438\u043c\u0435\u0440.\u0440\u0444",
         "a@b.\u0440\u0444"},
        {"@\u4f8b\u3048.\u30c6\u30b9\u30c8", "a@xn--r8jz45g.xn--zckzah", "a@xn--zckzah"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        reset("Rules=General");
        assert_row(!strstr(ask_block(rows[i].who, 60), "error="), rows[i].who);
        const bool is_mailbox = strchr(rows[i].stopped, '@');
        for (int passes = 0; passes < 2; passes++) {
            const char *name = passes ? rows[i].passed : rows[i].stopped;
            assert_row(offer("bob", is_mailbox ? name : "b@b.test",
                             is_mailbox ? "192.0.2.1" : name) == passes,
                       name);
        }
        assert_has(ask_block(rows[i].who, 0), "ended=true");
    }
}

TEST(a_login_may_have_a_space_or_a_backslash)
{
    static const char *const logins[] = {"Ann Lee", "CORP\\ann.lee", "corp/ann", "ren\u00e9"};
    reset("Rules=General");
    for (size_t i = 0; i < COUNT_OF(logins); i++) {
        ask_block(logins[i], 60);
        assert_row(!offer(logins[i], "a@a.test", "192.0.2.1"), logins[i]);
    }
    assert_true(offer("CORPann.lee", "a@a.test", "192.0.2.1"));
}

TEST(what_names_no_one_sender_is_refused)
{
    static const char *const names[] = {"2001:db8::/129",
                                        "2001:db8:::1",
                                        "fe80::1%3",
                                        "[203.0.113.66]:25",
                                        "203.0.113.x",
                                        "[203.0.113.666]",
                                        "[0.0.0.0/0]",
                                        "@203.0.113.66",
                                        "a@x;b@x",
                                        "a@x b@x",
                                        "a@x;",
                                        "a;b",
                                        "a.test b.test",
                                        "a@",
                                        "a@@x",
                                        "a@x..test",
                                        ".x.test",
                                        "*.a@x",
                                        "'a@x",
                                        "a@x'",
                                        "''",
                                        "b@x, Ann <a@x>",
                                        "Bob <b@x> Ann <a@x>",
                                        "Ann <>",
                                        "j%40x.test",
                                        "user=n@x",
                                        "rip=192.0.2.1",
                                        "sasl_username=",
                                        "from:a@x",
                                        "mailto:a@x?subject=b",
                                        "http://x.test",
                                        "x.test/24",
                                        "a@?x",
                                        "\u200b",
                                        "a@x\u2026",
                                        "a@x\u00a0y"};
    reset("Rules=General");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_row(strstr(ask_block(names[i], 60), "cannot block"), names[i]);
    assert_int_equal(core.snapshot.deferrals.blocks.count, 0);
}

TEST(one_sender_has_one_block_however_it_is_spelled)
{
    reset("Rules=General");
    ask_block("a@b\u00fccher.test", 60);
    ask_block("\"a\"@xn--bcher-kva.test.", 60);
    ask_block("2001:db8::/32", 60);
    ask_block("2001:db8::/48", 60);
    assert_int_equal(core.snapshot.deferrals.blocks.count, 3);
    assert_has(ask_block("a@xn--bcher-kva.test", 0), "ended=true");
    assert_has(ask_block("2001:0db8:0::/32", 0), "ended=true");
    assert_string_equal(core.snapshot.deferrals.blocks.all[0].who, "2001:db8::/48");
}

TEST(every_block_that_1_2_0_stored_opens_and_can_be_cancelled)
{
    static const char *const stored[] = {"[203.0.113.66]", "203.0.113.66", "2001:db8::/129",
                                         "a@x;b@x",        "'a@x'",        "mailto:a@x",
                                         "a@\u200bx",      "::/16"};
    Text file = SCRATCH(1024);
    text_add(&file, "BackPressure blocks 1\r\n");
    for (size_t i = 0; i < COUNT_OF(stored); i++)
        text_format(&file, "2100-01-01T00:00:00Z\t%s\tadmin\twhy\r\n", stored[i]);
    reset("Rules=General");
    Blocks *blocks = &core.snapshot.deferrals.blocks;
    blocks_read(blocks, span_of(file.data));
    assert_int_equal(blocks->count, COUNT_OF(stored));
    assert_true(offer("bob", "c@x", "192.0.2.1"));
    assert_false(offer("bob", "a@x", "192.0.2.1"));
    for (size_t i = COUNT_OF(stored); i-- > 0;) {
        assert_string_equal(blocks->all[i].who, stored[i]);
        assert_has(ask_block(stored[i], 0), "ended=true");
    }
}

static void exchange(Rig *rig, const char *command, const char *reply)
{
    rig_send(rig, SIDE_CLIENT, span_of(command));
    rig_send(rig, SIDE_BACKEND, span_of(reply));
}

TEST(the_gate_learns_the_login_and_the_real_size)
{
    static const struct {
        const char *lines[3], *verdict, *login;
    } rows[] = {
        {{"AUTH PLAIN Ym9zcwBhbGljZQBzZWNyZXQ=\r\n"}, "235 ok\r\n", "alice"},
        {{"auth plain\r\n", "AGFsaWNlAHNlY3JldA==\r\n"}, "235 ok\r\n", "alice"},
        {{"AUTH LOGIN\r\n", "YWxpY2U=\r\n", "c2VjcmV0\r\n"}, "235 ok\r\n", "alice"},
        {{"AUTH LOGIN YWxpY2U=\r\n", "c2VjcmV0\r\n"}, "235 ok\r\n", "alice"},
        {{"AUTH CRAM-MD5\r\n", "YWxpY2UgMDEyMw==\r\n"}, "235 ok\r\n", "alice"},
        {{"AUTH NTLM\r\n", "YWxpY2U=\r\n"}, "235 ok\r\n", NULL},
        {{"AUTH PLAIN AGFsaWNlAHNlY3JldA==\r\n"}, "535 no\r\n", NULL},
    };
    static Rig rig;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Endpoint client;
        endpoint_parse(span_of("192.0.2.1:1000"), &client);
        rig_init(&rig, settings(""), PACE_RANDOM, i);
        rig_open(&rig, FRONT_END_GATE, &client);
        rig_send(&rig, SIDE_BACKEND, span_of("220 mx\r\n"));
        for (size_t n = 0; n < 3 && rows[i].lines[n]; n++)
            exchange(&rig, rows[i].lines[n],
                     n < 2 && rows[i].lines[n + 1] ? "334 go on\r\n" : rows[i].verdict);
        exchange(&rig, "AUTH PLAIN AGJvYgB4\r\n", "503 once is enough\r\n");
        exchange(&rig, "MAIL FROM:<a@a.test> SIZE=999999\r\n", "250 ok\r\n");
        exchange(&rig, "RCPT TO:<b@b.test>\r\n", "250 ok\r\n");
        exchange(&rig, "DATA\r\n", "354 go on\r\n");
        exchange(&rig, "12345\r\n.\r\n", "250 ok\r\n");
        tally_list(rig.link.tally, NAME_LOGIN, (Period){0, DAY}, &list);
        assert_row(list.count == (rows[i].login != NULL), rows[i].lines[0]);
        assert_row(list.count == 0 || strcmp(list.rows[0].name.text, rows[i].login) == 0,
                   rows[i].lines[0]);
        tally_list(rig.link.tally, NAME_MAILBOX, (Period){0, DAY}, &list);
        assert_int_equal(list.rows[0].load.messages, 1);
        assert_int_equal(list.rows[0].load.bytes, strlen("12345\r\n.\r\n"));
        rig_free(&rig);
    }
}

/* Steps for that many minutes. Each has `in` arrivals and `out` departures, unseen between counts.
 */
static BacklogState run_queue(Backlog *backlog, QueueSight *sight, unsigned minutes, uint64_t in,
                              uint64_t out)
{
    for (; minutes > 0; minutes--) {
        sight->now += MINUTE;
        sight->arrived += in;
        sight->count += in - out;
        sight->oldest_ms += MINUTE;
        sight->is_above_normal = sight->count >= 2000;
        backlog_step(backlog, sight, 30 * MINUTE);
    }
    return backlog->state;
}

TEST(a_stuck_queue_is_told_from_retries_and_from_a_flood)
{
    Backlog backlog = {0};
    QueueSight sight = {.has_count = true, .count = 40, .has_oldest = true, .oldest_ms = 3 * HOUR};
    assert_int_equal(run_queue(&backlog, &sight, 1, 0, 0), BACKLOG_OLD);
    assert_int_equal(run_queue(&backlog, &sight, 5, 0, 0), BACKLOG_STUCK);
    /* Once other mail passes, those 40 are only waiting for a retry, all through a quiet night. */
    assert_int_equal(run_queue(&backlog, &sight, 5, 3, 3), BACKLOG_NONE);
    assert_int_equal(run_queue(&backlog, &sight, 600, 0, 0), BACKLOG_NONE);
    assert_int_equal(run_queue(&backlog, &sight, 35, 1, 0), BACKLOG_NONE);
    assert_int_equal(run_queue(&backlog, &sight, 10, 1, 0), BACKLOG_STUCK);
    assert_int_equal(run_queue(&backlog, &sight, 1, 0, 20), BACKLOG_NONE);
    assert_int_equal(run_queue(&backlog, &sight, 45, 100, 40), BACKLOG_FLOODED);
    assert_int_equal(run_queue(&backlog, &sight, 2, 50, 0), BACKLOG_UNKNOWN);
    assert_int_equal(run_queue(&backlog, &sight, 8, 50, 0), BACKLOG_STUCK);
    backlog_step(&backlog, &sight, 0);
    assert_int_equal(backlog.state, BACKLOG_UNKNOWN);

    backlog = (Backlog){0};
    sight = (QueueSight){.has_count = true, .count = 9, .has_oldest = true, .oldest_ms = DAY};
    assert_int_equal(run_queue(&backlog, &sight, 600, 0, 0), BACKLOG_NONE);

    /* A steady count of files that are all young is mail passing through. */
    backlog = (Backlog){0};
    sight = (QueueSight){.has_count = true, .count = 40, .has_oldest = true};
    for (unsigned i = 0; i < 60; i++) {
        sight.oldest_ms = 0;
        assert_int_equal(run_queue(&backlog, &sight, 1, 0, 0), BACKLOG_NONE);
    }

    backlog = (Backlog){0};
    sight = (QueueSight){.has_count = true, .count = 4000, .is_capped = true};
    assert_int_equal(run_queue(&backlog, &sight, 60, 0, 0), BACKLOG_UNKNOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sender_with_one_percent_of_a_million_is_never_missed),
        cmocka_unit_test(an_hour_is_kept_and_no_more),
        cmocka_unit_test(
            the_heavy_login_is_refused_first_whatever_its_envelope_and_others_are_spared),
        cmocka_unit_test(it_ends_when_its_mail_has_gone_however_long_the_queue),
        cmocka_unit_test(a_long_queue_alone_refuses_nobody_under_general),
        cmocka_unit_test(bytes_make_a_sender_heavy_only_if_they_are_what_fills_the_disk),
        cmocka_unit_test(who_is_no_heavy_sender),
        cmocka_unit_test(an_override_lifts_the_refusal),
        cmocka_unit_test(a_name_that_anyone_can_claim_gets_its_owner_no_refusal),
        cmocka_unit_test(a_login_is_one_sender_in_any_spelling_but_not_in_another_domain),
        cmocka_unit_test(the_usual_addresses_pass_a_flood_of_strangers),
        cmocka_unit_test(mere_questions_accuse_only_if_the_queue_gains_their_mail),
        cmocka_unit_test(a_login_is_named_at_a_thousand_recipients_and_deferred_only_at_its_limit),
        cmocka_unit_test(a_busy_day_with_no_flood_refuses_nobody),
        cmocka_unit_test(what_a_who_matches),
        cmocka_unit_test(blocks_read_back_from_a_file_of_one_size),
        cmocka_unit_test(damaged_blocks_are_known_and_the_rest_are_kept),
        cmocka_unit_test(only_a_writer_is_told_a_name),
        cmocka_unit_test(a_stall_just_after_a_start_accuses_no_large_customer),
        cmocka_unit_test(the_advice_fits_who_floods),
        cmocka_unit_test(nobody_is_delayed_while_fast_thieves_are_given_time),
        cmocka_unit_test(an_exempt_senders_backlog_hides_no_thief),
        cmocka_unit_test(
            a_login_that_sends_much_is_not_given_as_the_cause_or_cure_of_other_trouble),
        cmocka_unit_test(a_login_that_was_alerted_on_is_told_of_again_when_it_is_refused),
        cmocka_unit_test(a_disk_that_something_else_fills_is_not_blamed_on_a_flood),
        cmocka_unit_test(an_exemption_clears_one_that_is_refused_in_any_spelling),
        cmocka_unit_test(a_thief_in_a_busy_servers_stall_is_refused_before_high),
        cmocka_unit_test(a_strangers_name_is_never_part_of_a_command),
        cmocka_unit_test(
            a_block_is_met_even_under_an_override_and_is_refused_where_it_would_be_vain),
        cmocka_unit_test(a_block_stops_whom_the_admin_meant_and_nobody_else),
        cmocka_unit_test(a_login_may_have_a_space_or_a_backslash),
        cmocka_unit_test(what_names_no_one_sender_is_refused),
        cmocka_unit_test(one_sender_has_one_block_however_it_is_spelled),
        cmocka_unit_test(every_block_that_1_2_0_stored_opens_and_can_be_cancelled),
        cmocka_unit_test(the_gate_learns_the_login_and_the_real_size),
        cmocka_unit_test(a_stuck_queue_is_told_from_retries_and_from_a_flood),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
