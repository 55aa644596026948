#include "monitor/senders/trial.h"

#include <math.h>

/* The mail of one that was just deferred may be leaving for so long, and hide another's that stays.
 */
#define DRAINS_MS (26 * SECOND)
/* Fewer messages do not show whether the others' mail leaves. */
#define REST_LEAST 20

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

/* Those in doubt that still send have the first turn together, so they need not be deferred. A much
 * smaller one would keep the others waiting. */
static void give_next_turn(Trial *trial, Accounts *accounts, const TrialSight *sight)
{
    Account *first = NULL;
    bool has_untried = false;
    double largest = 0;
    EACH_ACCOUNT (it, accounts)
        largest = fmax(largest, it->is_tried ? it->in_doubt : 0);
    if (trial->turn.rest >= REST_LEAST)
        trial->beside.rest_leaves = sight->level - trial->level < trial->turn.rest / 4;
    EACH_ACCOUNT (it, accounts) {
        it->has_turn = is_untried(it) && it->in_doubt >= largest / 4;
        has_untried |= it->has_turn;
        if (it->is_tried && it->outcome == TRIED_NOT && goes_before(it, first))
            first = it;
    }
    if (!has_untried && !first)
        return;
    turn_begin(&trial->turn, accounts, !has_untried, sight);
    if (has_untried)
        return;
    first->has_turn = trial->is_firm = true;
    first->turn_at = sight->now;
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
    if (next) {
        next->is_tried = true;
        trial->drained_at = now + DRAINS_MS;
    }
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

/* What was put down to it is no evidence, and nor are the retries that the trial has caused. */
static void forgive(Accounts *accounts, const TrialSight *sight)
{
    EACH_ACCOUNT (it, accounts)
        if (it->has_turn) {
            it->shares[STORE_QUEUE].surplus = 0;
            it->shares[STORE_QUEUE].spent = -sight->scale / 8;
        }
}

static void follow_turn(Trial *trial, Accounts *accounts, const TrialSight *sight)
{
    Turn *turn = &trial->turn;
    const TurnResult result = turn_follow(turn, &trial->beside, accounts, sight);
    if (result == TURN_MAIL_LEAVES) {
        /* Its mail took so long to leave, and as much will now be on its way out. */
        trial->steady_at = sight->now + 3 * (sight->now - turn->since) / 2;
        forgive(accounts, sight);
        end_turn(turn, accounts, TRIED_LEAVES, sight->level, sight->now);
    } else if (result == TURN_MAIL_STAYS && turn->is_given) {
        end_turn(turn, accounts, TRIED_STAYS, sight->level, sight->now);
    } else if (result == TURN_MAIL_STAYS || result == TURN_OVERRUN) {
        try_another(trial, accounts, sight->level, sight->now);
    } else if (result == TURN_UNUSED) {
        let_idle_go(trial, accounts, sight);
    } else if (turn->phase == TURN_NONE &&
               sight->now >= max_u64(trial->steady_at, trial->drained_at) &&
               turn_is_settled(turn, sight->now)) {
        give_next_turn(trial, accounts, sight);
    }
}

void trial_watch(Trial *trial, Accounts *accounts, const TrialSight *sight)
{
    const double level = sight->level, scale = sight->scale;
    const uint64_t now = sight->now;
    const bool is_expected = trial->turn.is_given || now < trial->steady_at;
    EACH_ACCOUNT (it, accounts) {
        it->is_idle &= it->messages == 0;
        /* A wrong acquittal shows as a rise that goes on. */
        it->outcome_level =
            is_expected && trial->turn.phase != TURN_COMPARING ? level : it->outcome_level;
        if ((!trial->is_on && now >= it->outcome_at + HEAVY_PERIOD_MS) ||
            (it->outcome == TRIED_LEAVES && level > it->outcome_level + scale / 4))
            it->outcome = TRIED_NOT;
    }
    if (!trial->is_on)
        return;
    /* Mail that got in after a hold tells against nobody else. */
    EACH_ACCOUNT (it, accounts)
        trial->level += it->is_tried ? it->shares[STORE_QUEUE].fresh : 0;
    trial->level = is_expected ? level : fmin(trial->level, level);
    if (level > trial->level + scale / 16 + turn_slack(accounts, sight))
        try_another(trial, accounts, level, now);
    else
        follow_turn(trial, accounts, sight);
}

Trial trial_resumed(double level, uint64_t now)
{
    return (Trial){.is_on = true, .is_firm = true, .level = level, .turn.since = now};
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
    if (!trial->is_on || !sight->can_hold || (has_named && !has_waiting && !trial->is_firm))
        *trial = (Trial){.is_on = is_due && sight->can_hold, .level = sight->amount};
    EACH_ACCOUNT (it, accounts) {
        const bool is_likely = it->part > 0 && it->part >= likeliest / 2 &&
                               it->shares[STORE_QUEUE].surplus >= sight->scale / 8;
        const bool is_tried = trial->is_on && sight->is_short && is_open(it) &&
                              (trial->is_firm ? it->is_tried : is_likely);
        has_changed |= it->has_turn ? !is_open(it) || is_tried != it->is_tried
                                    : is_tried != it->is_tried && !it->fills[STORE_QUEUE];
        trial->drained_at = is_tried && !it->is_tried ? now + DRAINS_MS : trial->drained_at;
        has_any |= sight->is_short && is_open(it);
        it->is_tried = is_tried;
    }
    if (has_changed || !has_any)
        end_turn(&trial->turn, accounts, TRIED_NOT, sight->amount, now);
    trial->is_on &= has_any;
}
