#include "monitor/senders/trial.h"

#include <math.h>

/* For mail that is on its way out to leave. */
#define SETTLES_MS (15 * SECOND)
/* One that sends nothing for so long in its turn is let go. */
#define IDLE_MS (5 * MINUTE)

/* Fewer messages do not show whether the others' mail leaves. */
#define REST_LEAST 20
/* Under a tenth of a cleared sender's mail was seen to stay, and chance can hide as much again. */
#define CLEARED_PART_MOST 0.2

/* The least suspected goes first, since a deferral wrongs it most. */
static bool goes_before(const Account *a, const Account *b)
{
    return !b || (a->turn_at != b->turn_at ? a->turn_at < b->turn_at : a->part < b->part);
}

static bool is_open(const Account *it)
{
    return it->is_much_doubted && !it->is_exempt && !it->fills[STORE_QUEUE];
}

static bool is_untried(const Account *it)
{
    return is_open(it) && !it->is_tried && !it->is_idle;
}

static bool is_likelier(const Account *a, const Account *b)
{
    return !b || (a->staying != b->staying
                      ? a->staying > b->staying
                      : a->shares[STORE_QUEUE].latest > b->shares[STORE_QUEUE].latest);
}

static void open_turn(Turn *turn, Accounts *accounts, Turn kind, double level, uint64_t now)
{
    *turn = (Turn){TURN_SENDING, now, kind.is_given, kind.has_paused, level, .began_at = now};
    EACH_ACCOUNT (it, accounts)
        it->in_turn = 0;
}

/* Those in doubt that still send have the first turn together, so they need not be deferred. A much
 * smaller one would keep the others waiting. */
static void begin_turn(Trial *trial, Accounts *accounts, double level, uint64_t now)
{
    Account *first = NULL;
    bool has_untried = false;
    double largest = 0;
    EACH_ACCOUNT (it, accounts)
        largest = fmax(largest, it->is_tried ? it->in_doubt : 0);
    if (trial->turn.rest >= REST_LEAST)
        trial->rest_leaves = level - trial->level < trial->turn.rest / 4;
    EACH_ACCOUNT (it, accounts) {
        it->has_turn = is_untried(it) && it->in_doubt >= largest / 4;
        has_untried |= it->has_turn;
        if (it->is_tried && it->outcome == TRIED_NOT && goes_before(it, first))
            first = it;
    }
    if (!has_untried && !first)
        return;
    open_turn(&trial->turn, accounts, (Turn){.is_given = !has_untried}, level, now);
    if (has_untried)
        return;
    first->has_turn = trial->is_firm = true;
    first->turn_at = now;
}

static void end_turn(Turn *turn, Accounts *accounts, TrialOutcome outcome, double level,
                     uint64_t now)
{
    /* Mail that now begins to pass must reach a steady amount before the next. */
    *turn = (Turn){.since = outcome == TRIED_STAYS ? 0 : now};
    EACH_ACCOUNT (it, accounts)
        if (it->has_turn) {
            it->has_turn = false;
            it->outcome = outcome;
            it->outcome_at = now;
            it->outcome_level = level;
        }
}

/* The rise goes on. */
static void try_another(Trial *trial, Accounts *accounts, double level, uint64_t now)
{
    Account *next = NULL;
    EACH_ACCOUNT (it, accounts)
        next = is_untried(it) && is_likelier(it, next) ? it : next;
    if (next)
        next->is_tried = true;
    trial->is_firm = true;
    trial->level = level;
    end_turn(&trial->turn, accounts, TRIED_NOT, level, now);
}

static void let_idle_go(Trial *trial, Accounts *accounts, const TrialSight *sight)
{
    EACH_ACCOUNT (it, accounts) {
        it->is_idle |= it->has_turn;
        it->is_tried &= !it->has_turn;
    }
    trial->is_firm = true;
    end_turn(&trial->turn, accounts, TRIED_NOT, sight->level, sight->now);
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

/* So much of a gain may be the mail of those that are not tried, on its way out. */
static double slack_of(Accounts *accounts, const TrialSight *sight)
{
    double passing = 0;
    EACH_ACCOUNT (it, accounts)
        passing += it->is_tried ? 0 : it->transits[TRANSIT_TIMES - 1].waiting;
    return fmin(passing, 2 * sight->swing);
}

/* What was put down to it is no evidence, and nor are the retries that the trial has caused. */
static void forgive(Accounts *accounts, const TrialSight *sight)
{
    EACH_ACCOUNT (it, accounts)
        if (it->has_turn && it->is_tried) {
            it->shares[STORE_QUEUE].surplus = 0;
            it->shares[STORE_QUEUE].spent = -sight->scale / 8;
        }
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

static void clear(Trial *trial, Accounts *accounts, const TrialSight *sight, double gain)
{
    forgive(accounts, sight);
    trial->cleared_part = fmax(trial->cleared_part, part_at_most(gain, trial->turn.own, sight));
    end_turn(&trial->turn, accounts, TRIED_LEAVES, sight->level, sight->now);
}

/* Some of the cleared senders' mail may stay. Where that could be the gain, the sender stays
 * stopped until it is seen what the queue gains without it. */
static void end_settling(Trial *trial, Accounts *accounts, const TrialSight *sight, double least)
{
    Turn *turn = &trial->turn;
    const double gain = gain_of(turn, sight);
    if (gain >= least + turn->of_cleared *
                            (trial->cleared_part > 0 ? trial->cleared_part : CLEARED_PART_MOST)) {
        end_turn(turn, accounts, TRIED_STAYS, sight->level, sight->now);
        return;
    }
    turn->phase = TURN_COMPARING;
    turn->compared =
        (Comparison){gain, turn->of_cleared, least, sight->now + 2 * (sight->now - turn->began_at)};
}

/* A turn that paused early, and shows too little, is taken again in full. */
static void compare(Trial *trial, Accounts *accounts, const TrialSight *sight, bool has_sample)
{
    Turn *turn = &trial->turn;
    const Comparison *with = &turn->compared;
    const double times = turn->of_cleared / with->of_cleared - 1;
    if (times < 1.5 && sight->now < with->ends_at)
        return;
    const double without = fmax(0, gain_of(turn, sight) - with->gain);
    const double own_gain = with->gain - without / fmax(times, 0.5);
    if (times >= 0.5)
        trial->cleared_part = part_at_most(without, times * with->of_cleared, sight);
    if (times >= 0.5 && own_gain >= fmax(with->least * (has_sample ? 1 : 1.5), with->gain / 3))
        end_turn(turn, accounts, TRIED_STAYS, sight->level, sight->now);
    else if (times >= 0.5 && has_sample)
        clear(trial, accounts, sight, own_gain);
    else
        open_turn(turn, accounts, (Turn){.is_given = true, .has_paused = true}, sight->level,
                  sight->now);
}

/* A turn pauses early for a gain, so that a fast sender adds little. */
static void follow_turn(Trial *trial, Accounts *accounts, const TrialSight *sight)
{
    Turn *turn = &trial->turn;
    if (count_mail(turn, accounts) > 0 && turn->phase == TURN_SENDING)
        turn->since = sight->now;
    const double gain = gain_of(turn, sight), smallest = smallest_sample(turn, accounts);
    const double tenth = turn->messages / 10 * smallest / fmax(turn->own, 1);
    const double least = fmax(fmax(sight->scale / 50, tenth),
                              trial->rest_leaves ? 0 : fmin(turn->rest, turn->messages * 3 / 4));
    const bool stays = gain >= least + (turn->is_given ? 0 : slack_of(accounts, sight));
    const bool has_sample = turn->own >= sight->scale / 5;
    const bool is_told =
        stays &&
        (has_sample || (!turn->has_paused &&
                        fmin(turn->own, gain) >= (turn->is_given ? sight->scale / 20 : least)));
    if (turn->phase == TURN_COMPARING) {
        compare(trial, accounts, sight, has_sample);
    } else if (has_sample && smallest >= sight->scale * 3 / 20 && gain < least) {
        clear(trial, accounts, sight, gain);
    } else if (turn->phase == TURN_SETTLING) {
        if (!stays)
            turn->phase = TURN_SENDING;
        else if (sight->now >= turn->since + SETTLES_MS)
            end_settling(trial, accounts, sight, least);
    } else if (is_told && turn->is_given) {
        turn->phase = TURN_SETTLING;
        turn->has_paused = true;
    } else if (is_told) {
        try_another(trial, accounts, sight->level, sight->now);
    } else if (sight->now >= turn->since + IDLE_MS) {
        let_idle_go(trial, accounts, sight);
    }
}

void trial_watch(Trial *trial, Accounts *accounts, const TrialSight *sight)
{
    const double level = sight->level, scale = sight->scale;
    const uint64_t now = sight->now;
    EACH_ACCOUNT (it, accounts) {
        it->is_idle &= it->messages == 0;
        /* A wrong acquittal shows as a rise that goes on. */
        it->outcome_level = trial->turn.is_given ? level : it->outcome_level;
        if ((!trial->is_on && now >= it->outcome_at + HEAVY_PERIOD_MS) ||
            (it->outcome == TRIED_LEAVES && level > it->outcome_level + scale / 4))
            it->outcome = TRIED_NOT;
    }
    if (!trial->is_on)
        return;
    EACH_ACCOUNT (it, accounts)
        trial->level += it->is_tried ? it->shares[STORE_QUEUE].fresh : 0;
    trial->level = trial->turn.is_given ? level : fmin(trial->level, level);
    if (level > trial->level + scale / 16 + slack_of(accounts, sight)) {
        try_another(trial, accounts, level, now);
    } else if (trial->turn.phase != TURN_NONE) {
        follow_turn(trial, accounts, sight);
    } else {
        count_mail(&trial->turn, accounts);
        if (now >= trial->turn.since + SETTLES_MS)
            begin_turn(trial, accounts, level, now);
    }
}

void trial_choose(Trial *trial, Accounts *accounts, const StoreSight *sight, bool is_due,
                  uint64_t now)
{
    double likeliest = 0;
    bool has_any = false, has_changed = false, has_named = false, has_waiting = false;
    EACH_ACCOUNT (it, accounts) {
        likeliest = fmax(likeliest, is_open(it) ? it->part : 0);
        has_named |= it->is_tried && it->fills[STORE_QUEUE];
        has_waiting |= it->is_tried && is_open(it);
    }
    /* Whoever is left needs a case of its own. */
    if (!trial->is_on || (has_named && !has_waiting && !trial->is_firm))
        *trial = (Trial){.is_on = is_due, .level = sight->amount};
    EACH_ACCOUNT (it, accounts) {
        const bool is_likely = it->part > 0 && it->part >= likeliest / 2 &&
                               it->shares[STORE_QUEUE].surplus >= sight->scale / 8;
        const bool is_tried = trial->is_on && sight->is_short && is_open(it) &&
                              (trial->is_firm ? it->is_tried : is_likely);
        has_changed |= it->has_turn ? !is_open(it) || is_tried != it->is_tried
                                    : is_tried != it->is_tried && !it->fills[STORE_QUEUE];
        has_any |= sight->is_short && is_open(it);
        it->is_tried = is_tried;
    }
    if (has_changed || !has_any)
        end_turn(&trial->turn, accounts, TRIED_NOT, sight->amount, now);
    trial->is_on &= has_any;
}
