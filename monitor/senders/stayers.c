#include "monitor/senders/stayers.h"

#include <math.h>

/* Long enough to remember who began first. */
#define MEMORY_MS (30 * MINUTE)
#define REFIT_MS (30 * SECOND)
/* A count is always out by a message or two. */
#define SLACK 2.0
/* A set is as good as the best within twice its misfit, and this much of the rise. */
#define AS_GOOD 0.02

enum { EVERYONE = FIT_SETS - 1 };

static const uint64_t transit_ms[TRANSIT_TIMES] = {0, 2 * SECOND, 5 * SECOND, 15 * SECOND,
                                                   40 * SECOND};

static void follow_messages(Accounts *accounts, uint64_t elapsed_ms)
{
    const double kept = fmax(0, 1 - (double)elapsed_ms / (double)HEAVY_PERIOD_MS);
    /* With the first time, none ever waits. */
    for (size_t i = 1; i < TRANSIT_TIMES; i++) {
        const double times = (double)max_u64(elapsed_ms, 1) / (double)transit_ms[i];
        const double of_earlier = exp(-times), of_new = (1 - of_earlier) / times;
        EACH_ACCOUNT (it, accounts) {
            const Transit was = it->transits[i];
            const double waiting = was.waiting * of_earlier + (double)it->messages * of_new;
            it->transits[i] = (Transit){waiting, was.rise * kept + waiting - was.waiting};
        }
    }
    EACH_ACCOUNT (it, accounts)
        it->recent_messages = it->recent_messages * kept + (double)it->messages;
}

static Transit transit_of(const Account *it, size_t model)
{
    const Transit messages = it->transits[model / UNIT_COUNT];
    const double each = model % UNIT_COUNT == UNIT_MESSAGE
                            ? 1
                            : it->shares[STORE_QUEUE].recent / fmax(it->recent_messages, 1);
    return (Transit){messages.waiting * each, messages.rise * each};
}

/* What it has brought in about ten minutes, beyond its usual. */
static double flow_of(const Account *it, QueueUnit unit)
{
    return it->unusual *
           (unit == UNIT_MESSAGE ? it->recent_messages : it->shares[STORE_QUEUE].recent);
}

static double flow_at(const Stayers *stayers, const Accounts *accounts, size_t seat, QueueUnit unit)
{
    const size_t place = stayers->seats[seat];
    return place > 0 ? flow_of(&accounts->all[place - 1], unit) : 0;
}

static void give_seat(Stayers *stayers, size_t seat, size_t index)
{
    stayers->seats[seat] = index + 1;
    for (size_t model = 0; model < MODEL_COUNT; model++)
        fit_vacate(&stayers->moments[model], seat, stayers->best.fit.parts[seat]);
    stayers->best.fit.parts[seat] = 0;
    stayers->best_age_ms = REFIT_MS;
}

/* One in doubt keeps its seat, or the others would seem to be proved guilty by its going. */
static double claim_to(const Stayers *stayers, const Accounts *accounts, size_t seat)
{
    const size_t place = stayers->seats[seat];
    return fmax(flow_at(stayers, accounts, seat, UNIT_RECIPIENT),
                place > 0 ? accounts->all[place - 1].in_doubt : 0);
}

static void seat_the_busiest(Stayers *stayers, const Accounts *accounts)
{
    for (size_t i = 0; i < accounts->count; i++) {
        const double flow = flow_of(&accounts->all[i], UNIT_RECIPIENT);
        if (flow < 1)
            continue;
        size_t weakest = 0;
        bool is_seated = false;
        for (size_t seat = 0; seat < FIT_SEATS; seat++) {
            is_seated |= stayers->seats[seat] == i + 1;
            if (claim_to(stayers, accounts, seat) < claim_to(stayers, accounts, weakest))
                weakest = seat;
        }
        if (!is_seated && flow > 2 * claim_to(stayers, accounts, weakest))
            give_seat(stayers, weakest, i);
    }
}

/* This step, by one model. Mail on its way out is in neither figure. */
typedef struct {
    double flows[FIT_SEATS], rise;
} Observation;

static Observation observe(const Stayers *stayers, const Accounts *accounts, size_t model,
                           double rise)
{
    Observation seen = {.rise = rise};
    for (size_t seat = 0; seat < FIT_SEATS; seat++) {
        const size_t place = stayers->seats[seat];
        const double passing = place > 0 ? transit_of(&accounts->all[place - 1], model).rise : 0;
        seen.flows[seat] = flow_at(stayers, accounts, seat, model % UNIT_COUNT) - passing;
        seen.rise -= passing;
    }
    return seen;
}

static unsigned seats_with(const Stayers *stayers, const Accounts *accounts, TrialOutcome outcome)
{
    unsigned seats = 0;
    for (size_t seat = 0; seat < FIT_SEATS; seat++)
        if (stayers->seats[seat] > 0 && accounts->all[stayers->seats[seat] - 1].outcome == outcome)
            seats |= 1U << seat;
    return seats;
}

/* The rest are too small to explain anything, and each would double the work. */
static unsigned seats_that_matter(const Stayers *stayers, const Accounts *accounts, double rise)
{
    const Moments *moments = &stayers->moments[UNIT_RECIPIENT];
    unsigned seats = 0;
    for (size_t seat = 0; seat < FIT_SEATS; seat++) {
        const size_t place = stayers->seats[seat];
        const bool matters =
            flow_at(stayers, accounts, seat, UNIT_RECIPIENT) > fmax(rise / 16, 4 * SLACK) ||
            sqrt(moments->xx[seat][seat]) > fmax(sqrt(moments->yy) / 16, 4 * SLACK);
        seats |=
            place > 0 && (matters || accounts->all[place - 1].is_much_doubted) ? 1U << seat : 0;
    }
    return seats;
}

/* Misfits that differ by less are as good. The empty set's is the rise itself, so a flood of
 * seconds is judged as finely. And no model has mail leave just as it does, which can hide the
 * moment at which a second burst began. */
static double margin_of(const Stayers *stayers, const Accounts *accounts, double rise)
{
    const double of_none = fit_whole(stayers->moments, 0).misfit;
    double passing = 0, largest = 0;
    for (size_t seat = 0; seat < FIT_SEATS; seat++) {
        const size_t place = stayers->seats[seat];
        const double waiting =
            place > 0 ? accounts->all[place - 1].transits[TRANSIT_2_S].waiting : 0;
        passing += waiting;
        largest = fmax(largest, waiting);
    }
    return of_none * (AS_GOOD + SLACK / 4 / fmax(rise, of_none + SLACK)) + (passing - largest) / 8;
}

/* Parts can be bent to fit, so they must fit better than whole flows do, and the more so the more
 * they are. */
static double cost_of(const Fit *partly, double margin)
{
    double count = 0;
    for (size_t seat = 0; seat < FIT_SEATS; seat++)
        count += partly->parts[seat] > 0;
    return partly->misfit * (1 + count / 10) + margin * (2 + count) / 20;
}

/* A set must agree with what the trials have shown. */
static BestFit find(const Stayers *stayers, const Accounts *accounts, double rise)
{
    const double margin = margin_of(stayers, accounts, rise);
    const unsigned staying = seats_with(stayers, accounts, TRIED_STAYS),
                   open = seats_with(stayers, accounts, TRIED_NOT) &
                          seats_that_matter(stayers, accounts, rise);
    double misfits[FIT_SETS], least = HUGE_VAL, lowest = HUGE_VAL;
    BestFit best = {0};
    for (unsigned set = 0; set < FIT_SETS; set++) {
        misfits[set] = HUGE_VAL;
        for (size_t model = 0; model < MODEL_COUNT && (set & ~open) == staying; model++) {
            const Moments *moments = &stayers->moments[model];
            const Fit whole = fit_whole(moments, set), partly = fit_partly(moments, set);
            const double cost = fmin(whole.misfit, cost_of(&partly, margin));
            misfits[set] = fmin(misfits[set], partly.misfit - fit_chance(moments, &partly));
            least = fmin(least, partly.misfit);
            if (cost < lowest)
                best = (BestFit){model, cost < whole.misfit ? partly : whole,
                                 .is_whole = cost >= whole.misfit};
            lowest = fmin(lowest, cost);
        }
    }
    best.in_each = EVERYONE;
    for (unsigned set = 0; set < FIT_SETS; set++)
        if (misfits[set] <= 2 * least + margin) {
            best.in_any |= set;
            best.in_each &= set;
        }
    return best;
}

/* The search is costly, and a few more messages, come or on their way out, hardly change it. */
static void refit(Stayers *stayers, Accounts *accounts, const StayersSight *sight, bool has_fit)
{
    stayers->best_age_ms += sight->elapsed_ms;
    EACH_ACCOUNT (it, accounts)
        stayers->best_age_messages +=
            it->messages + (uint64_t)(it->transits[TRANSIT_15_S].waiting / 16);
    if (has_fit && !sight->has_trial && stayers->best_age_ms < REFIT_MS &&
        (double)stayers->best_age_messages < fmax(sight->rise / 32, 10 * SLACK))
        return;
    stayers->best = has_fit ? find(stayers, accounts, sight->rise) : (BestFit){0};
    stayers->best_age_ms = has_fit ? 0 : REFIT_MS;
    stayers->best_age_messages = 0;
}

static bool is_close(double misfit, double stays, double leaves)
{
    return misfit < fmin(stays / 4, leaves / 8);
}

typedef struct {
    bool is_plain; /* the best fit is a good one */
    bool is_tight; /* and has been all along */
    bool much_leaves;
    bool has_cleared; /* a turn has, and may have missed some of the rise */
} Quality;

static Quality quality_of(const Stayers *stayers, const Accounts *accounts, const BestFit *best,
                          double rise)
{
    const QueueUnit unit = best->model % UNIT_COUNT;
    const Observation seen = observe(stayers, accounts, best->model, rise);
    double stays = 0, leaves = 0, miss = seen.rise;
    for (size_t seat = 0; seat < FIT_SEATS; seat++) {
        const double flow = flow_at(stayers, accounts, seat, unit), part = best->fit.parts[seat];
        stays += flow * part;
        leaves += flow * (1 - part);
        miss -= seen.flows[seat] * part;
    }
    const double of_none = fit_whole(&stayers->moments[unit], 0).misfit;
    const bool fits_now = is_close(fabs(miss) - SLACK, stays, leaves);
    /* One count that is out must not undo what half an hour has shown. */
    const bool has_fitted =
        is_close(best->fit.misfit, of_none, fit_whole(&stayers->moments[unit], EVERYONE).misfit);
    const bool is_tight = best->fit.misfit < of_none / 12 + 5 * SLACK;
    return (Quality){fits_now || has_fitted, is_tight,
                     best->is_whole && fits_now && leaves >= rise / 4 + 5 * SLACK,
                     seats_with(stayers, accounts, TRIED_LEAVES) != 0};
}

/* Where no fit is good and no turn has told, all of everyone's mail may have stayed. */
static void apply(const BestFit *best, size_t seat, Quality quality, bool awaits_turn, Account *it)
{
    const bool is_plain = quality.is_plain;
    const bool goes_by_fit =
        is_plain || it->is_doubted || quality.has_cleared || it->outcome != TRIED_NOT;
    const bool is_possible = best->in_any & 1U << seat,
               is_needed = best->in_each & 1U << seat && !awaits_turn;
    it->is_doubted = goes_by_fit && is_possible && !is_needed;
    it->is_shown = is_plain && is_needed;
    it->is_seen_to_leave = is_plain && !is_possible;
    it->part = best->fit.parts[seat];
    it->stays_whole = quality.is_tight && it->part >= 11.0 / 12;
    it->staying = flow_of(it, best->model % UNIT_COUNT) * (goes_by_fit ? it->part : 1);
    it->passing *= goes_by_fit ? 1 - it->part : 0;
}

/* True if this seat's part may stand in for a part of another's mail that is too small to be
 * fitted, or to have shown in its turn. */
static bool may_stand_in(const Stayers *stayers, const Accounts *accounts, size_t seat,
                         bool is_clearing_close)
{
    const double part = stayers->best.fit.parts[seat];
    const QueueUnit unit = stayers->best.model % UNIT_COUNT;
    const double staying = flow_at(stayers, accounts, seat, unit) * part;
    const unsigned cleared = seats_with(stayers, accounts, TRIED_LEAVES);
    unsigned larger = 0;
    for (size_t other = 0; other < FIT_SEATS; other++)
        if (other != seat && flow_at(stayers, accounts, other, unit) > 8 * staying)
            larger |= 1U << other;
    return part < 0.25 ? (larger | cleared) != 0 : is_clearing_close && (larger & cleared) != 0;
}

/* False if the rise is more than everyone else has brought. `recent` is all the mail. */
static bool could_be_others(const Account *it, double rise, double recent)
{
    return rise - it->transits[TRANSIT_15_S].waiting <
           (recent - it->shares[STORE_QUEUE].recent) * 9 / 8;
}

bool stayers_step(Stayers *stayers, Accounts *accounts, const StayersSight *sight)
{
    const double weight = fmin(1, (double)sight->elapsed_ms / (double)MEMORY_MS);
    follow_messages(accounts, sight->elapsed_ms);
    seat_the_busiest(stayers, accounts);
    for (size_t model = 0; model < MODEL_COUNT; model++) {
        const Observation seen = observe(stayers, accounts, model, sight->rise);
        fit_add(&stayers->moments[model], seen.flows, seen.rise, weight);
    }
    const bool needs_fit = !sight->is_in_turn && !sight->is_followed;
    /* With no rise there is no evidence either way. */
    const bool has_fit =
        needs_fit && fmax(sight->rise, fit_whole(stayers->moments, 0).misfit) > SLACK;
    refit(stayers, accounts, sight, has_fit);
    const BestFit best = stayers->best;
    const Quality quality = quality_of(stayers, accounts, &best, sight->rise);
    size_t doubted = 0;
    double recent = 0;
    EACH_ACCOUNT (it, accounts) {
        doubted += it->is_much_doubted;
        recent += it->shares[STORE_QUEUE].recent;
        it->staying = it->part = 0;
        it->passing = transit_of(it, best.model).waiting;
        it->is_shown = it->is_seen_to_leave = it->stays_whole = false;
        /* Only evidence ends a doubt that matters, and not time. */
        it->is_doubted &= it->in_doubt >= sight->material && needs_fit;
    }
    for (size_t seat = 0; seat < FIT_SEATS; seat++) {
        if (stayers->seats[seat] == 0)
            continue;
        Account *it = &accounts->all[stayers->seats[seat] - 1];
        /* The fit is easily misled as senders are stopped, so only a turn shows one of several. */
        const bool is_one_of_several = it->is_tried && (sight->is_trial_firm || doubted > 1);
        const bool awaits_turn =
            it->outcome == TRIED_NOT &&
            (is_one_of_several ||
             may_stand_in(stayers, accounts, seat, sight->is_clearing_close)) &&
            ((it->has_turn && sight->is_turn_used) || could_be_others(it, sight->rise, recent));
        if (has_fit)
            apply(&best, seat, quality, awaits_turn, it);
        else if (sight->is_in_turn)
            it->staying = flow_of(it, UNIT_RECIPIENT);
    }
    stayers->has_doubt = false;
    EACH_ACCOUNT (it, accounts) {
        /* A crowd is many people, so it is tried only for as much as could name it. */
        const double least = sight->material * (account_is_crowd(it->key.kind) ? 2 : 0.5);
        it->is_much_doubted = it->is_doubted && it->in_doubt >= least;
        stayers->has_doubt |= it->is_much_doubted;
    }
    return quality.much_leaves;
}
