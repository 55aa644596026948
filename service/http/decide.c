#include "service/http/decide.h"

#include "service/link/drill.h"
#include "service/link/envelope.h"

#include <assert.h>
#include <inttypes.h>

static const Decision acceptance = {VERDICT_ACCEPT, 0, NO_RESOURCE};

static bool is_enforcing(const Snapshot *snapshot)
{
    return snapshot->plan->config->number[KEY_EnforceDecisions];
}

static Envelope envelope_of(const MailLink *link, const HttpQuery *query)
{
    Envelope envelope =
        envelope_make(link->plan->config, query->has_address ? &query->address : NULL,
                      query->authenticated, span_of(query->login), span_of(query->from));
    envelope.size = query->size;
    return envelope;
}

HttpRuling http_decide(const CoreLink *core, const HttpQuery *query, uint64_t now)
{
    const bool can_delay = query->hold || query->waits;
    if (drill_claims(&core->activity->drill, span_of(query->from), now)) {
        drill_meet(core->activity, FRONT_END_HTTP, !can_delay);
        return (HttpRuling){.decision = {VERDICT_REJECT, 0, NO_RESOURCE}};
    }
    FrontEndStatus *status = &core->activity->front_ends[FRONT_END_HTTP];
    const MailLink link = mail_link_of(core);
    const Envelope envelope = envelope_of(&link, query);
    const Decision decision = envelope_decide(&link, &envelope);
    const bool enforcing = is_enforcing(core->snapshot);
    contact_note(&core->activity->contacts[FRONT_END_HTTP], !can_delay);
    if (enforcing && decision.verdict == VERDICT_DELAY && query->hold &&
        status->held < HTTP_HELD_MOST) {
        status->sessions = ++status->held;
        return (HttpRuling){decision, true};
    }
    const bool waits = query->waits || (query->hold && !enforcing);
    status->messages[decision.verdict == VERDICT_DELAY && !waits ? VERDICT_ACCEPT
                                                                 : decision.verdict]++;
    envelope_count(&link, &envelope, enforcing && decision.verdict == VERDICT_REJECT, now);
    return (HttpRuling){.decision = enforcing ? decision : acceptance};
}

Decision http_decide_again(const CoreLink *core, const HttpQuery *query)
{
    FrontEndStatus *status = &core->activity->front_ends[FRONT_END_HTTP];
    const MailLink link = mail_link_of(core);
    const Envelope envelope = envelope_of(&link, query);
    const Decision decision = envelope_decide(&link, &envelope);
    const bool refused = decision.verdict == VERDICT_REJECT;
    assert(status->held > 0);
    status->sessions = --status->held;
    status->messages[refused ? VERDICT_REJECT : VERDICT_DELAY]++;
    envelope_count(&link, &envelope, refused && is_enforcing(core->snapshot), core->snapshot->now);
    return refused && is_enforcing(core->snapshot) ? decision : acceptance;
}

bool http_holds_are_void(const Snapshot *snapshot)
{
    return snapshot->state.override || !is_enforcing(snapshot);
}

void http_write_decision(Decision decision, Text *body)
{
    text_add(body, verdict_names[decision.verdict]);
    if (decision.verdict == VERDICT_DELAY)
        text_format(body, " %" PRIu32, decision.delay_ms);
    text_add(body, decision.verdict == VERDICT_REJECT ? " " REFUSAL_REPLY "\n" : "\n");
}
