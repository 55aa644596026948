/* A rise is first shared among all who sent. This moves it to those whose mail really waits. */
#include "monitor/senders/shares_step.h"

#include <math.h>

static double unsettled_of(const Account *it)
{
    const Stake *share = &it->shares[STORE_QUEUE];
    return fmin(share->held, share->young);
}

/* How much of that mail may have stayed. */
static double due_of(const Account *it)
{
    return it->staying * it->brought / fmax(it->shares[STORE_QUEUE].recent * it->unusual, 1);
}

static double room_of(const Account *it)
{
    const Stake *share = &it->shares[STORE_QUEUE];
    const double could_hold = fmin(share->most, it->since_oldest);
    return fmax(0, fmin(fmin(could_hold - share->held, it->is_shown ? HUGE_VAL : share->claim),
                        due_of(it) - unsettled_of(it)));
}

static double spare_of(const Account *it)
{
    const bool is_settled = it->fills[STORE_QUEUE] && !it->is_seen_to_leave;
    return is_settled ? 0 : fmax(0, unsettled_of(it) - due_of(it));
}

void stake_release(Stake *share, double gone)
{
    share->held -= gone;
    share->young = fmax(0, share->young - gone);
    share->surplus = fmax(0, share->surplus - gone);
    share->unproven = fmax(0, share->unproven - gone);
}

/* What was put down lately, or in doubt, to senders whose mail leaves passes to those whose mail
   stays. */
static void acquit(const SharesStep *step, const Split *split)
{
    double spare = 0, room = 0;
    EACH_ACCOUNT (it, step->accounts) {
        spare += spare_of(it);
        room += room_of(it);
    }
    EACH_ACCOUNT (it, step->accounts) {
        Stake *share = &it->shares[STORE_QUEUE];
        const double lost = spare_of(it) * ratio(room, spare),
                     gained = room_of(it) * ratio(spare, room);
        stake_release(share, lost);
        shares_hold(step, split, it, gained);
        share->claim += lost - gained;
    }
}

static double lack_of(const Account *it, double waits)
{
    return fmax(0, it->since_oldest * waits - it->shares[STORE_QUEUE].held);
}

/* Nobody holds more than it has sent since the oldest file came. What that takes from one passes to
   those that hold less than their part of that mail. */
static void bound_by_oldest(const SharesStep *step, const Split *split, double waits)
{
    double freed = 0, room = 0;
    EACH_ACCOUNT (it, step->accounts) {
        Stake *share = &it->shares[STORE_QUEUE];
        /* Where deferring a flooder works, it answers for the mail that its own has held up. */
        const bool answers = it->is_counted[STORE_QUEUE] && step->gauge->is_ebbing;
        const double gone =
            answers ? 0
                    : fmax(0, share->held - it->since_oldest *
                                                (step->shares->batches.is_in_turn ? waits : 1));
        stake_release(share, gone);
        freed += gone;
        room += lack_of(it, waits);
    }
    EACH_ACCOUNT (it, step->accounts)
        shares_hold(step, split, it, lack_of(it, waits) * ratio(freed, room));
}

void shares_settle(const SharesStep *step, const Split *split, double level)
{
    const double waits =
        batches_weigh(&step->shares->batches, step->accounts, step->sight->oldest_at, level);
    if (step->shares->is_followed)
        return;
    acquit(step, split);
    if (waits > 0)
        bound_by_oldest(step, split, waits);
}
