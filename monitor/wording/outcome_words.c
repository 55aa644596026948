#include "monitor/wording/outcome_words.h"

#include "monitor/wording/explain.h"

#include <inttypes.h>

#define DRILL "bpctl drill"

const char *const flow_words[FLOW_COUNT] = {
    [FLOW_OPEN] = "Mail is flowing",
    [FLOW_DELAYED] = "Mail is flowing, with a delay",
    [FLOW_SOME_REFUSED] = "Some senders are turned away",
    [FLOW_EXCHANGE_MEDIUM] = "Exchange reports back pressure",
    [FLOW_INTERNET_REFUSED] = "Internet mail is refused",
    [FLOW_EXCHANGE_HIGH] = "Exchange reports high back pressure",
    [FLOW_ALL_REFUSED] = "All mail is refused",
    [FLOW_EXCHANGE_STOPPED] = "Exchange is taking no mail",
    [FLOW_BLOCKED] = "No mail can pass",
};

uint64_t volume_medium_in_ms(const ResourceReport *disk)
{
    return min_u64(disk->has_forecast ? disk->medium_in_ms : UINT64_MAX,
                   disk->has_weekly_rate && disk->level == LEVEL_NORMAL
                       ? disk->medium_at_weekly_rate_ms
                       : UINT64_MAX);
}

/* Negative if `a` comes before `b`. */
static int volume_urgency_compare(const ResourceReport *a, const ResourceReport *b)
{
    const uint64_t a_left = volume_medium_in_ms(a), b_left = volume_medium_in_ms(b);
    const double a_free = (double)a->free / (double)max_u64(a->size, 1);
    const double b_free = (double)b->free / (double)max_u64(b->size, 1);
    if (a->refusing != b->refusing)
        return a->refusing ? -1 : 1;
    if (a->level != b->level)
        return a->level > b->level ? -1 : 1;
    if (a->medium_soon != b->medium_soon)
        return a->medium_soon ? -1 : 1;
    if (a_left != b_left)
        return a_left < b_left ? -1 : 1;
    return a_free < b_free ? -1 : a_free > b_free ? 1 : (a > b) - (a < b);
}

const ResourceReport *report_next_volume(const Report *report, const ResourceReport *after)
{
    const ResourceReport *next = NULL;
    EACH_RESOURCE (it, report)
        if (report_speaks_for_volume(report, it) &&
            (!after || volume_urgency_compare(after, it) < 0) &&
            (!next || volume_urgency_compare(it, next) < 0))
            next = it;
    return next;
}

bool report_speaks_for_volume(const Report *report, const ResourceReport *disk)
{
    EACH_RESOURCE (other, report)
        if (other->has_volume && other->size == disk->size &&
            span_is(span_of(other->volume), disk->volume) &&
            volume_urgency_compare(other, disk) < 0)
            return false;
    return disk->has_volume;
}

void guard_add_cure(const Snapshot *snapshot, const Outcome *outcome, Text *text)
{
    const FrontEndStatus *front_ends = snapshot->activity.front_ends;
    if (outcome->guard == GUARD_UNDECIDED)
        text_add(text,
                 "Setup left enforcing off because space was short. To decide, run: bpctl set "
                 "EnforceDecisions true (or false)");
    else if (!guard_is_missing(outcome->guard))
        return;
    else if (front_ends[FRONT_END_GATE].listening)
        text_add(text, "See that senders reach the gate's port, then run: " DRILL);
    else if (front_ends[FRONT_END_MILTER].listening)
        text_add(text, "Point the server's milter setting at MilterListen, then run: " DRILL);
    else if (mail_server_asks_by_http(snapshot->plan->server))
        text_add(text, "To connect it, run: bpctl setup --connect");
    else
        text_add(text, "For the steps that connect it, run: bpctl setup");
}

static const struct {
    const char *headline, *who;
} refused_floods[] = {
    [FLOOD_OF_ONE] = {"One sender is refused, and other mail is accepted",
                      "One sender whose mail piles up is"},
    [FLOOD_OF_SEVERAL] = {"Several senders are refused, and other mail is accepted",
                          "Several senders whose mail piles up are"},
    [FLOOD_OF_STRANGERS] = {"Strangers are refused, and other mail is accepted",
                            "Strangers flood the server, and are"},
    [FLOOD_IN_DOUBT] = {"Some senders are refused, and other mail is accepted",
                        "Some senders whose mail may be piling up are"}};

static const char *who_is_refused(const Snapshot *snapshot, const Outcome *outcome)
{
    return !heavy_only_sends_much(&snapshot->deferrals.heavy)
               ? refused_floods[outcome->refused_flood].who
           : outcome->refused_flood == FLOOD_OF_ONE ? "One login that is over LoginLimit is"
                                                    : "Several logins that are over LoginLimit are";
}

static const char *headline_of(const Report *report, const Outcome *outcome)
{
    const bool would_refuse = flow_level(outcome->wanted) != LEVEL_NORMAL;
    if (outcome->flow != FLOW_OPEN)
        return flow_words[outcome->flow];
    if (report->is_stuck)
        return "Mail is taken in, but is stuck in the queue";
    if (outcome->refuses_heavy)
        return refused_floods[outcome->refused_flood].headline;
    if (outcome->holds_in_doubt)
        return "Some busy senders are kept waiting, and other mail is accepted";
    if (outcome->guard == GUARD_MONITORING_OFF)
        return "Mail is not guarded: monitoring is off";
    if (outcome->guard == GUARD_OVERRIDE)
        return "Mail is flowing, under an override";
    if (guard_only_watches(outcome->guard))
        return would_refuse && !outcome->server_cannot_ask ? "Watching only: mail would be refused"
                                                           : "Watching only: no mail is refused";
    if (guard_is_missing(outcome->guard))
        return "Mail is not guarded: no server is connected";
    if (outcome->guard == GUARD_EXCHANGE)
        return report->has_exchange_level                      ? "Exchange reports no back pressure"
               : report->exchange_state == EXCHANGE_UNREADABLE ? "Exchange's state is unknown"
                                                               : "Exchange's level is unknown";
    return report->health == HEALTH_OK ? flow_words[FLOW_OPEN]
                                       : "Mail is flowing, but something needs attention";
}

/* hMailServer's script cannot send 452. Whoever asks by HTTP and cannot delay may be that script.
 */
static const char *refusal_code(const Snapshot *snapshot, const Outcome *outcome)
{
    const EnforcerOutcome *by = outcome->enforcers;
    const bool is_script = snapshot->plan->server->connector == CONNECTOR_SCRIPT;
    if (!by[FRONT_END_HTTP].applies ||
        !(is_script || snapshot->activity.contacts[FRONT_END_HTTP].is_limited))
        return "452";
    return is_script && !by[FRONT_END_GATE].applies && !by[FRONT_END_MILTER].applies ? "453"
                                                                                     : "452 or 453";
}

static void add_flow(const Snapshot *snapshot, const Outcome *outcome, Text *text)
{
    const uint64_t *number = snapshot->plan->config->number;
    switch (outcome->flow) {
    case FLOW_BLOCKED:
        text_format(text, "No mail can pass the gate. %s", snapshot->faults[outcome->blockage]);
        break;
    case FLOW_EXCHANGE_STOPPED:
        text_add(text, "Exchange is taking no mail, because its transport service is not running.");
        break;
    case FLOW_ALL_REFUSED:
        text_format(text,
                    "All mail is refused with %s 4.3.1 Insufficient system resources, and senders "
                    "will retry.",
                    refusal_code(snapshot, outcome));
        break;
    case FLOW_EXCHANGE_HIGH:
        text_add(text, "Exchange is delaying or refusing all mail, and senders will retry.");
        break;
    case FLOW_EXCHANGE_MEDIUM:
        text_add(
            text,
            "Exchange is delaying or refusing mail from the Internet, and senders will retry.");
        break;
    case FLOW_INTERNET_REFUSED:
        text_format(text,
                    "Mail from the Internet is refused with %s 4.3.1, and senders will retry. ",
                    refusal_code(snapshot, outcome));
        text_add(text,
                 outcome->meets[SENDER_TLS_LOGIN] == VERDICT_REJECT
                     ? "So are your own users who use STARTTLS, since the gate cannot see their "
                       "login. Trusted servers can still send."
                     : "Your own users and trusted servers can still send.");
        break;
    case FLOW_SOME_REFUSED:
        if (snapshot->activity.front_ends[FRONT_END_GATE].sessions >=
            number[KEY_SmtpGateMaxSessions])
            text_format(
                text,
                "Every new sender is turned away with 421, because the gate has its %" PRIu64
                " sessions (SmtpGateMaxSessions).",
                number[KEY_SmtpGateMaxSessions]);
        else
            text_format(
                text,
                "Further senders from the Internet, and users who use STARTTLS, are turned away, "
                "because the gate is delaying its %" PRIu64 " (SmtpGateMaxHeld).",
                number[KEY_SmtpGateMaxHeld]);
        break;
    default:
        text_add(text,
                 outcome->guard == GUARD_EXCHANGE && *snapshot->exchange.error
                     ? "Whether Exchange refuses mail is not known."
                 : outcome->guard == GUARD_EXCHANGE ? "Exchange has logged no refusal of mail."
                 : outcome->refuses_heavy || outcome->blocked > 0 ? "No other mail is refused."
                                                                  : "No mail is refused.");
    }
}

/* The drive comes first, if one is short. */
static void say_flow(Report *report, const Snapshot *snapshot, const Outcome *outcome)
{
    char buffer[SENTENCE_SIZE];
    Text text = TEXT_ON(buffer);
    const ResourceReport *disk = report_next_volume(report, NULL);
    if (disk && (disk->level != LEVEL_NORMAL || disk->medium_soon))
        text_format(&text, "%s has %s free. ", disk->volume,
                    size_phrase(disk->free, ROUND_DOWN).text);
    if (outcome->refuses_heavy)
        text_format(&text, "%s refused with %s 4.3.1. ", who_is_refused(snapshot, outcome),
                    refusal_code(snapshot, outcome));
    if (outcome->blocked > 0)
        text_format(&text, "%zu sender%s blocked by hand (bpctl block). ", outcome->blocked,
                    outcome->blocked == 1 ? " is" : "s are");
    add_flow(snapshot, outcome, &text);
    report_add_line(report, &report->mail, span_of(text.data));
}

static void add_cause_of_delay(const Snapshot *snapshot, Text *why)
{
    const Plan *plan = snapshot->plan;
    const Config *config = plan->config;
    const State *state = &snapshot->state;
    const uint64_t base = config->number[KEY_SMTPBaseThrottlingDelayInterval];
    const uint64_t step = config->number[KEY_SMTPStepThrottlingDelayInterval];
    bool pressed = false;
    for (size_t i = 0; i < plan->count; i++)
        pressed |= plan->resources[i].effect == EFFECT_TARPITS &&
                   state->resources[i].level != LEVEL_NORMAL;
    if (state->delay_ms == base) {
        text_add(why, ", as it always is (");
        explain_key(config, KEY_SMTPBaseThrottlingDelayInterval, why);
        text_add(why, ")");
    } else if (state->suspects_memory && !pressed) {
        text_add(why, ", until the next interval shows whether a rise in the memory load lasts");
    } else if (!pressed) {
        const uint64_t intervals = (state->delay_ms - base + step - 1) / step;
        text_format(
            why, "; its cause has passed, and the tarpit winds down by itself in %s",
            duration_phrase(intervals * config->number[KEY_ResourceMonitoringInterval]).text);
    }
}

static void say_delay(Report *report, const Snapshot *snapshot, const Outcome *outcome)
{
    char buffer[SENTENCE_SIZE];
    Text why = TEXT_ON(buffer);
    if (outcome->delay_ms > 0) {
        add_cause_of_delay(snapshot, &why);
        report_say(report, &report->mail, "MAIL FROM is held for %s%s.",
                   duration_phrase(outcome->delay_ms).text, why.data);
    }
    if (outcome->holds_in_doubt)
        report_say(
            report, &report->mail,
            "Some senders whose mail may be piling up wait up to %s at MAIL FROM.",
            duration_phrase(snapshot->plan->config->number[KEY_SMTPMaxThrottlingDelayInterval])
                .text);
    if (outcome->skips_delay)
        report_say(report, &report->mail,
                   "A delay of %s is called for, but this server cannot delay, so its mail passes "
                   "at once.",
                   duration_phrase(snapshot->state.delay_ms).text);
}

/* Why the decisions are not applied, and what they would do. */
static void say_guard(Report *report, const Snapshot *snapshot, const Outcome *outcome)
{
    static const char *const would[FLOW_COUNT] = {[FLOW_DELAYED] = "mail would be delayed",
                                                  [FLOW_INTERNET_REFUSED] =
                                                      "Internet mail would be refused",
                                                  [FLOW_ALL_REFUSED] = "all mail would be refused"};
    const char *unapplied = outcome->wanted > outcome->flow ? would[outcome->wanted] : NULL;
    char buffer[SENTENCE_SIZE];
    Text text = TEXT_ON(buffer);
    if (!report->monitoring) {
        text_add(&text, "BackPressure refuses nothing: EnableResourceMonitoring is false.");
    } else if (outcome->guard == GUARD_OVERRIDE) {
        text_format(&text, "%s for %s more, under an override by %s.",
                    report->has_exchange ? "BackPressure, but not Exchange, accepts all mail"
                                         : "All mail is accepted",
                    duration_phrase(report->override_remaining_ms).text, report->override_by);
        explain_override_terms(&snapshot->override, &text);
    } else if (guard_only_watches(outcome->guard) && outcome->server_cannot_ask) {
        text_format(&text,
                    "Watching only: %s has no way to ask BackPressure, which therefore delays and "
                    "refuses no mail.",
                    snapshot->plan->server->name);
    } else if (guard_only_watches(outcome->guard)) {
        text_format(&text, "Watching only%s%s.", unapplied ? ": " : "", unapplied ? unapplied : "");
    } else if (unapplied && outcome->guard == GUARD_EXCHANGE) {
        text_format(&text, "By our level, %s.", unapplied);
    } else if (unapplied && guard_is_missing(outcome->guard)) {
        text_format(&text, "With a mail server connected, %s.", unapplied);
    }
    if (text.size > 0)
        report_add_line(report, &report->mail, span_of(text.data));
}

static void say_connections(Report *report, const Snapshot *snapshot, const Outcome *outcome)
{
    static const char *const askers[ENFORCER_COUNT] = {
        [FRONT_END_MILTER] = "a mail server last asked the milter",
        [FRONT_END_GATE] = "a sender last came through the gate",
        [FRONT_END_HTTP] = "a mail server last asked by HTTP",
        [ENFORCER_PIPE] = "a program last asked on the pipe",
        [ENFORCER_BALANCER] = "a load balancer last asked"};
    for (Enforcer enforcer = 0; enforcer < ENFORCER_COUNT; enforcer++) {
        const EnforcerOutcome *it = &outcome->enforcers[enforcer];
        /* A crash loses the last minute of what an earlier run saw. */
        const bool is_recalled =
            it->connection == CONNECTION_LIVE &&
            it->asked_at + (snapshot->now - snapshot->started) < snapshot->time;
        if (it->connection == CONNECTION_LIVE ||
            (it->connection == CONNECTION_SILENT && outcome->guard == GUARD_SILENT))
            report_say(
                report, &report->connections, "%s: %s %s%s ago.",
                it->connection == CONNECTION_LIVE ? "Connected" : "Not connected", askers[enforcer],
                is_recalled ? "at most " : "",
                duration_phrase(excess_u64(snapshot->time, it->asked_at) / SECOND * SECOND).text);
    }
    if (outcome->guard == GUARD_NOT_CONNECTED)
        report_say(report, &report->connections, "Not connected: no mail server has asked yet.");
    char buffer[SENTENCE_SIZE];
    Text cure = TEXT_ON(buffer);
    guard_add_cure(snapshot, outcome, &cure);
    if (cure.size > 0)
        report_add_line(report, &report->connections, span_of(cure.data));
}

void outcome_words_add(Report *report, const Snapshot *snapshot, const Outcome *outcome)
{
    report->flow = outcome->flow;
    report->guard = outcome->guard;
    report->internet_meets = outcome->meets[SENDER_INTERNET];
    report->trusted_meets = outcome->meets[SENDER_TRUSTED];
    report->tls_login_meets = outcome->meets[SENDER_TLS_LOGIN];
    report->delay_ms = outcome->delay_ms;
    report->refuses_heavy = outcome->refuses_heavy;
    report->holds_in_doubt = outcome->holds_in_doubt;
    report->blocked = outcome->blocked;
    report->headline = headline_of(report, outcome);
    say_flow(report, snapshot, outcome);
    say_delay(report, snapshot, outcome);
    say_guard(report, snapshot, outcome);
    say_connections(report, snapshot, outcome);
}
