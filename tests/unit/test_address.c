#include "config/base/address.h"
#include "tests/unit/check.h"

TEST(endpoints_read_and_print)
{
    static const char *const cases[][2] = {
        {"192.0.2.1:25", "192.0.2.1:25"},
        {"[::]:65535", "[0:0:0:0:0:0:0:0]:65535"},
        {"[2001:DB8::1]:1", "[2001:db8:0:0:0:0:0:1]:1"},
        {"[1::]:25", "[1:0:0:0:0:0:0:0]:25"},
        {"[1:2:3:4:5:6:7:8]:25", "[1:2:3:4:5:6:7:8]:25"},
        {"[::ffff:192.0.2.1]:25", "192.0.2.1:25"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Endpoint endpoint;
        Text text = SCRATCH(64);
        assert_row(endpoint_parse(span_of(cases[i][0]), &endpoint), cases[i][0]);
        endpoint_format(&text, &endpoint);
        assert_string_equal(text.data, cases[i][1]);
    }
}

TEST(malformed_text_is_refused)
{
    static const char *const networks[] = {"",
                                           "localhost",
                                           "192.0.2",
                                           "192.0.2.256",
                                           "192.0.02.1",
                                           "192.0.2.1.1",
                                           ":",
                                           ":::",
                                           "1::2::3",
                                           "12345::",
                                           "1:2:3:4:5:6:7",
                                           "1:2:3:4:5:6:7:8:9",
                                           "1:2:3:4::5:6:7:8",
                                           "1::2:",
                                           "192.0.2.0/33",
                                           "192.0.2.0/",
                                           "::/129"};
    static const char *const endpoints[] = {"192.0.2.1", "192.0.2.1:0", "192.0.2.1:65536",
                                            "::1:25",    "[::1]25",     "[::1"};
    for (size_t i = 0; i < COUNT_OF(networks); i++)
        assert_row(!network_parse(span_of(networks[i]), &(AddressRange){0}), networks[i]);
    for (size_t i = 0; i < COUNT_OF(endpoints); i++)
        assert_row(!endpoint_parse(span_of(endpoints[i]), &(Endpoint){0}), endpoints[i]);
}

TEST(networks_end_at_their_prefix)
{
    static const struct {
        const char *list, *address;
        bool inside;
    } cases[] = {
        {"", "192.0.2.1", false},
        {"192.0.2.1", "192.0.2.0", false},
        {"::1,192.0.2.1", "192.0.2.1", true},
        {"192.0.2.64/26", "192.0.2.127", true},
        {"192.0.2.64/26", "192.0.2.128", false},
        {"192.0.2.64/26", "192.0.2.63", false},
        {"0.0.0.0/0", "203.0.113.9", true},
        {"0.0.0.0/0", "2001:db8::1", false},
        {"2001:db8::/33", "2001:db8:7fff::", true},
        {"2001:db8::/33", "2001:db8:8000::", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Address address;
        assert_true(address_parse(span_of(cases[i].address), &address));
        assert_row(networks_contain(cases[i].list, &address) == cases[i].inside, cases[i].address);
    }
}

static bool reaches(const char *target, const char *listener)
{
    Endpoint from, to;
    assert_true(endpoint_parse(span_of(target), &from) && endpoint_parse(span_of(listener), &to));
    return endpoint_reaches(&from, &to);
}

TEST(loopback_reaches_a_wildcard_listener)
{
    assert_true(reaches("192.0.2.1:25", "192.0.2.1:25"));
    assert_true(reaches("127.0.0.2:25", "0.0.0.0:25"));
    assert_true(reaches("[::1]:25", "[::]:25"));
    assert_false(reaches("127.0.0.1:26", "0.0.0.0:25"));
    assert_false(reaches("127.0.0.1:25", "192.0.2.1:25"));
}

TEST(an_address_ends_where_its_span_does)
{
    Address part, whole;
    assert_true(address_parse((Span){"::12", 3}, &part));
    assert_true(address_parse(span_of("::1"), &whole));
    assert_memory_equal(&part, &whole, sizeof part);
}

TEST(the_largest_values_are_allowed)
{
    static const char *const networks[] = {"255.255.255.255/32", "ffff::/128",
                                           "1:2:3:4:5:6:192.0.2.1", "1:2:3:4:5:6:7::"};
    for (size_t i = 0; i < COUNT_OF(networks); i++)
        assert_row(network_parse(span_of(networks[i]), &(AddressRange){0}), networks[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(endpoints_read_and_print),
        cmocka_unit_test(malformed_text_is_refused),
        cmocka_unit_test(networks_end_at_their_prefix),
        cmocka_unit_test(loopback_reaches_a_wildcard_listener),
        cmocka_unit_test(an_address_ends_where_its_span_does),
        cmocka_unit_test(the_largest_values_are_allowed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
