/* One sender meeting the decisions, at the gate, the milter, HTTP or the pipe. All go through here,
   so they meet the drill, watch only and count alike: each message once, as accepted (at once),
   delayed or refused. */
#pragma once

#include "config/base/address.h"
#include "service/link/envelope.h"

enum { HTTP_HELD_MOST = 1000 };

/* Make one with admission_at_gate, or another of its kind below. */
typedef struct Admission {
    Enforcer enforcer;
    bool can_hold;     /* we can keep the answer back for a delay */
    bool caller_waits; /* the caller waits out a delay that it is told of */
    bool held;
    bool is_in_doubt; /* that is why it is held, so ask again each second or so */
    /* The last refusal was for want of room to hold the sender. Its session should be closed,
       since that occupies the mail server as a held one does. */
    bool must_leave;
    /* It asks for a TLS session, which may carry no message and so is not counted as accepted. */
    bool is_for_tls;
    Address sender; /* at the gate: the client's IPv4 address, or its IPv6 /64 */
    uint64_t held_since;
    uint64_t held_until;
    uint64_t ledger_items;

    /* While it is held or has items, a gate's admission is listed under its sender. */
    const FrontEndStatus *listed_for;
    struct Admission *next;
    struct Admission **link; /* what points to this one; NULL if it is not listed */
} Admission;

/* Call before sessions run on more than one thread. The limits on held senders are over all
   sessions, so the lock is taken to hold a sender, to release one, and for each MB of a message. */
void admission_share(Mutex mutex);

Admission admission_at_gate(const Address *client);
Admission admission_at_milter(void);
/* With neither, the mail server cannot delay. While HTTP_HELD_MOST others are held, the caller is
   told the delay instead. */
Admission admission_by_http(bool can_hold, bool caller_waits);
Admission admission_by_pipe(void);

typedef struct {
    Decision decision; /* what is wanted, even when only watching */
    Verdict verdict;   /* what the sender is to meet */
    bool is_drill;     /* it is refused even when only watching, and is not counted */
} Ruling;

/* If the admission is `held` afterwards, keep the answer back and ask again at held_until. The
   decision is then taken afresh, and is not another delay. Asking sooner ends the hold only if the
   doubt or enforcement has ended, an override has begun, or the mail server needs the session. At
   the gate and the milter, every VERDICT_DELAY is a hold. One that the gate holds must stay at its
   address until the hold ends. */
Ruling admission_ask(Admission *admission, const MailLink *link, Envelope envelope, uint64_t now);
/* True if holds must end now, rather than when they are due. */
bool admission_holds_are_void(const MailLink *link);
/* The session is over, or the command is withdrawn. */
void admission_abandon(Admission *admission, const MailLink *link);

/* Opens a ledger item for a MB of an unfinished message, unless the sender has its share. */
void admission_charge(Admission *admission, const MailLink *link, uint64_t now);
/* Closes the items that admission_charge opened. */
void admission_discharge(Admission *admission, const MailLink *link);

/* The gate's mail server had no room for a session. If held senders fill over half of it, the gate
   holds no more than that half for a while. */
void admission_note_full_server(const MailLink *link, uint64_t now);
/* The milter's mail server gave up on this hold, and most then ask nothing more in that session.
   For a while, later holds end before it would give up. */
void admission_note_impatience(const Admission *admission, uint64_t now);
/* Drops what those two have noted, as a restart does. */
void admission_forget_servers(void);
