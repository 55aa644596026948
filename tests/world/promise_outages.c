/* Judged by what senders met, and by what the receiver last heard. */
#include "tests/world/admin.h"
#include "tests/world/promises.h"
#include "tests/world/service.h"
#include "tests/world/timeline.h"

#include <string.h>

#define PROMISE "Every outage is told, and no recovery that did not happen"
/* The longest wait for a retry, or for an alert that is damped, and a minute. */
#define ALERT_WAIT_MOST (11 * MINUTE)
/* An early warning that lapses is given an hour to come back. */
#define WARNING_LASTS HOUR
/* Short by every rule set, except on a volume as small as a replay's. */
#define FULL (400 * MB)

static struct {
    bool is_all_well, is_critical;
    uint64_t warned_at;  /* when the service last had an early warning */
    uint64_t failed_at;  /* when the receiver was last down */
    uint64_t unwoken_ms; /* for which an outage has not been told as one */
    uint64_t wrong_ms;   /* for which it could have been told better */
} heard = {.is_all_well = true};

static const Disk *full_disk(void)
{
    for (const Disk *disk = disks; disk < disks + VOLUMES; disk++)
        if (admin_watches((size_t)(disk - disks)) &&
            disk->size - disk->used_when_read < min_u64(FULL, disk->size / 50))
            return disk;
    return NULL;
}

/* Before the server's first question, the service cannot know that anything obeys it. */
static bool is_out(void)
{
    return (strangers_are_refused() && service_report()->guard != GUARD_NOT_CONNECTED) ||
           full_disk();
}

/* Exchange's Medium may be only a delay. Its High counts from when the service could read it. */
static bool is_critical(void)
{
    return (mail_server_refuses_strangers() && service_report()->guard != GUARD_NOT_CONNECTED) ||
           (mail_server.exchange_level == LEVEL_HIGH &&
            mail_server.exchange_level_when_read == LEVEL_HIGH) ||
           full_disk();
}

/* Only Exchange's event log can say that its back pressure has ended. */
static bool is_known_to_be_well(void)
{
    return service_report()->health == HEALTH_OK && service_report()->flow == FLOW_OPEN &&
           mail_server.exchange_level_when_read == LEVEL_NORMAL &&
           world.now > heard.warned_at + WARNING_LASTS;
}

static void check_that_it_wakes(uint64_t ms)
{
    if (world_has("receiver_down", VOLUMES))
        heard.failed_at = world.now;
    const bool could_hear = world.now > heard.failed_at + ALERT_WAIT_MOST;
    heard.unwoken_ms = service_link() && could_hear && !heard.is_critical && is_critical()
                           ? heard.unwoken_ms + ms
                           : 0;
    REQUIRE(heard.unwoken_ms <= MINUTE, "for %s an outage has not been told as CRITICAL",
            short_duration(heard.unwoken_ms).text);
}

static void on_report(const Report *report, StepKind kind)
{
    EACH_RESOURCE (it, report)
        if (it->medium_soon || (kind == STEP_START && heard.warned_at > 0))
            heard.warned_at = world.now;
}

static void on_time(uint64_t ms)
{
    check_that_it_wakes(ms);
    const bool is_wrong = service_link() && !world_has("receiver_down", VOLUMES) &&
                          (heard.is_all_well ? is_out() : is_known_to_be_well());
    heard.wrong_ms = is_wrong ? heard.wrong_ms + ms : 0;
    REQUIRE(heard.wrong_ms <= ALERT_WAIT_MOST + 2 * world.scenario.interval,
            heard.is_all_well ? "for %s, mail has been refused or a volume full, and nobody is told"
                              : "for %s all has been well, and nobody is told",
            short_duration(heard.wrong_ms).text);
}

static void on_alert(const Alert *alert)
{
    const Disk *full = full_disk();
    heard.is_all_well = alert->is_all_well;
    heard.is_critical = alert->health == HEALTH_CRITICAL;
    heard.wrong_ms = 0;
    if (alert->is_all_well || strcmp(alert->event, "recovery") == 0) {
        REQUIRE(!full, "a recovery is told while %s is full", full->root);
        REQUIRE(!is_out(), "a recovery is told while mail is refused");
    }
    REQUIRE(alert->health != HEALTH_OK || !mail_server_refuses_strangers(),
            "an alert says OK while mail is refused");
}

const Promise promise_outages = {.on_time = on_time, .on_report = on_report, .on_alert = on_alert};
