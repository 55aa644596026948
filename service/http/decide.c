#include "service/http/decide.h"

#include <inttypes.h>

static Envelope envelope_of(const MailLink *link, const HttpQuery *query)
{
    Envelope envelope =
        envelope_make(link->plan->config, query->has_address ? &query->address : NULL,
                      query->authenticated, span_of(query->login), span_of(query->from));
    envelope.size = query->size;
    envelope.is_hearsay = query->is_hearsay;
    envelope.reports_acceptance = query->reports || query->is_hearsay;
    envelope.identity.login_is_unverified = query->authenticated && !query->verified;
    return envelope;
}

static Decision ask(Admission *admission, const CoreLink *core, const HttpQuery *query,
                    uint64_t now)
{
    const MailLink link = mail_link_of(core);
    Envelope envelope = envelope_of(&link, query);
    /* So asks hMailServer's script of 1.2.0, which gives a login that nobody has checked. */
    if (!envelope.reports_acceptance && !query->hold && !query->waits)
        envelope.identity.login_is_unverified = query->authenticated;
    const Ruling ruling = admission_ask(admission, &link, envelope, now);
    /* A request is open only while it is held. */
    FrontEndStatus *status = &core->activity->front_ends[FRONT_END_HTTP];
    status->sessions = status->held;
    return ruling.verdict == VERDICT_ACCEPT ? (Decision){VERDICT_ACCEPT, 0, NO_RESOURCE}
                                            : ruling.decision;
}

HttpRuling http_decide(const CoreLink *core, const HttpQuery *query, uint64_t now)
{
    Admission admission = admission_by_http(query->hold, query->waits);
    const Decision decision = ask(&admission, core, query, now);
    return (HttpRuling){decision, admission.held, admission.is_in_doubt};
}

bool http_is_in_doubt(const CoreLink *core, const HttpQuery *query)
{
    const MailLink link = mail_link_of(core);
    const Envelope envelope = envelope_of(&link, query);
    return envelope_judge(&link, &envelope).is_in_doubt;
}

Decision http_decide_again(const CoreLink *core, const HttpQuery *query)
{
    /* The request's own timer keeps the time, so this hold is due. */
    Admission admission = admission_by_http(query->hold, query->waits);
    admission.held = true;
    return ask(&admission, core, query, core->snapshot->now);
}

void http_accept(const CoreLink *core, const HttpQuery *query, Span files, uint64_t now)
{
    const MailLink link = mail_link_of(core);
    const Envelope envelope = envelope_of(&link, query);
    envelope_accept(&link, &envelope, (AcceptedMail){query->recipients, query->size, files}, now);
}

void http_write_decision(Decision decision, Text *body)
{
    text_add(body, verdict_names[decision.verdict]);
    if (decision.verdict == VERDICT_DELAY)
        text_format(body, " %" PRIu32, decision.delay_ms);
    text_add(body, decision.verdict == VERDICT_REJECT ? " " REFUSAL_REPLY "\n" : "\n");
}
