/* Judged by whose mail really waits, and by what a scenario's `expect` lines require. */
#include "tests/world/admin.h"
#include "tests/world/promises.h"
#include "tests/world/service.h"
#include "tests/world/timeline.h"

#include <stdlib.h>
#include <string.h>

#define PROMISE "Flooders are named and stopped, and nobody else is"

/* Whether each kind of sender has had a material part of the queue, since that was last short of
   nothing. Only totals can be seen, so whose mail left first cannot be known. */
static bool has_filled[SENDER_KINDS_MOST];

static uint64_t medium(void)
{
    const char *value = settings_get(&admin.in_force, "SubmissionQueueMediumThreshold");
    return *value ? strtoull(value, NULL, 10) : 2000;
}

static bool is_stranger_flood(void)
{
    for (size_t i = 0; sender_kinds[i].name; i++) {
        const Behaviour *it = sender_kinds[i].details;
        if (it && has_filled[i] && !it->login && !it->is_honest && it->spread > 1 && *it->from)
            return true;
    }
    return false;
}

static bool may_be_heavy(size_t kind)
{
    const Behaviour *it = sender_kinds[kind].details;
    return has_filled[kind] && !(it->is_honest && it->spread > 1);
}

static const Happening *expecting(const char *what, const Happening *after)
{
    const Happening *end = world.scenario.happenings + world.scenario.count;
    for (const Happening *it = after ? after + 1 : world.scenario.happenings; it < end; it++)
        if (it->stage == UNDER_WAY && strcmp(it->kind->name, "expect") == 0 &&
            strcmp(it->key, what) == 0)
            return it;
    return NULL;
}

static void check_expected_words(const char *first, const char *second, const char *what,
                                 bool is_wanted)
{
    for (const Happening *it = NULL; (it = expecting(what, it)) != NULL;) {
        char words[WORD_SIZE];
        for (size_t i = 0; i < WORD_SIZE; i++)
            words[i] = (char)(it->value[i] == '_' ? ' ' : it->value[i]);
        const bool is_said = strstr(first, words) || strstr(second, words);
        REQUIRE(is_said == is_wanted, "\"%s\" is %s: %s", words, is_said ? "said" : "not said",
                first);
    }
}

/* The name as the causes quote it, or what they say of one that has none. */
static bool is_accused(const Report *report, const Behaviour *it)
{
    const char *const names[] = {it->login ? it->login : it->from, it->address};
    if (!it->login && !*it->from)
        return strstr(report->causes, "Bounces");
    for (size_t i = 0; i < (it->spread == 1 ? 2 : 1); i++) {
        char quoted[WORD_SIZE];
        snprintf(quoted, sizeof quoted, "%s \"%.*s",
                 it->login ? "login"
                 : i       ? "address"
                           : "sender",
                 (int)strcspn(names[i], "%"), names[i]);
        if (strstr(report->causes, quoted))
            return true;
    }
    return false;
}

static void on_report(const Report *report, StepKind kind)
{
    (void)kind;
    const bool names_any =
        strstr(report->causes, " made the queue ") || strstr(report->causes, " brought about ");
    const bool is_of_volume = strstr(report->causes, "in the last hour");
    for (size_t i = 0; sender_kinds[i].name; i++) {
        const Behaviour *it = sender_kinds[i].details;
        has_filled[i] = mail_server.waiting_of[i] >= medium() / 8 ||
                        (has_filled[i] && (names_any || mail_server.waiting >= medium() / 4));
        if (it && (it->is_honest || it->is_rejected) && !may_be_heavy(i) &&
            (names_any || is_of_volume) && is_accused(report, it))
            REQUIRE(is_of_volume && it->most_per_hour >= 1000 && it->login,
                    "%s is accused, with %u of %u waiting: %s", sender_kinds[i].name,
                    (unsigned)mail_server.waiting_of[i], (unsigned)mail_server.waiting,
                    report->causes);
    }
    REQUIRE(!strstr(report->causes, "No one sender") || is_stranger_flood(),
            "strangers are accused, and none floods: %s", report->causes);
    check_expected_words(report->causes, report->next_steps, "says", true);
    check_expected_words(report->causes, report->next_steps, "never_says", false);
}

static void on_alert(const Alert *alert)
{
    check_expected_words(alert->text, "", "never_alerts", false);
}

static void check_expected_answer(const Attempt *attempt, const char *what, Answer answer)
{
    const char *name = sender_kinds[sender_kind_of(attempt->message->sender)].name;
    for (const Happening *it = NULL; (it = expecting(what, it)) != NULL;)
        REQUIRE(strcmp(it->value, name) != 0 || attempt->answer == answer,
                "<%s> of %s meets answer %d, against \"%s\"", attempt->from, name, attempt->answer,
                what);
}

/* Two that send alike can be told apart only by deferring one, which must be said, and be brief. */
static bool is_fairly_tried(size_t kind)
{
    static uint64_t began_at[SENDER_KINDS_MOST];
    if (!strstr(service_report()->causes, ", to find out") ||
        mail_server.waiting < medium() * 5 / 4)
        return false;
    if (began_at[kind] == 0 || world.now > began_at[kind] + 6 * HOUR)
        began_at[kind] = world.now;
    return world.now <= began_at[kind] + 15 * MINUTE + 4 * world.scenario.interval;
}

static void on_attempt(const Attempt *it)
{
    const Behaviour *sender = it->message->sender;
    const Disk *disk = &disks[world.scenario.queue_volume];
    check_expected_answer(it, "passes", ANSWER_PASSED);
    check_expected_answer(it, "refused", ANSWER_REFUSED);
    if (it->answer != ANSWER_REFUSED || !sender->is_honest || admin.blocked_until > 0 ||
        *settings_get(&admin.in_force, "LoginLimit") ||
        strcmp(settings_get(&admin.in_force, "RefuseHeavySender"), "false") == 0 ||
        may_be_short(disk, max_u64(disk->used_when_read, disk->used_when_read_early)))
        return;
    REQUIRE(may_be_heavy(sender_kind_of(sender)) || (!sender->login && is_stranger_flood()) ||
                (sender->spread == 1 && is_fairly_tried(sender_kind_of(sender))),
            "<%s> is refused for a queue that it did not fill", it->from);
}

const Promise promise_floods = {
    .on_report = on_report, .on_attempt = on_attempt, .on_alert = on_alert};
