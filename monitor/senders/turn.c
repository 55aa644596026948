#include "monitor/senders/turn.h"

#include <math.h>

/* Mail that is delivered has begun to leave by then. */
#define FIRST_LEAVES_MS (30 * SECOND)
/* A queue that has not fallen for so long has settled, and one that still falls is waited for no
 * longer than the second. */
#define STILL_MS (15 * SECOND)
#define SETTLES_MOST_MS (90 * SECOND)
/* One that sends nothing for so long has let its turn go by. */
#define IDLE_MS (5 * MINUTE)
/* Under a tenth of a cleared sender's mail was seen to stay, and chance can hide as much again. */
#define CLEARED_PART_MOST 0.2

void turn_begin(Turn *turn, Accounts *accounts, bool is_given, const TrialSight *sight)
{
    *turn =
        (Turn){TURN_SENDING, sight->now, is_given, .level = sight->level, .began_at = sight->now};
    EACH_ACCOUNT (it, accounts)
        it->in_turn = 0;
}

/* Gives what those whose turn it is have brought in this step. */
static double count_mail(Turn *turn, Accounts *accounts)
{
    double fresh = 0;
    EACH_ACCOUNT (it, accounts)
        if (it->has_turn) {
            fresh += it->shares[STORE_QUEUE].fresh;
            it->in_turn += it->shares[STORE_QUEUE].fresh;
            turn->messages += (double)it->messages;
        } else if (it->is_tried) {
            turn->let_in += it->shares[STORE_QUEUE].fresh;
        } else if (it->outcome == TRIED_LEAVES || it->is_seen_to_leave) {
            turn->of_cleared += it->shares[STORE_QUEUE].fresh;
        } else {
            turn->rest += (double)it->messages;
        }
    turn->own += fresh;
    return fresh;
}

double turn_slack(Accounts *accounts, const TrialSight *sight)
{
    double passing = 0;
    EACH_ACCOUNT (it, accounts)
        passing += it->is_tried ? 0 : it->transits[TRANSIT_15_S].waiting;
    return fmin(passing, 2 * sight->swing);
}

/* The least that one has brought in the turn. One that has all but stopped does not count. */
static double smallest_sample(const Turn *turn, Accounts *accounts)
{
    double smallest = turn->own;
    EACH_ACCOUNT (it, accounts)
        smallest =
            it->has_turn && it->in_turn >= turn->own / 16 ? fmin(smallest, it->in_turn) : smallest;
    return smallest;
}

/* What the queue has gained in the turn, beyond what others got in after a hold. */
static double gain_of(const Turn *turn, const TrialSight *sight)
{
    return sight->level - turn->level - turn->let_in;
}

/* The largest part of that mail that can have stayed, since chance hides some of a gain. */
static double part_at_most(double gain, double mail, const TrialSight *sight)
{
    return fmin(CLEARED_PART_MOST, (fmax(0, gain) + sight->scale / 50) / fmax(mail, 1));
}

static TurnResult clear(const Turn *turn, Beside *beside, const TrialSight *sight, double gain)
{
    beside->cleared_part = fmax(beside->cleared_part, part_at_most(gain, turn->own, sight));
    return TURN_MAIL_LEAVES;
}

static bool has_sample(const Turn *turn, const TrialSight *sight)
{
    return turn->own >= sight->scale / 5;
}

/* Some of the cleared senders' mail may stay. Where that could be the gain, the sender stays
 * stopped until it is seen what the queue gains without it. */
static TurnResult end_settling(Turn *turn, const Beside *beside, const TrialSight *sight,
                               double least)
{
    const double gain = gain_of(turn, sight);
    const double part = beside->cleared_part > 0 ? beside->cleared_part : CLEARED_PART_MOST;
    const bool is_overrun = gain > turn->own + least;
    if (is_overrun && turn->of_cleared < gain - turn->own)
        return TURN_OVERRUN;
    if (!is_overrun && gain >= least + turn->of_cleared * part)
        return TURN_MAIL_STAYS;
    turn->phase = TURN_COMPARING;
    turn->compared =
        (Comparison){gain, turn->of_cleared, least, sight->now + 2 * (sight->now - turn->began_at)};
    return TURN_GOES_ON;
}

/* A turn that paused early and shows too little is taken again in full, as is one after which the
 * cleared senders have stopped. */
static TurnResult compare(Turn *turn, Beside *beside, Accounts *accounts, const TrialSight *sight)
{
    const Comparison *with = &turn->compared;
    const double times = turn->of_cleared / with->of_cleared - 1;
    if (times < 1.5 && sight->now < with->ends_at)
        return TURN_GOES_ON;
    if (times >= 0.5) {
        const double without = fmax(0, gain_of(turn, sight) - with->gain);
        const double own_gain = with->gain - without / times;
        beside->cleared_part = part_at_most(without, times * with->of_cleared, sight);
        if (own_gain >= fmax(with->least * (has_sample(turn, sight) ? 1 : 1.5), with->gain / 3))
            return TURN_MAIL_STAYS;
        if (has_sample(turn, sight))
            return clear(turn, beside, sight, own_gain);
    }
    turn_begin(turn, accounts, true, sight);
    turn->has_paused = true;
    return TURN_GOES_ON;
}

bool turn_is_settled(const Turn *turn, uint64_t now)
{
    return now >= turn->since + SETTLES_MOST_MS ||
           now >=
               max_u64(turn->fell_at + STILL_MS,
                       turn->since + (turn->phase == TURN_SETTLING ? FIRST_LEAVES_MS : STILL_MS));
}

static void watch_fall(Turn *turn, const TrialSight *sight)
{
    const bool has_fallen = sight->level < turn->low - sight->scale / 50;
    turn->fell_at = has_fallen ? sight->now : turn->fell_at;
    turn->low = has_fallen ? sight->level : fmax(turn->low, sight->level);
}

/* A turn pauses early for a gain, so that a fast sender adds little. */
TurnResult turn_follow(Turn *turn, Beside *beside, Accounts *accounts, const TrialSight *sight)
{
    if (count_mail(turn, accounts) > 0 && turn->phase == TURN_SENDING)
        turn->since = sight->now;
    watch_fall(turn, sight);
    if (turn->phase == TURN_NONE)
        return TURN_GOES_ON;
    if (turn->phase == TURN_COMPARING)
        return compare(turn, beside, accounts, sight);
    const double gain = gain_of(turn, sight), smallest = smallest_sample(turn, accounts);
    const double tenth = turn->messages / 10 * smallest / fmax(turn->own, 1);
    const double least = fmax(fmax(sight->scale / 50, tenth),
                              beside->rest_leaves ? 0 : fmin(turn->rest, turn->messages * 3 / 4));
    if (has_sample(turn, sight) && smallest >= sight->scale * 3 / 20 && gain < least)
        return clear(turn, beside, sight, gain);
    const bool stays = gain >= least + (turn->is_given ? 0 : turn_slack(accounts, sight));
    if (turn->phase == TURN_SETTLING) {
        turn->phase = stays ? TURN_SETTLING : TURN_SENDING;
        return stays && turn_is_settled(turn, sight->now) ? end_settling(turn, beside, sight, least)
                                                          : TURN_GOES_ON;
    }
    const bool is_early_told =
        !turn->has_paused && fmin(turn->own, gain) >= (turn->is_given ? sight->scale / 20 : least);
    if (!stays || !(has_sample(turn, sight) || is_early_told))
        return sight->now >= turn->since + IDLE_MS ? TURN_UNUSED : TURN_GOES_ON;
    if (!turn->is_given)
        return TURN_MAIL_STAYS;
    turn->phase = TURN_SETTLING;
    turn->has_paused = true;
    return TURN_GOES_ON;
}
