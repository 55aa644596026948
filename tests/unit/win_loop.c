#include "service/io/loop.h"
#include "tests/unit/check.h"

#include <stdatomic.h>

enum { OTHERS = 300 };

static unsigned greedy_turns, others_served;

/* Like a fast upload, it always has another operation that finishes at once. */
static void on_greedy(Operation *operation, DWORD bytes, bool succeeded)
{
    (void)bytes, (void)succeeded;
    if (others_served == OTHERS || ++greedy_turns == 100000) {
        loop_quit();
        return;
    }
    operation_prepare(operation);
    operation_started(operation, true);
}

static void on_other(Operation *operation, DWORD bytes, bool succeeded)
{
    (void)operation, (void)bytes, (void)succeeded;
    others_served++;
}

TEST(a_client_that_never_waits_does_not_starve_the_port)
{
    static Operation greedy = {.done = on_greedy}, others[OTHERS];
    assert_true(loop_create());
    for (size_t i = 0; i < OTHERS; i++) {
        others[i].done = on_other;
        loop_post(&others[i]);
    }
    operation_prepare(&greedy);
    operation_started(&greedy, true);
    loop_run();
    assert_int_equal(others_served, OTHERS);
    assert_in_range(greedy_turns, 1, 5);
}

static Loop *side_loop;
static _Atomic DWORD timer_thread;

static void on_side_timer(Timer *timer)
{
    (void)timer;
    timer_thread = GetCurrentThreadId();
}

static void set_side_timer(Operation *operation, DWORD bytes, bool succeeded)
{
    static Timer timer = {.fire = on_side_timer};
    (void)operation, (void)bytes, (void)succeeded;
    timer_after(&timer, 0);
}

static void wait_for_side(Timer *timer)
{
    static Operation operation = {.done = set_side_timer};
    (void)timer;
    assert_true(loop_try_post(side_loop, &operation));
    for (int i = 0; i < 2000 && !timer_thread; i++)
        Sleep(10);
    assert_true(timer_thread != 0 && timer_thread != GetCurrentThreadId());
    loop_quit();
}

TEST(a_side_loop_goes_on_while_the_main_loop_is_busy)
{
    static Timer timer = {.fire = wait_for_side};
    assert_true(loop_create());
    side_loop = loop_start_side();
    assert_non_null(side_loop);
    timer_after(&timer, 0);
    loop_run();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_client_that_never_waits_does_not_starve_the_port),
        cmocka_unit_test(a_side_loop_goes_on_while_the_main_loop_is_busy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
