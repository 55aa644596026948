#include "service/host/override.h"

#include "eventlog/writer.h"
#include "service/host/engine.h"
#include "service/host/loop.h"
#include "service/host/sampler.h"

static void end(const char *how)
{
    monitor.snapshot.override.until = 0;
    event_write(&(Event){EVENT_OVERRIDE_ENDED, {how}});
    sampler_repeat(STEP_OVERRIDE);
}

static void expire(Timer *timer)
{
    (void)timer;
    end("expired");
}

void override_apply(void)
{
    static Timer expiry = {.fire = expire};
    const Override *override = &monitor.snapshot.override;
    if (override->until > 0) {
        const uint64_t seconds = (excess(override->until, loop_now()) + SECOND - 1) / SECOND;
        event_write(
            &(Event){EVENT_OVERRIDE_BEGAN, {override->by, duration_phrase(seconds * SECOND).text}});
        timer_at(&expiry, override->until);
        sampler_repeat(STEP_OVERRIDE);
    } else if (expiry.is_set) {
        char buffer[NOTE_SIZE];
        Text how = TEXT_ON(buffer);
        text_format(&how, "cancelled by %s", override->by);
        timer_cancel(&expiry);
        end(how.data);
    }
}
