#include "monitor/wording/troubles.h"

static const char *const mishap_sentences[MISHAP_COUNT] = {
    [MISHAP_MAX_HELD] = "Senders were refused in the last 10 minutes, when they should have been "
                        "delayed, because SmtpGateMaxHeld others were being delayed.",
    [MISHAP_MAX_SESSIONS] = "Senders were turned away in the last 10 minutes because "
                            "SmtpGateMaxSessions sessions were open.",
    [MISHAP_HUNG_UP] = "The mail server left the milter during a delay in the last 10 minutes, "
                       "which leaves that session unguarded. Raise its milter time-out; Sendmail "
                       "needs T=R:5m, and MilterProgress=false here.",
    [MISHAP_NO_HEADER] = "Connections from an address in SmtpGateAcceptProxyFrom were turned away "
                         "in the last 10 minutes for want of a valid PROXY header. Have the load "
                         "balancer send one, in its health checks too.",
    [MISHAP_NOT_ALLOWED] =
        "The milter turned a connection away in the last 10 minutes. If that was your mail server, "
        "it is unguarded until you add it to MilterAllow. Its address is ",
};

void troubles_word_mishap(MishapWatch *watch, const Snapshot *snapshot, Mishap mishap, Text *text)
{
    uint64_t count = 0;
    for (FrontEnd front_end = 0; front_end < FRONT_END_COUNT; front_end++)
        count += snapshot->activity.front_ends[front_end].mishaps[mishap];
    if (count > watch->seen[mishap])
        watch->until[mishap] = snapshot->now + TROUBLE_MISHAP_LASTS_MS;
    watch->seen[mishap] = count;
    const Address *stranger = &snapshot->activity.front_ends[FRONT_END_MILTER].not_allowed;
    if (snapshot->now >= watch->until[mishap] ||
        (mishap == MISHAP_NOT_ALLOWED &&
         networks_contain(snapshot->plan->config->text[KEY_MilterAllow], stranger)))
        return;
    text_add(text, mishap_sentences[mishap]);
    if (mishap == MISHAP_NOT_ALLOWED) {
        address_format(text, stranger);
        text_add(text, ".");
    }
}

bool troubles_may_tell(Damper *damper, uint64_t now)
{
    if (damper->repaid_at > now + (TROUBLE_BURST_MOST - 1) * MINUTE)
        return false;
    damper->repaid_at = max_u64(damper->repaid_at, now) + MINUTE;
    return true;
}
