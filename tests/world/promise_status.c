/* The status and the alerts' figures, judged by what senders met and the volumes held. */
#include "tests/world/promises.h"
#include "tests/world/service.h"
#include "tests/world/timeline.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define PROMISE "Every count and time in the status is true"

/* The server's last question before the last step. A kill may lose those that came after. */
static uint64_t asked_before_step, started_at;
static bool has_neared[VOLUMES];

static void on_attempt(const Attempt *it)
{
    const Report *report = service_report();
    if (!service_link() || it->answer == ANSWER_REFUSED_BY_SERVER || !world.scenario.server->asks ||
        asked_before_step == 0 || report->guard == GUARD_SILENT)
        return;
    const Verdict said = *it->login ? report->trusted_meets : report->internet_meets;
    const Verdict met = it->answer == ANSWER_REFUSED   ? VERDICT_REJECT
                        : it->answer == ANSWER_DELAYED ? VERDICT_DELAY
                                                       : VERDICT_ACCEPT;
    const Disk *disk = &disks[world.scenario.queue_volume];
    /* Such refusals are of one sender, or of one message for its size. */
    const bool may_be_own = report->blocked > 0 || report->refuses_heavy ||
                            (may_be_short(disk, disk->used) && report->level != LEVEL_NORMAL);
    /* The status learns at the next step that one in doubt had too many sessions to hold. */
    REQUIRE(met == said || (met == VERDICT_REJECT && may_be_own) ||
                (met != VERDICT_ACCEPT &&
                 service_link()->snapshot->deferrals.heavy.defers_in_doubt &&
                 (report->holds_in_doubt || report->refuses_heavy)),
            "<%s> meets \"%s\", and the status says \"%s\"", it->from, verdict_names[met],
            verdict_names[said]);
}

static void check_last_asked(const Report *report, StepKind kind)
{
    const uint64_t slack = MINUTE + 2 * world.scenario.interval;
    const uint64_t said = report->front_ends[FRONT_END_HTTP].last_asked;
    started_at = kind == STEP_START ? world.now : started_at;
    if (mail_server.asked_at > started_at)
        asked_before_step = mail_server.asked_at;
    REQUIRE(said <= wall_clock(), "the server is said to have asked in the future");
    if (asked_before_step == 0 || world.clock_changed_at + slack >= asked_before_step)
        return;
    REQUIRE(said + slack >= asked_before_step + world.wall_ahead &&
                said <= mail_server.asked_at + world.wall_ahead + slack,
            "the server last asked %s ago, and the status says %s",
            short_duration(world.now - asked_before_step).text,
            said > 0 ? short_duration(wall_clock() - said).text : "never");
}

/* "with 452 4.3.1" or "with 453," and not "with 452 MB". */
static void check_reply_codes(const char *text)
{
    for (const char *at = text; (at = strstr(at, "with 45")) != NULL; at++) {
        char *rest;
        const long code = strtol(at + strlen("with "), &rest, 10);
        const bool is_code = code / 10 == 45 && (rest[0] == ','   ? rest[1] == ' '
                                                 : rest[0] == ' ' ? rest[1] == '4'
                                                                  : rest[1] <= ' ');
        REQUIRE(!is_code || code == world.scenario.server->refusal_code,
                "senders are said to get %ld, and %s answers %d", code, world.scenario.server->name,
                world.scenario.server->refusal_code);
    }
}

static void check_exchange(const Report *report)
{
    if (report->has_exchange_level)
        REQUIRE(report->exchange_level == mail_server.exchange_level,
                "Exchange is %s, and is said to be %s", level_names[mail_server.exchange_level],
                level_names[report->exchange_level]);
    if (strstr(report->headline, "no back pressure"))
        REQUIRE(mail_server.exchange_level == LEVEL_NORMAL &&
                    !strstr(report->exchange_summary, "unknown"),
                "\"%s\" stands beside: %s", report->headline, report->exchange_summary);
}

static void on_report(const Report *report, StepKind kind)
{
    check_last_asked(report, kind);
    check_reply_codes(report->summary);
    check_exchange(report);
    EACH_RESOURCE (it, report) {
        const Disk *disk = it->has_volume ? disk_of(it->volume) : NULL;
        if (disk && it->medium_soon)
            has_neared[disk - disks] = true;
        /* After an early reading, each disk on a volume may have another. */
        if (disk && kind != STEP_EARLY && kind != STEP_OVERRIDE && !*it->note)
            REQUIRE(it->free == disk->size - disk->used, "%s is not what %s has free", it->name,
                    disk->root);
    }
    uint64_t freed = 0;
    for (const Disk *disk = disks; disk < disks + VOLUMES; disk++)
        freed += disk->freed_by_keeper;
    REQUIRE(report->keeper_freed <= freed,
            "the keeper has freed %" PRIu64 " bytes, and claims %" PRIu64, freed,
            report->keeper_freed);
}

static void on_event(const Event *event)
{
    REQUIRE(event->id != EVENT_CLEANED || !strstr(event->strings[0], "and there is room"),
            "a short volume is said to have room: %s", event->strings[0]);
}

static void on_alert(const Alert *alert)
{
    check_reply_codes(alert->text);
    if (strcmp(alert->event, "forecast") != 0)
        return;
    /* The first line stands alone, so the first drive or disk that it names is the one warned of.
     */
    const char *end = strchr(alert->text, '\n'), *first = end;
    bool is_filling = false, has_warning = false;
    EACH_RESOURCE (it, service_report()) {
        const char *const names[] = {it->name, it->has_volume ? it->volume : it->name};
        has_warning |= it->medium_soon;
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            const char *at = strstr(alert->text, names[i]);
            if (at && at <= first) {
                const bool has_lapsed = it->has_volume && has_neared[disk_of(it->volume) - disks] &&
                                        span_starts(span_of(at + strlen(names[i])), " was nearing");
                is_filling = it->medium_soon || has_lapsed || (at == first && is_filling);
                first = at;
            }
        }
    }
    REQUIRE(is_filling || !has_warning, "an early warning is given as another volume's: %.*s",
            (int)(end - alert->text), alert->text);
}

const Promise promise_status = {
    .on_attempt = on_attempt, .on_report = on_report, .on_alert = on_alert, .on_event = on_event};
