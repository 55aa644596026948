/* Blocks, and whom a WHO names. */
#include "tests/unit/check.h"
#include "tests/unit/traffic.h"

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

TEST(a_block_of_a_login_takes_in_its_other_spellings)
{
    reset("Rules=General");
    assert_true(offer("carol@corp.test", "a@a.test", "192.0.2.1"));
    assert_true(offer("info", "a@a.test", "192.0.2.1"));
    ask_block("carol@corp.test", 60);
    ask_block("info@spam.test", 60);
    assert_false(offer("CAROL", "a@a.test", "192.0.2.1"));
    assert_false(offer("CORP\\carol", "a@a.test", "192.0.2.1"));
    assert_true(offer("info", "a@a.test", "192.0.2.1"));
    ask_block("dave@corp.test", 60);
    ask_block("CORP\\erin", 60);
    assert_false(offer("dave", "a@a.test", "192.0.2.1"));
    assert_false(offer("erin@corp.test", "erin@corp.test", "192.0.2.1"));
    assert_true(offer("OTHER\\carol", "carol@other.test", "192.0.2.1"));
    assert_true(offer("carol@other.test", "a@a.test", "192.0.2.1"));
    assert_true(offer("erin@other.test", "erin@other.test", "192.0.2.1"));
}

TEST(a_comma_in_place_of_a_dot_is_pointed_out)
{
    assert_has(kept(plan_from_pairs("HeavySenderExempt=news@corp,test"))->config->warnings.lines,
               "meant for a dot");
    assert_int_equal(kept(plan_from_pairs("HeavySenderExempt=a@corp.test,bob,root@localhost"))
                         ->config->warnings.count,
                     0);
}

TEST(bounces_can_be_blocked_and_exempted)
{
    reset("Rules=General");
    assert_lacks(ask_block("from=<>", 60), "error=");
    assert_false(offer("", "<>", "192.0.2.1"));
    assert_true(offer("", "a@a.test", "192.0.2.1"));
    assert_has(ask_block("<>", 0), "ended=true");
    assert_true(offer("", "<>", "192.0.2.1"));

    reset("Rules=General|HeavySenderExempt=bob,<>");
    flood_from("", "<>", "192.0.2.1");
    step(2500);
    assert_int_equal(heavy->count, 0);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_who_matches),
        cmocka_unit_test(blocks_read_back_from_a_file_of_one_size),
        cmocka_unit_test(damaged_blocks_are_known_and_the_rest_are_kept),
        cmocka_unit_test(
            a_block_is_met_even_under_an_override_and_is_refused_where_it_would_be_vain),
        cmocka_unit_test(a_block_stops_whom_the_admin_meant_and_nobody_else),
        cmocka_unit_test(a_block_of_a_login_takes_in_its_other_spellings),
        cmocka_unit_test(a_comma_in_place_of_a_dot_is_pointed_out),
        cmocka_unit_test(bounces_can_be_blocked_and_exempted),
        cmocka_unit_test(a_login_may_have_a_space_or_a_backslash),
        cmocka_unit_test(what_names_no_one_sender_is_refused),
        cmocka_unit_test(one_sender_has_one_block_however_it_is_spelled),
        cmocka_unit_test(every_block_that_1_2_0_stored_opens_and_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
