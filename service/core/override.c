#include "service/core/override.h"

#include "eventlog/win32/writer.h"
#include "monitor/wording/explain.h"
#include "service/core/journal.h"
#include "service/core/recorder.h"
#include "service/core/sampler.h"
#include "service/io/loop.h"

static struct {
    Timer expiry;
    Override *in_force;
} current;

static void close_override(const char *how)
{
    timer_cancel(&current.expiry);
    current.in_force->until = 0;
    event_write(&(Event){EVENT_OVERRIDE_ENDED, {how}});
    char buffer[2 * NOTE_SIZE];
    Text note = TEXT_ON(buffer);
    text_format(&note, "Override ended: %s", how);
    recorder_note(STEP_OVERRIDE, note.data);
    journal_note(ENTRY_OVERRIDE_END, note.data);
}

static void end(const char *how)
{
    close_override(how);
    sampler_repeat(STEP_OVERRIDE);
}

static void expire(Timer *timer)
{
    (void)timer;
    end("expired");
}

void override_apply(Override *in_force, const Override *wanted)
{
    current.in_force = in_force;
    current.expiry.fire = expire;
    *in_force = *wanted;
    if (wanted->until > 0) {
        const uint64_t seconds = (excess_u64(wanted->until, loop_now()) + SECOND - 1) / SECOND;
        char buffer[2 * NOTE_SIZE];
        Text terms = TEXT_ON(buffer);
        explain_override_terms(wanted, &terms);
        event_write(&(Event){EVENT_OVERRIDE_BEGAN,
                             {wanted->by, duration_phrase(seconds * SECOND).text, terms.data}});
        char line[3 * NOTE_SIZE];
        Text note = TEXT_ON(line);
        text_format(&note, "Override by %s for %s.%s", wanted->by,
                    duration_phrase(seconds * SECOND).text, terms.data);
        recorder_note(STEP_OVERRIDE, note.data);
        journal_note(ENTRY_OVERRIDE, note.data);
        timer_at(&current.expiry, wanted->until);
        sampler_repeat(STEP_OVERRIDE);
    } else if (current.expiry.is_set) {
        char buffer[NOTE_SIZE];
        Text how = TEXT_ON(buffer);
        text_format(&how, "cancelled by %s", wanted->by);
        end(how.data);
    }
}

void override_check_floor(const Snapshot *snapshot, const Sample *sample)
{
    const Override *override = &snapshot->override;
    const size_t disk = snapshot_tightest_disk(snapshot, sample->readings);
    if (override->until == 0 || override->floor == 0 || disk == NO_RESOURCE ||
        reading_free(sample->readings[disk]) > override->floor)
        return;
    char buffer[NOTE_SIZE];
    Text how = TEXT_ON(buffer);
    text_format(&how, "%s is down to %s free", snapshot->plan->resources[disk].name,
                size_phrase(reading_free(sample->readings[disk]), ROUND_DOWN).text);
    close_override(how.data);
}
