#include "monitor/senders/stayers.h"

#include <math.h>

/* Long enough to remember who began first. */
#define MEMORY_MS (30 * MINUTE)
/* A count is always out by a message or two. */
#define SLACK 2.0
/* A set is as good as the best within twice its misfit, and this much of the rise. */
#define AS_GOOD 0.02

enum { EVERYONE = STAYER_SETS - 1 };

static const uint64_t transit_ms[TRANSIT_TIMES] = {0, 2 * SECOND, 5 * SECOND, 15 * SECOND};

/* For each set, what it has brought, and the rise to expect if just its mail stays. */
typedef struct {
    double brought[UNIT_COUNT][STAYER_SETS];
    double expected[MODEL_COUNT][STAYER_SETS];
} Sums;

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

/* The newcomer had no part in the past, so a set fits that as well with it as without. */
static void give_seat(Stayers *stayers, size_t seat, size_t index)
{
    stayers->seats[seat] = index + 1;
    for (size_t model = 0; model < MODEL_COUNT; model++)
        for (unsigned set = 0; set < STAYER_SETS; set++) {
            double *misfits = stayers->misfits[model];
            misfits[set] = fmin(misfits[set], misfits[set ^ 1U << seat]);
        }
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
        for (size_t seat = 0; seat < STAYERS_MOST; seat++) {
            is_seated |= stayers->seats[seat] == i + 1;
            if (claim_to(stayers, accounts, seat) < claim_to(stayers, accounts, weakest))
                weakest = seat;
        }
        if (!is_seated && flow > 2 * claim_to(stayers, accounts, weakest))
            give_seat(stayers, weakest, i);
    }
}

static void add_up(Sums *sums, const Stayers *stayers, const Accounts *accounts)
{
    for (size_t model = 0; model < MODEL_COUNT; model++) {
        double *brought = sums->brought[model % UNIT_COUNT], *expected = sums->expected[model];
        double passing[STAYERS_MOST];
        brought[0] = expected[0] = 0;
        for (size_t seat = 0; seat < STAYERS_MOST; seat++) {
            const size_t place = stayers->seats[seat];
            passing[seat] = place > 0 ? transit_of(&accounts->all[place - 1], model).rise : 0;
            expected[0] += passing[seat];
        }
        for (size_t seat = 0; seat < STAYERS_MOST; seat++) {
            const double flow = flow_at(stayers, accounts, seat, model % UNIT_COUNT);
            for (unsigned set = 0; set < 1U << seat; set++) {
                brought[set | 1U << seat] = brought[set] + flow;
                expected[set | 1U << seat] = expected[set] + flow - passing[seat];
            }
        }
    }
}

typedef struct {
    size_t model;
    unsigned set;
} Fit;

static Fit fit_best(Stayers *stayers, const Sums *sums, double rise, uint64_t elapsed_ms)
{
    const double weight = fmin(1, (double)elapsed_ms / (double)MEMORY_MS);
    Fit best = {0, 0};
    for (size_t model = 0; model < MODEL_COUNT; model++)
        for (unsigned set = 0; set < STAYER_SETS; set++) {
            double *misfit = &stayers->misfits[model][set];
            *misfit += (fabs(rise - sums->expected[model][set]) - *misfit) * weight;
            if (*misfit < stayers->misfits[best.model][best.set])
                best = (Fit){model, set};
        }
    return best;
}

static bool is_close(double misfit, double stays, double leaves)
{
    return misfit < fmin(stays / 4, leaves / 8);
}

bool stayers_step(Stayers *stayers, Accounts *accounts, double rise, double material,
                  uint64_t elapsed_ms)
{
    Sums all_sums;
    follow_messages(accounts, elapsed_ms);
    seat_the_busiest(stayers, accounts);
    add_up(&all_sums, stayers, accounts);
    const Fit best = fit_best(stayers, &all_sums, rise, elapsed_ms);
    const double *sums = all_sums.brought[best.model % UNIT_COUNT];
    const double *misfits = stayers->misfits[best.model % UNIT_COUNT];
    const double stays = sums[best.set], leaves = sums[EVERYONE] - stays;
    const double least = stayers->misfits[best.model][best.set];
    const bool fits_now =
        is_close(fabs(rise - all_sums.expected[best.model][best.set]) - SLACK, stays, leaves);
    /* One count that is out must not undo what half an hour has shown. */
    const bool is_plain = fits_now || is_close(least, misfits[0], misfits[EVERYONE]);

    /* The empty set's misfit is the rise itself, so a flood of seconds is judged as finely. */
    const double margin = misfits[0] * (AS_GOOD + SLACK / 4 / fmax(rise, misfits[0] + SLACK));
    unsigned in_any = 0, in_each = EVERYONE;
    for (size_t model = 0; model < MODEL_COUNT; model++)
        for (unsigned set = 0; set < STAYER_SETS; set++)
            if (stayers->misfits[model][set] <= 2 * least + margin) {
                in_any |= set;
                in_each &= set;
            }

    EACH_ACCOUNT (it, accounts) {
        it->staying = 0;
        it->passing = transit_of(it, best.model).waiting;
        /* Only evidence ends a doubt that matters, and not time. */
        it->is_doubted &= it->in_doubt >= material;
    }
    for (size_t seat = 0; seat < STAYERS_MOST; seat++) {
        if (stayers->seats[seat] == 0)
            continue;
        Account *it = &accounts->all[stayers->seats[seat] - 1];
        const bool goes_by_fit = is_plain || it->is_doubted;
        it->is_doubted = goes_by_fit && in_any & ~in_each & 1U << seat;
        if (!goes_by_fit || best.set & 1U << seat) {
            it->staying = sums[1U << seat];
            it->passing = 0;
        }
    }
    return fits_now && leaves >= rise / 4 + 5 * SLACK;
}
