#include "service/link/envelope.h"

MailLink mail_link_of(const CoreLink *core)
{
    return (MailLink){.plan = core->snapshot->plan,
                      .state = &core->snapshot->state,
                      .drill = &core->activity->drill,
                      .deferrals = &core->snapshot->deferrals,
                      .activity = core->activity,
                      .ledger = core->ledger,
                      .tally = core->tally};
}

/* `domain_at` receives where the domain starts in the mailbox, or 0. */
static Span read_path(Span path, size_t *domain_at)
{
    path = span_trim(path);
    span_take(&path, "<");
    path = span_trim(path);
    if (span_starts(path, "@"))
        span_cut(&path, ":");
    bool quoted = false;
    size_t end = 0;
    *domain_at = 0;
    for (; end < path.size && (quoted || !span_has(span_of("> \t"), path.data[end])); end++) {
        if (path.data[end] == '\\' && end + 1 < path.size)
            end++;
        else if (path.data[end] == '"')
            quoted = !quoted;
        else if (path.data[end] == '@' && !quoted)
            *domain_at = end + 1;
    }
    return (Span){path.data, end};
}

Span envelope_mailbox(Span path)
{
    size_t domain_at;
    const Span mailbox = read_path(path, &domain_at);
    return mailbox.size == 0 && span_starts(span_trim(path), "<") ? span_of(NULL_SENDER) : mailbox;
}

Span envelope_domain(Span path)
{
    size_t domain_at;
    const Span mailbox = read_path(path, &domain_at);
    return span_skip(mailbox, domain_at > 0 ? domain_at : mailbox.size);
}

Envelope envelope_make(const Config *config, const Address *address, bool authenticated, Span login,
                       Span path)
{
    const bool is_trusted =
        authenticated || (address && networks_contain(config->text[KEY_TrustedServers], address));
    return (Envelope){.source = is_trusted ? SOURCE_EXCHANGE : SOURCE_INTERNET,
                      .domain = envelope_domain(path),
                      .identity = {.login = authenticated ? span_trim(login) : span_of(""),
                                   .mailbox = envelope_mailbox(path),
                                   .has_address = address != NULL,
                                   .address = address ? *address : (Address){{0}}}};
}

static Deferral deferral_of(const MailLink *link, const Envelope *envelope)
{
    return link->deferrals->heavy.may_refuse
               ? charge_deferral(link->tally, link->plan->config, &envelope->identity)
               : DEFERRAL_NONE;
}

Judgement envelope_judge(const MailLink *link, const Envelope *envelope)
{
    const Deferral deferral = deferral_of(link, envelope);
    if (deferral == DEFERRAL_PROVEN ||
        charge_is_blocked(link->tally, &link->deferrals->blocks, &envelope->identity))
        return (Judgement){.decision = {VERDICT_REJECT, 0, NO_RESOURCE}};
    const Decision decision = policy_decide(link->state, link->plan, *envelope);
    return (Judgement){decision, deferral != DEFERRAL_NONE && decision.verdict != VERDICT_REJECT};
}

Decision envelope_defer(const MailLink *link, const Envelope *envelope, bool can_delay,
                        uint64_t now)
{
    const Config *config = link->plan->config;
    const uint64_t wait_ms = config->number[KEY_SMTPMaxThrottlingDelayInterval];
    return envelope->is_hearsay || !can_delay || wait_ms == 0 ||
                   charge_wait(link->tally, config, &envelope->identity, wait_ms, now)
               ? (Decision){VERDICT_DELAY, (uint32_t)wait_ms, NO_RESOURCE}
               : (Decision){VERDICT_REJECT, 0, NO_RESOURCE};
}

void envelope_count(const MailLink *link, const Envelope *envelope, bool was_refused, uint64_t now)
{
    if (was_refused && deferral_of(link, envelope) != DEFERRAL_NONE)
        charge_refusal(link->tally, &envelope->identity, now);
    else if (!was_refused && !envelope->reports_acceptance)
        charge_message(link->tally, link->plan->config, &envelope->identity, (AcceptedMail){0},
                       now);
}

void envelope_accept(const MailLink *link, const Envelope *envelope, AcceptedMail mail,
                     uint64_t now)
{
    /* No server takes more. */
    mail.recipients = min_u64(max_u64(mail.recipients, 1), 1000000);
    mail.bytes = min_u64(mail.bytes, 2 * GB);
    charge_message(link->tally, link->plan->config, &envelope->identity, mail, now);
}
