#include "monitor/senders/batches.h"

#include <math.h>

static size_t place_of(const Batches *batches, size_t age)
{
    return (batches->newest + BATCHES_KEPT - age) % BATCHES_KEPT;
}

void batches_step(Batches *batches, Accounts *accounts, double size, uint64_t now)
{
    if (batches->began_at[batches->newest] == 0)
        batches->began_at[batches->newest] = now;
    EACH_ACCOUNT (it, accounts) {
        it->batches[batches->newest] += (float)it->shares[STORE_QUEUE].fresh;
        batches->size += it->shares[STORE_QUEUE].fresh;
    }
    if (batches->size == 0 || batches->size < size)
        return;
    batches->newest = (batches->newest + 1) % BATCHES_KEPT;
    batches->began_at[batches->newest] = now;
    batches->size = 0;
    EACH_ACCOUNT (it, accounts)
        it->batches[batches->newest] = 0;
}

/* How many batches, from the newest, hold all the mail since then; or 0. */
static size_t count_since(const Batches *batches, uint64_t since)
{
    for (size_t age = 0; age < BATCHES_KEPT; age++) {
        const uint64_t began_at = batches->began_at[place_of(batches, age)];
        if (began_at > 0 && began_at <= since)
            return age + 1;
    }
    return 0;
}

double batches_weigh(const Batches *batches, Accounts *accounts, uint64_t oldest_at, double level)
{
    const size_t count = count_since(batches, oldest_at);
    double total = 0;
    EACH_ACCOUNT (it, accounts) {
        it->since_oldest = 0;
        for (size_t age = 0; age < count; age++)
            it->since_oldest += it->batches[place_of(batches, age)];
        total += it->since_oldest;
    }
    /* With less, the dates are wrong, or much mail is not seen. */
    if (total > 0 && total >= level * 7 / 8)
        return fmin(1, level / total);
    EACH_ACCOUNT (it, accounts)
        it->since_oldest = HUGE_VAL;
    return 0;
}
