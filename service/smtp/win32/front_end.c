#include "service/smtp/win32/front_end.h"

#include "service/smtp/win32/bypass_watch.h"
#include "service/smtp/win32/listeners.h"
#include "service/smtp/win32/session.h"

static const CoreLink *core;
static uint64_t deferrals_edition; /* that the sessions last considered */

static void on_step(StepKind kind, const State *before)
{
    const State *after = &core->snapshot->state;
    const bool has_new_settings = kind == STEP_START || kind == STEP_RELOAD;
    sessions_publish();
    if (has_new_settings) {
        listeners_update(core);
        bypass_watch_update(core);
    }
    if (has_new_settings || before->refuses_at != after->refuses_at ||
        before->override != after->override ||
        deferrals_edition != core->snapshot->deferrals.edition)
        sessions_reconsider();
    deferrals_edition = core->snapshot->deferrals.edition;
}

static void on_stop(uint64_t deadline)
{
    listeners_stop(core);
    sessions_stop(deadline);
}

const Subscriber *smtp_open(const CoreLink *link)
{
    static const Subscriber subscriber = {.on_step = on_step,
                                          .on_drill = sessions_publish,
                                          .on_stop = on_stop,
                                          .is_idle = sessions_are_over};
    core = link;
    sessions_open(link);
    return &subscriber;
}
