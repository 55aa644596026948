#include "service/link/admission.h"

#include "service/link/drill.h"

#include <assert.h>
#include <string.h>

enum { SENDER_LISTS = 1024 };

#define FULL_SERVER_MEMORY (10 * MINUTE)
#define IMPATIENCE_MEMORY HOUR
/* A mail server that leaves a hold sooner than this did not time out. */
#define PATIENCE_LEAST (2 * SECOND)

static const Decision acceptance = {VERDICT_ACCEPT, 0, NO_RESOURCE};
static const Decision refusal = {VERDICT_REJECT, 0, NO_RESOURCE};

/* A limit that a mail server has shown, and when we stop believing it. */
typedef struct {
    uint64_t most;
    uint64_t until;
} Learned;

/* All that sessions share beyond the core. */
static struct {
    Mutex mutex;
    Admission *senders[SENDER_LISTS];
    Learned gate_held;
    Learned milter_delay_ms;
} shared;

void admission_share(Mutex mutex)
{
    shared.mutex = mutex;
}

static uint64_t limit_of(Learned learned, uint64_t now)
{
    return now < learned.until ? learned.most : UINT64_MAX;
}

Admission admission_at_gate(const Address *client)
{
    Admission admission = {.enforcer = FRONT_END_GATE, .can_hold = true, .sender = *client};
    if (!address_is_v4(client))
        memset(admission.sender.bytes + 8, 0, 8);
    return admission;
}

Admission admission_at_milter(void)
{
    return (Admission){.enforcer = FRONT_END_MILTER, .can_hold = true};
}

Admission admission_by_http(bool can_hold, bool caller_waits)
{
    return (Admission){
        .enforcer = FRONT_END_HTTP, .can_hold = can_hold, .caller_waits = caller_waits};
}

Admission admission_by_pipe(void)
{
    return (Admission){.enforcer = ENFORCER_PIPE, .caller_waits = true};
}

static Admission **list_of(const Address *sender)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < sizeof sender->bytes; i++)
        hash = hash * 251 + sender->bytes[i];
    return &shared.senders[hash % SENDER_LISTS];
}

/* Call after each change to `held` or `ledger_items`. */
static void relist(Admission *admission, const FrontEndStatus *status)
{
    const bool belongs =
        admission->enforcer == FRONT_END_GATE && (admission->held || admission->ledger_items > 0);
    if (belongs && !admission->link) {
        admission->listed_for = status;
        admission->link = list_of(&admission->sender);
        admission->next = *admission->link;
        *admission->link = admission;
        if (admission->next)
            admission->next->link = &admission->next;
    } else if (!belongs && admission->link) {
        assert(*admission->link == admission);
        *admission->link = admission->next;
        if (admission->next)
            admission->next->link = admission->link;
        admission->link = NULL;
    }
}

typedef struct {
    uint64_t held;
    uint64_t ledger_items;
} Share;

/* What all the sessions of one sender have. */
static Share share_of(const Address *sender, const FrontEndStatus *status)
{
    Share share = {0};
    for (const Admission *other = *list_of(sender); other; other = other->next) {
        if (other->listed_for == status && memcmp(&other->sender, sender, sizeof *sender) == 0) {
            share.held += other->held;
            share.ledger_items += other->ledger_items;
        }
    }
    return share;
}

static void begin_hold(Admission *admission, FrontEndStatus *status, uint64_t delay_ms,
                       uint64_t now)
{
    if (admission->enforcer == FRONT_END_MILTER)
        delay_ms = min_u64(delay_ms, limit_of(shared.milter_delay_ms, now));
    admission->held = true;
    admission->held_since = now;
    admission->held_until = now + delay_ms;
    status->held++;
    relist(admission, status);
}

static void end_hold(Admission *admission, FrontEndStatus *status, Verdict outcome)
{
    assert(admission->held && status->held > 0);
    admission->held = false;
    status->held--;
    status->messages[outcome]++;
    relist(admission, status);
}

/* True if this sender must yield, were `held` sessions held at the gate. */
static bool crowds_the_server(const Admission *admission, Source source, uint64_t held,
                              uint64_t now)
{
    return admission->enforcer == FRONT_END_GATE && source == SOURCE_INTERNET &&
           held > limit_of(shared.gate_held, now);
}

/* Whether the gate can hold one more. If not, notes why. */
static bool claim_room(Admission *admission, const MailLink *link, Source source, uint64_t now)
{
    const Config *config = link->plan->config;
    FrontEndStatus *status = &link->activity->front_ends[FRONT_END_GATE];
    const uint64_t own = share_of(&admission->sender, status).held;
    const bool is_stranger = source == SOURCE_INTERNET;
    /* Strangers must not be able to take a trusted sender's room. */
    const bool is_full = (is_stranger ? status->held : own) >= config->number[KEY_SmtpGateMaxHeld];
    const bool is_greedy = is_stranger && own >= config->number[KEY_SmtpGateMaxHeldPerSender];
    const bool is_crowded = crowds_the_server(admission, source, status->held + 1, now);
    status->lapses[LAPSE_MAX_HELD] += is_full || is_crowded;
    admission->must_leave = is_greedy || is_crowded;
    return !is_full && !admission->must_leave;
}

static Ruling ruling_of(const MailLink *link, Decision decision)
{
    return (Ruling){.decision = decision,
                    .verdict = mail_link_enforces(link) ? decision.verdict : VERDICT_ACCEPT};
}

static Ruling review_hold(Admission *admission, const MailLink *link, const Envelope *envelope,
                          uint64_t now)
{
    FrontEndStatus *status = &link->activity->front_ends[admission->enforcer];
    const bool is_decided = admission->is_in_doubt && !envelope_judge(link, envelope).is_in_doubt;
    if (now < admission->held_until && !is_decided && !admission_holds_are_void(link)) {
        admission->must_leave = crowds_the_server(admission, envelope->source, status->held, now);
        const uint32_t left = (uint32_t)(admission->held_until - now);
        if (!admission->must_leave)
            return ruling_of(link, (Decision){VERDICT_DELAY, left, NO_RESOURCE});
        status->lapses[LAPSE_MAX_HELD]++;
    }
    const Decision decision =
        admission->must_leave ? refusal : envelope_judge(link, envelope).decision;
    const bool refused = decision.verdict == VERDICT_REJECT;
    end_hold(admission, status, refused ? VERDICT_REJECT : VERDICT_DELAY);
    return ruling_of(link, refused ? decision : acceptance);
}

static bool try_to_hold(Admission *admission, const MailLink *link, Source source,
                        uint64_t delay_ms, uint64_t now)
{
    FrontEndStatus *status = &link->activity->front_ends[admission->enforcer];
    mutex_lock(&shared.mutex);
    const bool has_room =
        admission->enforcer == FRONT_END_GATE
            ? claim_room(admission, link, source, now)
            : admission->enforcer != FRONT_END_HTTP || status->held < HTTP_HELD_MOST;
    if (has_room)
        begin_hold(admission, status, delay_ms, now);
    mutex_unlock(&shared.mutex);
    return has_room;
}

static bool can_delay(const Admission *admission)
{
    return admission->can_hold || admission->caller_waits;
}

/* Counts a message that is not held. When only watching, that is what it would have met. */
static void count_verdict(const Admission *admission, const MailLink *link, Verdict verdict)
{
    if (admission->enforcer >= FRONT_END_COUNT ||
        (verdict == VERDICT_ACCEPT && admission->is_for_tls))
        return;
    const bool waits = mail_link_enforces(link) ? admission->caller_waits : can_delay(admission);
    if (verdict == VERDICT_DELAY && !waits)
        verdict = VERDICT_ACCEPT;
    link->activity->front_ends[admission->enforcer].messages[verdict]++;
}

static Ruling judge(Admission *admission, const MailLink *link, const Envelope *envelope,
                    uint64_t now)
{
    contact_note(&link->activity->contacts[admission->enforcer], !can_delay(admission));
    const Judgement judgement = envelope_judge(link, envelope);
    admission->is_in_doubt = judgement.is_in_doubt;
    Ruling ruling = ruling_of(link, judgement.is_in_doubt
                                        ? envelope_defer(link, envelope, can_delay(admission), now)
                                        : judgement.decision);
    if (ruling.verdict == VERDICT_DELAY && admission->can_hold) {
        if (try_to_hold(admission, link, envelope->source, ruling.decision.delay_ms, now))
            return ruling;
        /* The gate has no caller to tell the delay to. */
        if (admission->enforcer == FRONT_END_GATE)
            ruling = ruling_of(link, refusal);
    }
    count_verdict(admission, link, ruling.decision.verdict);
    return ruling;
}

static bool is_drill(const Admission *admission, const MailLink *link, const Envelope *envelope,
                     uint64_t now)
{
    return drill_claims(link->drill, envelope->identity.mailbox, now) ||
           (admission->enforcer == ENFORCER_PIPE && envelope->domain.size > 0 &&
            drill_claims_domain(link->drill, envelope->domain, now));
}

static void count_sender(const Admission *admission, const MailLink *link, Envelope envelope,
                         Verdict verdict, uint64_t now)
{
    const Identity *sender = &envelope.identity;
    const bool is_named = sender->login.size + sender->mailbox.size > 0 || sender->has_address;
    /* A question on the pipe that names nobody may be a script's, and no message. */
    if (admission->enforcer == ENFORCER_PIPE && !is_named)
        return;
    envelope_count(link, &envelope, verdict == VERDICT_REJECT, now);
}

Ruling admission_ask(Admission *admission, const MailLink *link, Envelope envelope, uint64_t now)
{
    Ruling ruling;
    admission->must_leave = false;
    if (admission->held) {
        mutex_lock(&shared.mutex);
        ruling = review_hold(admission, link, &envelope, now);
        mutex_unlock(&shared.mutex);
    } else if (is_drill(admission, link, &envelope, now)) {
        drill_meet(link->activity, admission->enforcer, !can_delay(admission));
        return (Ruling){refusal, VERDICT_REJECT, true};
    } else {
        ruling = judge(admission, link, &envelope, now);
    }
    if (!admission->held)
        count_sender(admission, link, envelope, ruling.verdict, now);
    return ruling;
}

bool admission_holds_are_void(const MailLink *link)
{
    return link->state->override || !mail_link_enforces(link);
}

void admission_abandon(Admission *admission, const MailLink *link)
{
    if (!admission->held)
        return;
    mutex_lock(&shared.mutex);
    end_hold(admission, &link->activity->front_ends[admission->enforcer], VERDICT_DELAY);
    mutex_unlock(&shared.mutex);
}

void admission_charge(Admission *admission, const MailLink *link, uint64_t now)
{
    const Config *config = link->plan->config;
    const FrontEndStatus *status = &link->activity->front_ends[admission->enforcer];
    /* Far too few either to raise the level or to keep it up. */
    const uint64_t most = max_u64(1, config->number[KEY_BatchPointNormalThreshold] / 4);
    mutex_lock(&shared.mutex);
    if (share_of(&admission->sender, status).ledger_items < most &&
        ledger_begin(link->ledger, config, admission, 1, now)) {
        admission->ledger_items++;
        relist(admission, status);
    }
    mutex_unlock(&shared.mutex);
}

void admission_discharge(Admission *admission, const MailLink *link)
{
    if (admission->ledger_items == 0)
        return;
    ledger_end_all(link->ledger, admission);
    mutex_lock(&shared.mutex);
    admission->ledger_items = 0;
    relist(admission, &link->activity->front_ends[admission->enforcer]);
    mutex_unlock(&shared.mutex);
}

void admission_note_full_server(const MailLink *link, uint64_t now)
{
    const FrontEndStatus *status = &link->activity->front_ends[FRONT_END_GATE];
    mutex_lock(&shared.mutex);
    const uint64_t taken = max_u64(status->held, excess_u64(status->sessions, 1));
    const uint64_t half = max_u64(1, taken / 2);
    /* While senders are still leaving, a second refusal says nothing new. */
    if (status->held > half && status->held <= limit_of(shared.gate_held, now))
        shared.gate_held = (Learned){half, now + FULL_SERVER_MEMORY};
    mutex_unlock(&shared.mutex);
}

void admission_note_impatience(const Admission *admission, uint64_t now)
{
    assert(admission->held);
    const uint64_t waited = excess_u64(now, admission->held_since);
    mutex_lock(&shared.mutex);
    if (waited >= PATIENCE_LEAST)
        shared.milter_delay_ms = (Learned){waited * 3 / 4, now + IMPATIENCE_MEMORY};
    mutex_unlock(&shared.mutex);
}

void admission_forget_servers(void)
{
    shared.gate_held = shared.milter_delay_ms = (Learned){0};
}
