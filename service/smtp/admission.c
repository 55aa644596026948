#include "service/smtp/admission.h"

Source source_of(const Config *config, const Address *address, bool authenticated)
{
    return authenticated || (address && networks_contain(config->text[KEY_TrustedServers], address))
               ? SOURCE_EXCHANGE
               : SOURCE_INTERNET;
}

Span sender_domain(Span path)
{
    path = span_trim(path);
    span_take(&path, "<");
    path = span_trim(path);
    if (span_starts(path, "@"))
        span_cut(&path, ":");
    bool quoted = false;
    size_t start = 0;
    size_t end = 0;
    for (; end < path.size && (quoted || !span_has(span_of("> \t"), path.data[end])); end++) {
        if (path.data[end] == '\\' && end + 1 < path.size)
            end++;
        else if (path.data[end] == '"')
            quoted = !quoted;
        else if (path.data[end] == '@' && !quoted)
            start = end + 1;
    }
    return (Span){path.data + start, start > 0 ? end - start : 0};
}

static void end_hold(Admission *admission, FrontEndStatus *status, Verdict outcome)
{
    admission->held = false;
    status->held--;
    status->messages[outcome]++;
}

Verdict admission_ask(Admission *admission, Snapshot *snapshot, Source source, Span domain,
                      uint64_t now)
{
    const Config *config = snapshot->config;
    FrontEndStatus *status = &snapshot->front_ends[admission->front_end];
    const bool enforcing = config->number[KEY_EnforceDecisions];
    if (admission->held && now < admission->held_until)
        return VERDICT_DELAY;

    Decision decision = decide(&snapshot->state, config, source, domain);
    if (admission->held) {
        end_hold(admission, status,
                 decision.verdict == VERDICT_REJECT ? VERDICT_REJECT : VERDICT_DELAY);
    } else if (decision.verdict != VERDICT_DELAY || !enforcing) {
        status->messages[decision.verdict]++;
    } else if (admission->front_end == FRONT_END_GATE &&
               status->held >= config->number[KEY_SmtpGateMaxHeld]) {
        decision.verdict = VERDICT_REJECT;
        status->messages[VERDICT_REJECT]++;
    } else {
        admission->held = true;
        admission->held_until = now + decision.delay_ms;
        status->held++;
        return VERDICT_DELAY;
    }
    return enforcing && decision.verdict == VERDICT_REJECT ? VERDICT_REJECT : VERDICT_ACCEPT;
}

void admission_abandon(Admission *admission, Snapshot *snapshot)
{
    if (admission->held)
        end_hold(admission, &snapshot->front_ends[admission->front_end], VERDICT_DELAY);
}
