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

static Decision decision_for(const Snapshot *snapshot, const HttpQuery *query)
{
    const Source source = envelope_source(
        snapshot->plan->config, query->has_address ? &query->address : NULL, query->authenticated);
    const Envelope envelope = {source, envelope_domain(span_of(query->from)), query->size};
    return policy_decide(&snapshot->state, snapshot->plan, envelope);
}

HttpRuling http_decide(const CoreLink *core, const HttpQuery *query, uint64_t now)
{
    const bool can_delay = query->hold || query->waits;
    if (drill_claims(&core->activity->drill, span_of(query->from), now)) {
        drill_meet(core->activity, FRONT_END_HTTP, !can_delay);
        return (HttpRuling){.decision = {VERDICT_REJECT, 0, NO_RESOURCE}};
    }
    FrontEndStatus *status = &core->activity->front_ends[FRONT_END_HTTP];
    const Decision decision = decision_for(core->snapshot, query);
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
    return (HttpRuling){.decision = enforcing ? decision : acceptance};
}

Decision http_decide_again(const CoreLink *core, const HttpQuery *query)
{
    FrontEndStatus *status = &core->activity->front_ends[FRONT_END_HTTP];
    const Decision decision = decision_for(core->snapshot, query);
    const bool refused = decision.verdict == VERDICT_REJECT;
    assert(status->held > 0);
    status->sessions = --status->held;
    status->messages[refused ? VERDICT_REJECT : VERDICT_DELAY]++;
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
