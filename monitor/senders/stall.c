/* A burst can pass while other people's mail is stuck. This finds the senders against whom the
   queue's rise is therefore no evidence. */
#include "monitor/senders/shares_step.h"

#include <math.h>

/* Fewer messages than this in ten minutes are noise. */
#define NOISE 20.0
/* A sender is deferred at least so long, to see whether the rise goes on. */
#define PRESUMED_LEAST_MS (3 * MINUTE)
/* A hold hardly slows a sender that is slow already, so its test may never end. */
#define PRESUMED_MOST_MS HOUR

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
        flows.passing += fmax(0, it->transits[TRANSIT_5_S].rise) * part;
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
    const double settled = it->recent_messages * it->unusual - it->transits[TRANSIT_15_S].waiting;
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

/* Its test lasts until a stall would have gained well over what lets it go. */
static Presumption presume(const SharesStep *step, const Account *it, bool stands, bool is_weak)
{
    const Gauge *gauge = step->gauge;
    const double gain_most = fmax(NOISE / 2, fmin(step->sight->scale / 8, gauge->rise / 5));
    const double periods = (gain_most + gauge->swing) * 9 / 4 / fmax(gauge->rise, 1);
    return (Presumption){
        stands,
        is_weak,
        .gain_most = gain_most,
        .pace = fmax(it->shares[STORE_QUEUE].recent, 1),
        .part = it->staying / fmax(it->shares[STORE_QUEUE].recent, 1),
        .since = step->now,
        .ends_at =
            step->now + max_u64((uint64_t)(periods * (double)HEAVY_PERIOD_MS), PRESUMED_LEAST_MS)};
}

typedef enum { TEST_GOES_ON, TEST_CLEARS, TEST_CONVICTS } TestResult;

/* A stall can begin with a burst and match it. The rise then goes on after that sender is deferred.
 * Mail that it gets in after a hold makes the test so much longer. */
static TestResult test_deferred(const SharesStep *step, Presumption *own, double fresh,
                                double staying)
{
    own->gain -= staying;
    own->ends_at += (uint64_t)(fresh / own->pace * (double)HEAVY_PERIOD_MS);
    if (own->gain > own->gain_most + step->gauge->swing)
        return TEST_CLEARS;
    if (step->now >= own->ends_at) {
        own->is_let_send = true;
        own->gain = 0;
        own->swing = step->gauge->swing;
    }
    return TEST_GOES_ON;
}

/* A stall can also end just as that sender is deferred. Other mail that drains would hide the rise,
 * so a fall begins this afresh. */
static TestResult test_let_send(Presumption *own, double fresh)
{
    if (own->gain < -NOISE / 2 - own->swing / 2) {
        own->gain = 0;
        own->due = fmin(own->due, 1);
    }
    own->due += fresh * own->part;
    return own->due < 2 * (NOISE + own->swing)                               ? TEST_GOES_ON
           : own->gain > own->due / 2 + own->swing * 3 / 4                   ? TEST_CONVICTS
           : own->due > 4 * (NOISE + own->swing) && own->gain < own->due / 2 ? TEST_CLEARS
                                                                             : TEST_GOES_ON;
}

static void test_presumption(const SharesStep *step, const Flows *flows, Account *it)
{
    Presumption *own = &it->presumption;
    Stake *share = &it->shares[STORE_QUEUE];
    own->gain += step->sight->is_read ? step->sight->amount - step->gauge->level : 0;
    const TestResult result = it->outcome == TRIED_STAYS ? TEST_CONVICTS
                              : step->now >= own->since + PRESUMED_MOST_MS
                                  ? (own->is_weak || own->due > 0 ? TEST_CLEARS : TEST_CONVICTS)
                              : own->is_let_send
                                  ? test_let_send(own, share->fresh)
                                  : test_deferred(step, own, share->fresh, flows->fresh_staying);
    own->stands = result != TEST_CONVICTS;
    it->is_apart |= result == TEST_CLEARS && !own->is_let_send;
    if (result == TEST_CLEARS || (own->stands && own->is_weak && !step->sight->can_hold))
        share->held = share->surplus = share->unproven = share->young = 0;
}

/* The files show whether the others' mail piles up as a burst's does. */
static void watch_files(const SharesStep *step, const Split *split, const Flows *flows)
{
    Gauge *gauge = step->gauge;
    double rise = step->shares->unfollowed.rise, recent = 0;
    EACH_ACCOUNT (it, step->accounts)
        if (!it->is_counted[STORE_QUEUE] && (!is_burst(it, split) || it->unusual < 0.5)) {
            rise += it->staying;
            recent += it->shares[STORE_QUEUE].recent;
        }
    gauge->could_be_stall =
        !shares_leave_in_turn(step) && !is_beyond_the_rest(gauge, flows) && rise > gauge->rise / 8;
    /* In a partial stall, as in a total one, only three quarters of the mail make a flood. */
    const bool spares = gauge->could_be_stall || (!shares_leave_in_turn(step) && rise >= NOISE &&
                                                  !split_is_overwhelmed(split));
    EACH_ACCOUNT (it, step->accounts) {
        it->is_apart = false;
        it->is_beside_stall = spares && is_burst(it, split) &&
                              it->staying * recent < 2 * rise * it->shares[STORE_QUEUE].recent;
        if (it->fills[STORE_QUEUE] && it->presumption.stands)
            test_presumption(step, flows, it);
        else
            it->presumption.stands = false;
    }
}

void shares_watch_stall(const SharesStep *step, const Split *split)
{
    Gauge *gauge = step->gauge;
    const Flows flows = flows_of(step, split);
    gauge->rest_piles_up &= !step->shares->is_followed;
    if (step->shares->is_followed) {
        watch_files(step, split, &flows);
        return;
    }
    const bool could_be_stall =
        !is_beyond_the_rest(gauge, &flows) && !step->shares->batches.is_in_turn;
    gauge->could_be_stall = could_be_stall;
    const bool is_theirs = gauge->rise > flows.staying.recent * 7 / 8 - 2 &&
                           gauge->rise < flows.staying.recent * 9 / 8 + 2 + flows.passing;
    EACH_ACCOUNT (it, step->accounts) {
        const bool is_large = is_burst(it, split);
        const bool has_ebbed = gauge->fall > 5 * NOISE + it->transits[TRANSIT_15_S].waiting;
        it->is_apart = is_large && !has_ebbed &&
                       (it->is_apart || gauge->rest_piles_up || is_seen_to_pass(it, gauge));
        const bool matches = is_theirs && it->stays_whole;
        const bool is_weak = !matches && it->is_shown && step->sight->can_hold;
        const Presumption was = it->presumption;
        if (it->fills[STORE_QUEUE] && was.stands)
            test_presumption(step, &flows, it);
        else if (!it->fills[STORE_QUEUE] && it->shares[STORE_QUEUE].fresh > 0)
            it->presumption =
                presume(step, it, could_be_stall && is_large && !it->is_tried, is_weak);
        else if (!it->fills[STORE_QUEUE] && was.stands)
            it->presumption = presume(step, it, true, was.is_weak);
        it->is_beside_stall = is_large && could_be_stall && it->outcome != TRIED_STAYS &&
                              (it->is_apart || !(matches || is_weak));
    }
    gauge->rest_piles_up = rest_piles_up(step, split);
}
