/* What is counted of each sender. */
#include "tests/unit/check.h"
#include "tests/unit/rig.h"
#include "tests/unit/traffic.h"

static TallyList list;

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sender_with_one_percent_of_a_million_is_never_missed),
        cmocka_unit_test(an_hour_is_kept_and_no_more),
        cmocka_unit_test(the_gate_learns_the_login_and_the_real_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
