#include "monitor/wording/queue_words.h"

#include "monitor/wording/explain.h"

#include <string.h>

#define RELAY_STEP                                                                                 \
    "See that strangers cannot relay: in the mail server's IP ranges or relay settings, mail to "  \
    "other domains must need a login."

#define PASSWORD_STEPS                                                                             \
    "Change that login's password: it may have been stolen.",                                      \
        "Change those logins' passwords: they may have been stolen."

static const struct {
    const char *named, *unnamed, *step, *step_for_several;
} kinds[ACCOUNT_KIND_COUNT] = {
    [ACCOUNT_LOGIN] = {"The login", "One login", PASSWORD_STEPS},
    [ACCOUNT_CLAIM] = {"A client that claims to be the login", "One client that claims a login",
                       PASSWORD_STEPS},
    [ACCOUNT_CLAIM_ANYWHERE] = {"Whoever claims to be the login", "Whoever claims one login",
                                PASSWORD_STEPS},
    [ACCOUNT_TRUSTED] = {"The envelope sender", "One envelope sender",
                         "Find what sends as that address: it may be a script or a mail loop.",
                         "Find what sends as those addresses: it may be a script or a mail loop."},
    [ACCOUNT_MAILBOX] = {"The envelope sender", "One envelope sender",
                         "That mail came with no login, so its sender may be forged. To see where "
                         "it comes from, run: bpctl senders",
                         NULL},
    [ACCOUNT_ADDRESS] = {"The address", "One address",
                         "Find whose address that is, and see that it cannot relay.",
                         "Find whose addresses those are, and see that they cannot relay."},
    [ACCOUNT_NEWCOMERS] = {NULL, "No one sender does it: strangers at many new addresses",
                           RELAY_STEP, NULL},
    [ACCOUNT_RECENT] = {NULL, "No one sender does it: strangers at addresses first seen lately",
                        RELAY_STEP, NULL},
    [ACCOUNT_REGULARS] = {NULL, "No one sender does it: strangers at the usual addresses",
                          RELAY_STEP, NULL},
    [ACCOUNT_NOBODY] = {NULL, "It is not known which of the busiest senders",
                        "To see who they are, run: bpctl senders", NULL}};

static bool is_bounces(const HeavySender *sender)
{
    return (sender->kind == ACCOUNT_MAILBOX || sender->kind == ACCOUNT_TRUSTED) &&
           strcmp(sender->name.text, NULL_SENDER) == 0;
}

static bool has_name(const HeavySender *sender)
{
    return kinds[sender->kind].named && *sender->name.text && !is_bounces(sender);
}

static void add_sender(const HeavySender *sender, Names names, Text *text)
{
    if (names == NAMES_SHOWN && has_name(sender)) {
        text_format(text, "%s \"", kinds[sender->kind].named);
        sender_name_show(&sender->name, text);
        text_add(text, "\"");
    } else {
        text_add(text, is_bounces(sender) ? "Bounces (<>)" : kinds[sender->kind].unnamed);
        if (kinds[sender->kind].named && !*sender->name.text)
            text_add(text, ", which was named before the restart,");
    }
    if (sender->reason == HEAVY_IN_QUEUE && sender->amount == 0)
        text_add(text,
                 " filled the queue. That mail has left, and what it held up is now leaving.");
    else if (sender->reason == HEAVY_IN_QUEUE || sender->reason == HEAVY_IN_DOUBT)
        text_format(text, " made the queue about %s messages longer.",
                    count_phrase(sender->amount).text);
    else if (sender->reason == HEAVY_ON_DISK)
        text_format(text, " brought about %s of what fills the disk.",
                    size_phrase(sender->amount, ROUND_DOWN).text);
    else
        text_format(text, " sent to %s recipients in the last hour.",
                    count_phrase(sender->amount).text);
    if (sender->reason == HEAVY_IN_DOUBT && sender->is_refused)
        text_add(text, " They are deferred in turn, to find out.");
}

void queue_words_of_flood(const HeavySenders *heavy, Names names, Text *text)
{
    const size_t shown = min_u64(heavy_listed(heavy), names == NAMES_SHOWN ? HEAVY_LISTED_MOST : 3);
    for (size_t i = 0; i < shown; i++) {
        text_add(text, i == 0 ? "" : i == heavy_flooders(heavy) ? " Apart from that: " : " ");
        add_sender(&heavy->listed[i], names, text);
    }
    if (heavy->count > shown)
        text_format(text, " %zu more are not shown.", heavy->count - shown);
}

/* A stranger chose the name. If a shell or bpctl could read it as anything but text, or it may
   have been cut, it is not put in a command. */
static const char *name_for_command(const SenderName *name)
{
    const char *text = name->text;
    const bool is_plain = !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789@._+=:/\\-")] &&
                          (is_digit(*text) || (*text >= 'a' && *text <= 'z')) &&
                          strlen(text) < SENDER_NAME_MOST;
    return is_plain ? text : "WHO";
}

static bool is_of_flood(const HeavySenders *heavy, const HeavySender *sender)
{
    return sender < heavy->listed + heavy_flooders(heavy);
}

static const char *step_for(const HeavySenders *heavy, const HeavySender *sender)
{
    if (is_bounces(sender))
        return "Find what causes the bounces: it may be a mail loop, or spam sent in your name.";
    const char *step = kinds[sender->kind].step,
               *for_several = kinds[sender->kind].step_for_several;
    size_t alike = 0;
    for (const HeavySender *it = heavy->listed; it < heavy->listed + heavy_listed(heavy); it++)
        alike += has_name(it) && is_of_flood(heavy, it) && strcmp(kinds[it->kind].step, step) == 0;
    return alike > 1 && for_several ? for_several : step;
}

void queue_words_first_step(const Snapshot *snapshot, Guard guard, Text *text)
{
    const HeavySenders *heavy = &snapshot->deferrals.heavy;
    const HeavySender *first = heavy->listed;
    const bool may_be_honest =
        first->reason == HEAVY_IN_HOUR ||
        (first->reason == HEAVY_IN_QUEUE && has_name(first) && first->kind != ACCOUNT_MAILBOX &&
         snapshot->backlog.state != BACKLOG_FLOODED);
    /* The order of logins that only send much says nothing about which is a thief. */
    const bool is_any = first->reason == HEAVY_IN_HOUR && heavy->count > 1;
    text_add(text, may_be_honest                            ? "If that mail is unwanted: "
                   : has_name(first) && heavy->prolific > 0 ? "For the mail that piles up: "
                                                            : "");
    text_add(text, step_for(heavy, first));
    /* A block of a forged sender would stop its real owner. */
    if (has_name(first) && first->kind != ACCOUNT_MAILBOX && !guard_only_watches(guard))
        text_format(text, " To hold %s mail back meanwhile, run: bpctl block %s --for 2h",
                    is_any                       ? "one's"
                    : heavy_flooders(heavy) == 1 ? "its"
                                                 : "the first one's",
                    is_any ? "WHO" : name_for_command(&first->name));
}

static void say_steps(Report *report, const Snapshot *snapshot)
{
    const HeavySenders *heavy = &snapshot->deferrals.heavy;
    const MailServer *server = snapshot->plan->server;
    const HeavySender *first = heavy->listed;
    const char *who = name_for_command(&first->name);
    char buffer[SENTENCE_SIZE];
    Text first_step = TEXT_ON(buffer);
    queue_words_first_step(snapshot, report->guard, &first_step);
    explain_say_step(report, "%s", first_step.data);
    bool any_has_name = false;
    for (const HeavySender *it = first; it < first + heavy_listed(heavy); it++) {
        /* To exempt an envelope would free whoever forges it. */
        any_has_name |= has_name(it) && it->kind != ACCOUNT_MAILBOX;
        if (is_of_flood(heavy, it) && !strstr(report->next_steps, step_for(heavy, it)))
            explain_say_step(report, "%s", step_for(heavy, it));
    }
    if (first->reason == HEAVY_IN_QUEUE || first->reason == HEAVY_IN_DOUBT)
        explain_say_step(report, "To see whose mail waits and how to remove it, %s",
                         server->queue_format ? "run: bpctl queue"
                                              : "use the server's own view of its queue.");
    if (any_has_name)
        explain_say_step(
            report,
            "If a sender's mail is wanted, as a newsletter's is, add %s to HeavySenderExempt.",
            heavy->count > 1 || strcmp(who, "WHO") == 0 ? "its login or IP address" : who);
    else if (first->kind == ACCOUNT_MAILBOX)
        explain_say_step(
            report,
            "If that mail is wanted, add the IP address that it comes from to HeavySenderExempt.");
}

static bool may_be_stuck(const Snapshot *snapshot)
{
    const Backlog *backlog = &snapshot->backlog;
    const HeavySenders *heavy = &snapshot->deferrals.heavy;
    if (backlog->state != BACKLOG_UNKNOWN)
        return backlog->state != BACKLOG_FLOODED;
    if (heavy->waiting > 0 || heavy->exempt > 0)
        return backlog->has_paused;
    const bool awaits_names = heavy->undecided > 0 && !heavy->has_presumed;
    return !awaits_names && !backlog->is_draining;
}

static void say_steps_for_delivery(Report *report, const MailServer *server)
{
    if (!strstr(report->next_steps, server->if_stuck))
        EACH_LINE (step, server->if_stuck)
            explain_say_step(report, "%.*s", SPAN_ARGS(step));
}

void queue_words_explain_heavy(Report *report, const Snapshot *snapshot, Names names)
{
    const HeavySenders *heavy = &snapshot->deferrals.heavy;
    if (heavy->count == 0)
        return;
    char buffer[SENTENCE_SIZE];
    Text cause = TEXT_ON(buffer);
    const BacklogState state = snapshot->backlog.state;
    queue_words_of_flood(heavy, names, &cause);
    if (state == BACKLOG_UNKNOWN && heavy->waiting > 0 && snapshot->backlog.has_paused)
        text_add(&cause,
                 " Hardly any other mail has been seen to leave, so delivery may have stopped.");
    /* Spam that leaves is not why something is short. */
    if (heavy_only_sends_much(heavy) && (report->level != LEVEL_NORMAL || state == BACKLOG_STUCK))
        report_add_line(report, &report->causes, span_of(cause.data));
    else
        explain_say_root_cause(report, cause.data);
    /* Everyone's mail waits for that cure, and this sender's may be honest. */
    if (state == BACKLOG_STUCK && heavy->listed->reason == HEAVY_IN_QUEUE)
        say_steps_for_delivery(report, snapshot->plan->server);
    if (names == NAMES_HIDDEN && (heavy->count > 1 || has_name(heavy->listed)))
        explain_say_step(report, "To see who it is, run as an administrator: bpctl senders");
    else
        say_steps(report, snapshot);
}

void queue_words_of_backlog(const Backlog *backlog, Text *text)
{
    const QueueSight *sight = &backlog->last;
    text_add(text, backlog->state == BACKLOG_STUCK     ? "The queue is stuck. "
                   : backlog->state == BACKLOG_FLOODED ? "The queue is flooded. "
                   : backlog->state == BACKLOG_OLD     ? "The queue may be stuck. "
                                                       : "");
    text_format(text, "%s%s messages are waiting", count_phrase(sight->count).text,
                sight->is_capped ? " or more" : "");
    if (sight->has_oldest)
        text_format(text, ", the oldest for %s",
                    duration_phrase(sight->oldest_ms / SECOND * SECOND).text);
    text_add(text, ".");
    if (backlog->period_ms < SECOND || sight->is_capped)
        return;
    text_format(text, " In the last %s, ",
                duration_phrase(backlog->period_ms / SECOND * SECOND).text);
    if (backlog->arrived > 0)
        text_format(text, "%s arrived and about %s left.", count_phrase(backlog->arrived).text,
                    count_phrase(backlog->left).text);
    else
        text_format(text, "%s seen to leave.", backlog->left > 0 ? "some were" : "none was");
}

void queue_words_explain_backlog(Report *report, const Snapshot *snapshot)
{
    const BacklogState state = snapshot->backlog.state;
    const MailServer *server = snapshot->plan->server;
    const HeavySenders *heavy = &snapshot->deferrals.heavy;
    if (state == BACKLOG_NONE)
        return;
    char buffer[SENTENCE_SIZE];
    Text cause = TEXT_ON(buffer);
    queue_words_of_backlog(&snapshot->backlog, &cause);
    if (state == BACKLOG_STUCK || state == BACKLOG_FLOODED)
        explain_say_root_cause(report, cause.data);
    else
        report_add_line(report, &report->causes, span_of(cause.data));
    if (heavy->has_presumed)
        report_say(report, &report->causes,
                   "It may be one busy sender's mail, or other mail that is stuck.%s",
                   heavy->defers_in_doubt
                       ? " That sender is deferred for some minutes, to find out."
                       : "");
    if (heavy->exempt > 0 && snapshot->backlog.last.is_above_normal)
        report_say(report, &report->causes,
                   "Senders in HeavySenderExempt made the queue about %s messages longer.",
                   count_phrase(heavy->exempt).text);
    if (may_be_stuck(snapshot))
        say_steps_for_delivery(report, server);
    if (snapshot->backlog.last.is_above_normal && heavy->waiting == 0)
        explain_say_step(report, "%s",
                         snapshot->backlog.last.arrived > 0
                             ? "To see whether one sender floods it, run: bpctl senders"
                             : mail_server_senders_step(server));
}
