/* A burst can pass while other people's mail is stuck. This finds the senders against whom the
   queue's rise is therefore no evidence. */
#include "monitor/senders/shares_step.h"

#include <math.h>

/* Fewer messages than this in ten minutes are noise. */
#define NOISE 20.0
/* Long enough for the slowest rise to be seen to go on, if all the sender's mail is kept out. */
#define PRESUMED_MS (3 * MINUTE)
/* A hold hardly slows a sender that is slow already. */
#define PRESUMED_MOST_MS (30 * MINUTE)

/* Recipients, in about ten minutes and of the latest mail. */
typedef struct {
    double recent, latest;
} Flow;

typedef struct {
    Flow bursts; /* what the large senders bring beyond their usual */
    Flow rest;
    Flow staying;         /* of the bursts, so much may have stayed */
    double passing;       /* and so much of the rise may be on its way out */
    double fresh_staying; /* of their mail in this step */
} Flows;

static bool is_burst(const Account *it, const Split *split)
{
    return it->shares[STORE_QUEUE].recent >= split->recent / 16 ||
           split_is_large(split, it, STORE_QUEUE);
}

static Flows flows_of(const SharesStep *step, const Split *split)
{
    Flows flows = {0};
    EACH_ACCOUNT (it, step->accounts) {
        const Stake *share = &it->shares[STORE_QUEUE];
        const bool is_large = is_burst(it, split);
        const double part = is_large ? it->unusual : 0;
        flows.bursts.recent += share->recent * part;
        flows.bursts.latest += share->latest * part;
        flows.rest.recent += share->recent * (1 - part);
        flows.rest.latest += share->latest * (1 - part);
        flows.staying.recent += is_large ? it->staying : 0;
        flows.staying.latest += it->is_shown && !it->is_apart ? share->latest * part * it->part : 0;
        flows.fresh_staying += share->fresh * part * it->part;
        flows.passing += fmax(0, it->transits[TRANSIT_TIMES - 2].rise) * part;
    }
    return flows;
}

/* The latest mail shows it sooner on a busy server, but less finely. */
static bool is_beyond_the_rest(const Gauge *gauge, const Flows *flows)
{
    return gauge->rise >
               flows->rest.recent * 5 / 4 + fmin(flows->passing, flows->bursts.recent / 2) ||
           gauge->rise_latest > flows->rest.latest * 5 / 4 + flows->bursts.latest / 4 ||
           flows->staying.latest > flows->rest.latest * 2;
}

/* A backlog that drains would hide mail that stays. */
static bool is_seen_to_pass(const Account *it, const Gauge *gauge)
{
    const double settled =
        it->recent_messages * it->unusual - it->transits[TRANSIT_TIMES - 1].waiting;
    return gauge->fall < 1 && settled >= 2 * NOISE && gauge->rise < settled / 12;
}

/* True if the queue gains more than the senders that stand out could have brought. */
static bool rest_piles_up(const SharesStep *step, const Split *split)
{
    double rise = step->gauge->rise, messages = 0;
    EACH_ACCOUNT (it, step->accounts) {
        const double recent = it->shares[STORE_QUEUE].recent;
        const bool stands_out = recent >= split->recent / 16;
        rise -= stands_out ? recent * it->unusual : 0;
        messages += stands_out ? 0 : it->recent_messages;
    }
    return rise > fmax(NOISE, messages / 8);
}

/* A stall can begin with a burst and match it. The rise then goes on after that sender is deferred.
 */
static void check_presumption(const SharesStep *step, const Flows *flows, Account *it,
                              bool could_be_stall)
{
    const Gauge *gauge = step->gauge;
    Presumption *own = &it->presumption;
    Stake *share = &it->shares[STORE_QUEUE];
    if (!it->fills[STORE_QUEUE]) {
        *own = (Presumption){share->fresh > 0 ? could_be_stall && !it->is_tried : own->stands,
                             .per_ms = share->recent / (double)HEAVY_PERIOD_MS, .since = step->now};
        return;
    }
    own->gain +=
        (step->sight->is_read ? step->sight->amount - gauge->level : 0) - flows->fresh_staying;
    own->let_in += share->fresh;
    const double lost_ms = own->let_in / fmax(own->per_ms, 1 / (double)PRESUMED_MOST_MS);
    own->stands &=
        it->outcome != TRIED_STAYS &&
        step->now < own->since + min_u64(PRESUMED_MS + (uint64_t)lost_ms, PRESUMED_MOST_MS);
    if (own->stands &&
        own->gain > fmax(NOISE / 2, fmin(step->sight->scale / 8, gauge->rise / 5)) + gauge->swing) {
        share->held = share->surplus = share->unproven = share->young = 0;
        it->is_apart = true;
    }
}

void shares_watch_stall(const SharesStep *step, const Split *split)
{
    Gauge *gauge = step->gauge;
    const Flows flows = flows_of(step, split);
    const bool could_be_stall =
        !is_beyond_the_rest(gauge, &flows) && !step->shares->batches.is_in_turn;
    gauge->could_be_stall = could_be_stall;
    const bool is_theirs = gauge->rise > flows.staying.recent * 7 / 8 - 2 &&
                           gauge->rise < flows.staying.recent * 9 / 8 + 2 + flows.passing;
    EACH_ACCOUNT (it, step->accounts) {
        const bool is_large = is_burst(it, split);
        const bool has_ebbed = gauge->fall > 5 * NOISE + it->transits[TRANSIT_TIMES - 1].waiting;
        it->is_apart = is_large && !has_ebbed &&
                       (it->is_apart || gauge->rest_piles_up || is_seen_to_pass(it, gauge));
        check_presumption(step, &flows, it, could_be_stall && is_large);
        it->is_beside_stall = is_large && could_be_stall && it->outcome != TRIED_STAYS &&
                              (it->is_apart || !is_theirs || !it->stays_whole);
    }
    gauge->rest_piles_up = rest_piles_up(step, split);
}
