#include "monitor/senders/batches.h"

#include <math.h>

static size_t place_of(const Batches *batches, size_t age)
{
    return (batches->newest + BATCHES_KEPT - age) % BATCHES_KEPT;
}

void batches_step(Batches *batches, Accounts *accounts, double size, uint64_t time)
{
    batches->full = size;
    /* The first has no beginning: mail from before it shows as a queue that is too long. */
    if (batches->began_at[batches->newest] == 0)
        batches->began_at[batches->newest] = 1;
    EACH_ACCOUNT (it, accounts) {
        it->batches[batches->newest] += (float)it->shares[STORE_QUEUE].fresh;
        batches->size += it->shares[STORE_QUEUE].fresh;
    }
    if (batches->size == 0 || batches->size < size)
        return;
    batches->newest = (batches->newest + 1) % BATCHES_KEPT;
    batches->began_at[batches->newest] = time;
    batches->size = 0;
    EACH_ACCOUNT (it, accounts)
        it->batches[batches->newest] = 0;
}

/* How many batches, from the newest, hold all the mail since then; or 0. It goes from the oldest,
   since a clock that is set back gives a later batch an earlier time. */
static size_t count_since(const Batches *batches, uint64_t since)
{
    size_t count = 0;
    for (size_t age = BATCHES_KEPT; age-- > 0;) {
        const uint64_t began_at = batches->began_at[place_of(batches, age)];
        if (began_at > since)
            break;
        count = began_at > 0 ? age + 1 : 0;
    }
    return count;
}

double batches_weigh(Batches *batches, Accounts *accounts, uint64_t oldest_at, double level)
{
    const size_t count = count_since(batches, oldest_at);
    double total = 0, in_seconds = 0;
    EACH_ACCOUNT (it, accounts) {
        it->since_oldest = 0;
        for (size_t age = 0; age < count; age++)
            it->since_oldest += it->batches[place_of(batches, age)];
        total += it->since_oldest;
        in_seconds += it->transits[TRANSIT_15_S].waiting;
    }
    /* The dates are out by a batch and some seconds. A server that makes its files anew at each try
     * would now and then seem to be in order. */
    const double slack = 2 * batches->full;
    const bool is_in_order = total >= level * 7 / 8 && total <= level * 5 / 4 + slack + in_seconds;
    batches->is_out_of_order = level >= slack && (batches->is_out_of_order || !is_in_order);
    const bool has_moved = batches->oldest_at > 0 && oldest_at != batches->oldest_at;
    batches->is_in_turn =
        level >= slack && !batches->is_out_of_order && (batches->is_in_turn || has_moved);
    batches->oldest_at = level >= slack ? oldest_at : 0;
    if (is_in_order && !batches->is_out_of_order && total > 0)
        return fmin(1, level / total);
    EACH_ACCOUNT (it, accounts)
        it->since_oldest = HUGE_VAL;
    return 0;
}
