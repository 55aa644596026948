/* How every front end classes a sender, decides on its message and counts it. */
#pragma once

#include "monitor/senders/charge.h"
#include "service/link/link.h"

/* What is needed to judge mail, on any loop. The first four never change under their reader. */
typedef struct {
    const Plan *plan;
    const State *state;
    const Drill *drill;
    const Deferrals *deferrals;
    Activity *activity; /* its atomic members alone */
    Ledger *ledger;
    Tally *tally;
} MailLink;

/* For the main loop, which reads the snapshot itself. */
MailLink mail_link_of(const CoreLink *core);

/* False when only watching. */
static inline bool mail_link_enforces(const MailLink *link)
{
    return link->plan->config->number[KEY_EnforceDecisions];
}

/* `path` is a reverse path such as <@relay:"a@b"@example.com>, which may be followed by parameters.
   `address` is NULL if it is not known. A login counts only if `authenticated`. The envelope
   borrows both texts, and has no size. */
Envelope envelope_make(const Config *config, const Address *address, bool authenticated, Span login,
                       Span path);
/* The mailbox of such a path, without its brackets or route. That of <> is NULL_SENDER. */
Span envelope_mailbox(Span path);
/* Empty if the path has none. */
Span envelope_domain(Span path);

typedef struct {
    Decision decision; /* the policy's, unless the sender is blocked or is a heavy one */
    bool is_in_doubt;  /* it is not refused, but is to be kept out for now */
} Judgement;

Judgement envelope_judge(const MailLink *link, const Envelope *envelope);
/* For a message in doubt, once: the longest delay, or a refusal if its sender has no room to wait.
 */
Decision envelope_defer(const MailLink *link, const Envelope *envelope, bool can_delay,
                        uint64_t now);
/* Call once for each message, when it is known whether it was refused. If its acceptance will not
   be reported, it counts now, as one recipient and no bytes. */
void envelope_count(const MailLink *link, const Envelope *envelope, bool was_refused, uint64_t now);
/* The server has taken a message. Only this counts as a sender's load. */
void envelope_accept(const MailLink *link, const Envelope *envelope, AcceptedMail mail,
                     uint64_t now);
