#include "service/pipe/verbs.h"

#include "config/base/fields.h"
#include "monitor/wording/report_formats.h"
#include "monitor/wording/warnings.h"
#include "service/link/admission.h"
#include "service/link/drill.h"
#include "service/pipe/call.h"

#include <inttypes.h>

enum { REASON_MOST = 200 };

void reply_with_report(const Snapshot *snapshot, uint64_t now, ReportPart part, Text *reply)
{
    static Report made;
    report_make(&made, snapshot, now, part);
    report_write_pipe(&made, part & REPORT_WHOLE, reply);
}

static After status(const Call *call)
{
    reply_with_report(call->core->snapshot, call->now, REPORT_STATUS, call->reply);
    return AFTER_NOTHING;
}

static After explain(const Call *call)
{
    const bool has_names = span_is(request_value(call->request, "names"), "true") &&
                           call->caller->is_writer(call->caller);
    reply_with_report(call->core->snapshot, call->now,
                      REPORT_EXPLANATION | (has_names ? REPORT_NAMES : 0), call->reply);
    return AFTER_NOTHING;
}

/* "" if the word is left out. */
static Span text_word(const Call *call, const char *name)
{
    const Span value = request_value(call->request, name);
    return value.data ? span_trim(value) : span_of("");
}

/* False once the reply has the error. */
static bool read_envelope(const Call *call, Envelope *envelope)
{
    *envelope = (Envelope){.source = source_find(request_value(call->request, "source")),
                           .domain = request_value(call->request, "domain"),
                           .identity = {.login = text_word(call, "login"),
                                        .mailbox = envelope_mailbox(text_word(call, "from"))}};
    Identity *sender = &envelope->identity;
    sender->has_address = address_parse(text_word(call, "ip"), &sender->address);
    if (envelope->source == NO_SOURCE)
        call_fail(call, "syntax", "source must be internet, exchange, pickup, replay or store");
    else if (!call_number(call, "size", 0, UINT64_MAX, &envelope->size))
        call_fail(call, "syntax", "size must be a whole number of bytes");
    else
        return true;
    return false;
}

static After accepted_verb(const Call *call)
{
    Envelope envelope;
    uint64_t recipients = 1;
    if (!read_envelope(call, &envelope))
        return AFTER_NOTHING;
    if (!call_number(call, "recipients", 1, UINT32_MAX, &recipients))
        return call_fail(call, "syntax", "recipients must be a whole number from 1 to 4294967295");
    const MailLink link = mail_link_of(call->core);
    envelope_accept(&link, &envelope,
                    (AcceptedMail){recipients, envelope.size, text_word(call, "files")}, call->now);
    return call_succeed(call);
}

static After decide_verb(const Call *call)
{
    const Snapshot *snapshot = call->core->snapshot;
    const MailLink link = mail_link_of(call->core);
    Envelope envelope;
    if (!read_envelope(call, &envelope))
        return AFTER_NOTHING;
    /* Only a writer's question may stand for a message, since a count can get its sender refused.
     */
    const Identity *sender = &envelope.identity;
    const bool is_named = sender->login.size + sender->mailbox.size > 0 || sender->has_address;
    envelope.is_hearsay = is_named && !call->caller->is_writer(call->caller);
    envelope.reports_acceptance = !is_named || envelope.is_hearsay ||
                                  span_is(request_value(call->request, "reports"), "true");
    Admission admission = admission_by_pipe();
    const Ruling ruling = admission_ask(&admission, &link, envelope, call->now);
    const Decision decision = ruling.decision;
    fields_add(call->reply, NULL, "action", verdict_names[decision.verdict]);
    fields_add_number(call->reply, NULL, "delay_ms", decision.delay_ms);
    if (decision.verdict == VERDICT_REJECT) {
        fields_add(call->reply, NULL, "reply", REFUSAL_REPLY);
        if (decision.cause != NO_RESOURCE)
            fields_add(call->reply, NULL, "resource",
                       snapshot->plan->resources[decision.cause].name);
    }
    if (!ruling.is_drill && !mail_link_enforces(&link))
        fields_add_bool(call->reply, NULL, "enforce", false);
    return AFTER_NOTHING;
}

static After watch(const Call *call)
{
    (void)call;
    return AFTER_WATCH;
}

static After report(const Call *call)
{
    /* Any rule set's count is taken, so that a reporter outlives a change of Rules. */
    const Rule *rule = rule_find(request_value(call->request, "resource"));
    const Span name = request_value(call->request, "name");
    uint64_t value = UINT64_MAX;
    uint64_t seconds = 60;
    if (!rule || rule->measure != MEASURE_COUNT) {
        char buffer[512];
        Text expected = TEXT_ON(buffer);
        text_add(&expected, "resource must be ");
        rule_list_counts(&expected);
        return call_fail(call, "syntax", expected.data);
    }
    if (!call_number(call, "value", 0, NO_LIMIT, &value))
        return call_fail(call, "syntax", "value must be a whole number, 0 or more");
    if (!call_number(call, "ttl", 1, DAY / SECOND, &seconds))
        return call_fail(call, "syntax", "ttl must be a whole number of seconds from 1 to 86400");
    if (name.size > REPORT_NAME_MOST)
        return call_fail(call, "syntax", "name must be at most 64 bytes");
    CountReport *made = count_reports_put(call->core->reports, rule->name, name, value, call->now,
                                          seconds * SECOND);
    if (!made)
        return call_fail(call, "busy",
                         "256 other reports are live; use fewer names or a shorter ttl");
    Text sender = TEXT_ON(made->sender);
    call->caller->identify(call->caller, &sender);
    text_format(&sender, ", process %" PRIu32, call->caller->process_id);
    return call_succeed(call);
}

static After begin(const Call *call)
{
    uint64_t cost = 1;
    if (!call_number(call, "cost", 1, UINT32_MAX, &cost))
        return call_fail(call, "syntax", "cost must be a whole number from 1 to 4294967295");
    const uint64_t item = ledger_begin(call->core->ledger, link_config(call->core), call->caller,
                                       (uint32_t)cost, call->now);
    if (item == 0)
        return call_fail(call, "busy", "the ledger has no room for another item");
    call->caller->has_items = true;
    fields_add_number(call->reply, NULL, "item", item);
    return AFTER_NOTHING;
}

static After end(const Call *call)
{
    uint64_t item = 0;
    if (!call_number(call, "item", call->core->ledger->base_id + 1, call->core->ledger->last_id,
                     &item))
        return call_fail(call, "syntax", "item must be a number that begin gave");
    ledger_end(call->core->ledger, item);
    return call_succeed(call);
}

static After reload(const Call *call)
{
    const Span accept = request_value(call->request, "accept_volumes");
    if (accept.data && !span_is(accept, "true"))
        return call_fail(call, "syntax", "accept_volumes must be true, or left out");
    if (accept.data) {
        known_volumes_keep(call->core->volumes, NULL);
        call->core->volumes->is_accepted = true;
    }
    call->core->reload(call->core);
    return AFTER_RELOAD;
}

/* The free space of the fullest refusing disk, whose name it adds; UINT64_MAX if none has a value.
 */
static uint64_t least_free(const Snapshot *snapshot, Text *name)
{
    Reading readings[RESOURCES_MOST] = {0};
    for (size_t i = 0; i < snapshot->plan->count; i++)
        if (snapshot->state.resources[i].has_value)
            readings[i] = snapshot->state.resources[i].reading;
    const size_t disk = snapshot_tightest_disk(snapshot, readings);
    if (disk == NO_RESOURCE)
        return UINT64_MAX;
    text_add(name, snapshot->plan->resources[disk].name);
    return reading_free(readings[disk]);
}

/* Half of what is left, and at most 1 GB, leaves room to act when an override ends. */
static uint64_t suggested_floor(uint64_t room)
{
    return room >= 2 * MB ? min_u64(room / 2 / MB * MB, GB) : max_u64(room / 2, 1);
}

static After override_verb(const Call *call)
{
    uint64_t seconds = UINT64_MAX;
    if (!call_number(call, "seconds", 0, DAY / SECOND, &seconds))
        return call_fail(call, "syntax",
                         "seconds must be a whole number from 0, which cancels, to 86400");
    if (seconds > 0 && outcome_of(call->core->snapshot, call->now).guard == GUARD_EXCHANGE)
        return call_fail(call, "exchange",
                         "Exchange enforces its own back pressure here, and BackPressure cannot "
                         "override Exchange. To see what ends the pressure, run: bpctl explain");
    const bool ended = seconds == 0 && call->core->snapshot->override.until > 0;
    char buffer[256];
    Text disk = TEXT_ON(buffer);
    const uint64_t room = least_free(call->core->snapshot, &disk);
    Override override = {.until = seconds > 0 ? call->now + seconds * SECOND : 0,
                         .floor = suggested_floor(room)};
    if (!call_number(call, "until_free", 0, NO_LIMIT, &override.floor))
        return call_fail(call, "syntax", "until_free must be a whole number of bytes");
    if (seconds > 0 && override.floor > 0 && room <= override.floor) {
        text_format(&disk, " has only %s free, so the override would end at once; %s",
                    size_phrase(room, ROUND_DOWN).text,
                    room > 1 ? "give a lower floor" : "free some space first");
        return call_fail(call, "floor", disk.data);
    }
    Text reason = TEXT_ON(override.reason);
    text_add_line(&reason, request_value(call->request, "reason"), REASON_MOST);
    Text by = TEXT_ON(override.by);
    call_add_caller(call, &by);
    call->core->set_override(call->core, &override);
    call_succeed(call);
    if (ended)
        fields_add_bool(call->reply, NULL, "ended", true);
    if (seconds > 0 && override.floor > 0)
        fields_add_number(call->reply, NULL, "until_free", override.floor);
    else if (seconds > 0)
        fields_add_number(call->reply, NULL, "suggested_free", suggested_floor(room));
    return AFTER_NOTHING;
}

static After drill_verb(const Call *call)
{
    Drill *drill = &call->core->activity->drill;
    DrillMeeting *meeting = &call->core->activity->drill_meeting;
    Drill named = {0};
    Text sender = TEXT_ON(named.sender);
    uint64_t seconds = 0;
    if (!drill_make_sender(&sender, request_value(call->request, "token"),
                           request_value(call->request, "domain")))
        return call_fail(call, "syntax",
                         "token must be 16 to 32 hexadecimal digits, and domain a name such as "
                         "example.com, of at most 88 bytes");
    if (!call_number(call, "seconds", 0, MINUTE / SECOND, &seconds))
        return call_fail(call, "syntax",
                         "seconds must be a whole number from 0, which ends it, to 60");
    if (!span_is(span_of(drill->sender), named.sender)) {
        if (seconds == 0)
            return call_fail(call, "no_drill",
                             "the service has restarted, or begun another drill; try again");
        if (call->now < drill->until)
            return call_fail(call, "busy", "another drill is under way; try again in a minute");
        *drill = named;
        meeting->has_met = false;
    }
    if (request_value(call->request, "seconds").data)
        drill->until = call->now + seconds * SECOND;
    call->core->announce_drill(call->core);
    /* A server that asks and then ignores the answer is not connected, so the drill has to say. */
    if (meeting->has_met && span_is(request_value(call->request, "passed"), "true")) {
        contact_note(&call->core->activity->contacts[meeting->by], meeting->is_limited);
        call->core->activity->proven_at[PROOF_DRILL] = call->core->snapshot->time;
    }
    fields_add(call->reply, NULL, "sender", drill->sender);
    if (meeting->has_met)
        fields_add(call->reply, NULL, "met_by", enforcer_names[meeting->by]);
    return AFTER_NOTHING;
}

static After alert_verb(const Call *call)
{
    static const char *const states[] = {[ALERT_TEST_PENDING] = "pending",
                                         [ALERT_TEST_SENT] = "sent",
                                         [ALERT_TEST_FAILED] = "failed"};
    const Span test = request_value(call->request, "test");
    if (test.data && !span_is(test, "true"))
        return call_fail(call, "syntax", "test must be true, or left out to read the answers");
    uint64_t seconds = 0;
    if (request_value(call->request, "mute_seconds").data) {
        if (!call_number(call, "mute_seconds", 0, MUTE_MOST_MS / SECOND, &seconds))
            return call_fail(
                call, "syntax",
                "mute_seconds must be a whole number from 0, which ends a mute, to 86400");
        Mute *mute = &call->core->activity->alerts.mute;
        const uint64_t time = call->core->snapshot->time;
        *mute = (Mute){.from = time, .until = seconds > 0 ? time + seconds * SECOND : 0};
        Text reason = TEXT_ON(mute->reason);
        text_add_line(&reason, request_value(call->request, "reason"), REASON_MOST);
        call_succeed(call);
        fields_add_bool(call->reply, NULL, "muted", seconds > 0);
        return AFTER_NOTHING;
    }
    if (test.data)
        call->core->test_alerts(call->core);
    for (size_t i = 0; i < ALERT_TESTS_MOST; i++) {
        const AlertTest *it = &call->core->activity->alerts.tests[i];
        if (it->state == ALERT_TEST_NONE)
            continue;
        fields_add(call->reply, NULL, "receiver", it->name);
        fields_add(call->reply, it->name, "state", states[it->state]);
        fields_add(call->reply, it->name, "answer", it->answer);
    }
    return call_succeed(call);
}

void reply_to_reload(const Snapshot *snapshot, bool was_read, Text *reply)
{
    static char buffer[WARNINGS_SIZE];
    Text lines = TEXT_ON(buffer);
    if (!was_read) {
        reply_error(reply, "busy", "there is not enough memory to read the config");
    } else if (snapshot->config_errors) {
        config_list_messages(snapshot->config_errors, &lines);
        fields_add(reply, NULL, "error", "config");
        fields_add_lines(reply, "message", lines.data);
    } else {
        warnings_foresee(snapshot->plan, &lines);
        fields_add_bool(reply, NULL, "ok", true);
        fields_add_lines(reply, "warning", lines.data);
    }
}

typedef enum { ANYONE, WRITERS } Who;

/* The comment above a row is its row in the manual: the request's words, an arrow, the reply. */
static const struct {
    const char *name;
    Who who;
    After (*run)(const Call *call);
} verbs[] = {
    /* source=SOURCE [domain=DOMAIN] [size=BYTES] [from=ADDRESS] [login=NAME] [ip=ADDRESS]
       [reports=true] -> `action` (`accept`, `delay` or `reject`) and `delay_ms`. A refusal adds the
       SMTP `reply` and the `resource` to blame. With `enforce=false`, accept the mail at once */
    {"decide", ANYONE, decide_verb},
    /* -> The status fields */
    {"status", ANYONE, status},
    /* -> A status now, and at each change of a level, decision or action. It is its connection's
       last request. A slow reader skips to the newest state */
    {"watch", ANYONE, watch},
    /* resource=RESOURCE value=N [ttl=SECONDS] [name=NAME] -> `ok=true` */
    {"report", WRITERS, report},
    /* [cost=N] -> `item=ID`, an open item in the batch point ledger. The cost is 1 by default */
    {"begin", WRITERS, begin},
    /* item=ID -> `ok=true`. An ID from before a restart closes nothing */
    {"end", WRITERS, end},
    /* [accept_volumes=true] -> `ok=true`, and a `warning` for each of the config's */
    {"reload", WRITERS, reload},
    /* [names=true] -> The explanation fields. With `names`, a writer is told whose mail piles up
     */
    {"explain", ANYONE, explain},
    /* seconds=N [by=NAME] [reason=TEXT] [until_free=BYTES] -> `ok=true`, and the floor as
       `until_free`; with `until_free=0`, a `suggested_free`. 0 seconds cancels, and adds
       `ended=true` if one was in force */
    {"override", WRITERS, override_verb},
    /* token=HEX [domain=DOMAIN] [seconds=N] [passed=true] -> `sender`, and `met_by` once a front
       end has refused it. `passed` counts that one as connected */
    {"drill", WRITERS, drill_verb},
    /* [test=true | mute_seconds=N [reason=TEXT]] -> A `receiver` (`webhook`, `webhook2` to
       `webhook4`, `webhook_file`, `mail` or `heartbeat`) for each of the latest test, with
       `NAME.state` (`pending`, `sent` or `failed`) and `NAME.answer`. `test=true` sends one first.
       A mute gives `muted`; 0 ends it */
    {"alert", WRITERS, alert_verb},
    /* [seconds=N] -> `covered_ms`, `messages`, `bytes`, `refused`, and the lists `login`, `from`
       and `address`. An item has the messages, bytes, refusals and name, parted by spaces */
    {"senders", WRITERS, verb_senders},
    /* [who=WHO seconds=N] [by=NAME] [reason=TEXT] -> A `block` for each: the milliseconds left,
       who, by whom and why, parted by tabs. 0 seconds cancels, and adds `ended` */
    {"block", WRITERS, verb_block},
    /* source=SOURCE [recipients=N] [size=BYTES] [from=ADDRESS] [login=NAME] [ip=ADDRESS]
       [files=WORDS] -> `ok=true`. It counts a message that the server has taken, with 1 recipient
       by default. `files` is [as in HTTP](http.md#reporting-a-message) */
    {"accepted", WRITERS, accepted_verb},
};

After verb_run(const CoreLink *core, Caller *caller, const Request *request, uint64_t now,
               Text *reply)
{
    const Call call = {core, caller, request, now, reply};
    char buffer[256];
    Text known = TEXT_ON(buffer);
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        if (!span_is(request->verb, verbs[i].name)) {
            text_add(&known, i == 0 ? "the verbs are " : ", ");
            text_add(&known, verbs[i].name);
        } else if (verbs[i].who == WRITERS && !caller->is_writer(caller)) {
            return call_fail(&call, "denied",
                             "this needs an elevated administrator, or an account in PipeWriters");
        } else {
            return verbs[i].run(&call);
        }
    }
    return call_fail(&call, "unknown_verb", known.data);
}
