#include "monitor/rules/exchange_status.h"
#include "tests/unit/check.h"

static ExchangeStatus after(uint16_t id, const char *level, const char *report)
{
    ExchangeStatus exchange = {.product = "Exchange", .started = 5500};
    exchange_read_level_event(id, 5000, (const char *[]){"Medium", level, report}, 3,
                              &exchange.event);
    return exchange;
}

TEST(low_and_normal_are_one_level)
{
    const ExchangeStatus low = after(15005, "Low", "");
    const ExchangeStatus normal = after(15005, "Normal", "");
    assert_false(exchange_differs(&low, LEVEL_NORMAL) || exchange_differs(&normal, LEVEL_NORMAL));
    assert_true(exchange_differs(&low, LEVEL_HIGH) && exchange_differs(&normal, LEVEL_HIGH));
}

TEST(translated_words_give_only_the_direction)
{
    const ExchangeStatus exchange = after(15004, "Hoch", "");
    assert_int_equal(exchange_state(&exchange), EXCHANGE_DIRECTION);
    assert_true(exchange.event.rose);
    assert_false(exchange_differs(&exchange, LEVEL_MEDIUM));
}

TEST(other_events_and_our_own_are_passed_over)
{
    assert_int_equal(after(15006, "High", "").event.time, 0);
    assert_int_equal(after(15004, "High", "\r\nLogDisk is High with 1 MB free").event.time, 0);
    assert_int_equal(after(15005, "Normal", "\r\nNothing is enforcing these").event.time, 0);
    assert_int_equal(after(15004, "High", "\r\nVersion buckets = 300 [High]").event.time, 5000);
}

TEST(a_level_counts_only_while_it_can_be_current)
{
    ExchangeStatus exchange = after(15004, "High", "");
    assert_int_equal(exchange_state(&exchange), EXCHANGE_LEVEL);
    exchange.started = 6000;
    assert_int_equal(exchange_state(&exchange), EXCHANGE_STALE);
    exchange.started = 0;
    assert_int_equal(exchange_state(&exchange), EXCHANGE_STOPPED);
    exchange.error[0] = '!';
    assert_int_equal(exchange_state(&exchange), EXCHANGE_UNREADABLE);
}

TEST(products_are_named_by_version)
{
    assert_string_equal(exchange_product(14, 3, 123), "Exchange 2010");
    assert_string_equal(exchange_product(15, 2, 2561), "Exchange 2019");
    assert_string_equal(exchange_product(15, 2, 2562), "Exchange SE");
    assert_string_equal(exchange_product(15, 3, 0), "Exchange");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(low_and_normal_are_one_level),
        cmocka_unit_test(translated_words_give_only_the_direction),
        cmocka_unit_test(other_events_and_our_own_are_passed_over),
        cmocka_unit_test(a_level_counts_only_while_it_can_be_current),
        cmocka_unit_test(products_are_named_by_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
