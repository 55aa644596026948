/* Judged by what was really short, and by what the admin has said. */
#include "tests/world/admin.h"
#include "tests/world/promises.h"
#include "tests/world/service.h"
#include "tests/world/timeline.h"

#include <string.h>

#define PROMISE "Nobody is refused without cause"

/* A block ends at the first step after its time. */
static bool block_stands;

static void on_report(const Report *report, StepKind kind)
{
    (void)report, (void)kind;
    block_stands = wall_clock() < admin.blocked_until;
    if (!block_stands)
        admin.blocked_until = 0;
}

static void on_attempt(const Attempt *it)
{
    const bool enforces = strcmp(settings_get(&admin.in_force, "EnforceDecisions"), "false") != 0;
    const bool is_blocked = block_stands && (strcmp(admin.blocked, it->login) == 0 ||
                                             strcmp(admin.blocked, it->from) == 0);
    /* It keeps its length when the clock is set back. */
    const bool must_stand =
        wall_clock() + world.clock_moved - admin.clock_moved_at_block < admin.blocked_until;
    if (is_blocked && must_stand && enforces && world.scenario.server->asks && service_link())
        REQUIRE(it->answer == ANSWER_REFUSED, "<%s> is blocked, and yet passes", it->from);
    if (it->answer != ANSWER_REFUSED && it->answer != ANSWER_DELAYED)
        return;
    REQUIRE(enforces, "<%s> is held back while the service is only to watch", it->from);
    Span login = span_of(it->login);
    const bool is_other_spelling = block_stands && span_is(span_cut(&login, "@"), admin.blocked);
    if (is_blocked || is_other_spelling)
        return;
    REQUIRE(world.now > admin.override_until, "<%s> is held back under an override", it->from);
    /* A delay winds down after its cause, and a forecast is cause enough for a flooder. */
    REQUIRE(it->answer == ANSWER_DELAYED || mail_may_lack_room() ||
                service_report()->refuses_heavy || service_report()->holds_in_doubt,
            "<%s> is refused, and neither the queue nor its volume is short", it->from);
}

const Promise promise_refusals = {.on_report = on_report, .on_attempt = on_attempt};
