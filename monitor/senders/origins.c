#include "monitor/senders/origins.h"

#include <math.h>

#define EACH_ORIGIN(it, origins)                                                                   \
    for (MailOrigin * (it) = (origins)->all; (it) < (origins)->all + ORIGINS_MOST; (it)++)
#define EACH_PLACE(it, origins)                                                                    \
    for (MailOrigin * (it) = (origins)->all + ORIGIN_POOLS; (it) < (origins)->all + ORIGINS_MOST;  \
         (it)++)

Provenance provenance_of(uint64_t address, AddressAge age)
{
    return (Provenance){(uint32_t)(address >> 32) | UINT32_C(1) << 31, age};
}

static size_t index_of(const Origins *origins, Provenance from)
{
    for (size_t i = ORIGIN_POOLS; i < ORIGINS_MOST; i++)
        if (origins->all[i].from.tag == from.tag)
            return i;
    return from.age;
}

MailOrigin *origins_find(Origins *origins, Provenance from)
{
    return &origins->all[index_of(origins, from)];
}

/* The place that matters least; or NULL. The likeliest owner keeps its own, however many come. */
static MailOrigin *spare_place(Origins *origins)
{
    MailOrigin *owner = NULL, *least = NULL;
    EACH_PLACE (it, origins) {
        if (it->from.tag == 0)
            return it;
        if (it->gone > it->files && (!owner || it->gone - it->files > owner->gone - owner->files))
            owner = it;
    }
    EACH_PLACE (it, origins)
        if (it != owner && it->standing != ORIGIN_IS_DEFERRED &&
            (!least || it->amount < least->amount))
            least = it;
    return least;
}

void origins_add(Origins *origins, Provenance from, double amount)
{
    MailOrigin *it = origins_find(origins, from);
    MailOrigin *place = it->from.tag == from.tag ? NULL : spare_place(origins);
    if (place) {
        origins->all[place->from.age].amount += place->amount;
        *place = (MailOrigin){.from = from};
        it = place;
    }
    it->from.age = from.age;
    it->amount += amount;
}

void origins_begin_count(Origins *origins)
{
    EACH_ORIGIN (it, origins)
        it->files = it->passing = 0;
}

void origins_take_files(Origins *origins, double passing)
{
    double all = 0;
    EACH_ORIGIN (it, origins)
        all += it->passing;
    EACH_ORIGIN (it, origins)
        it->amount = it->files - it->passing * fmin(1, passing / fmax(all, 1));
}

static double deferred_amount(Origins *origins)
{
    double sum = 0;
    EACH_ORIGIN (it, origins)
        sum += it->standing == ORIGIN_IS_DEFERRED ? it->amount : 0;
    return sum;
}

/* What nobody is known to have brought goes to the largest, lest it be held against the next. */
void origins_estimate(Origins *origins, double held, double kept)
{
    const double deferred = deferred_amount(origins);
    double unexplained = held;
    MailOrigin *largest = origins->all;
    EACH_ORIGIN (it, origins) {
        const double room = it->standing == ORIGIN_IS_DEFERRED
                                ? held * it->amount / fmax(deferred, 1)
                                : fmax(0, held - deferred);
        it->amount -= fmax(0, it->amount - room) * (1 - kept);
        unexplained -= it->amount;
        largest = it->amount > largest->amount ? it : largest;
    }
    largest->amount += fmax(0, unexplained);
}

double origins_held_by_newcomers(const Origins *origins, double held)
{
    return fmin(origins->all[ADDRESS_NEW].amount, held);
}

static bool is_likelier(const MailOrigin *a, const MailOrigin *b)
{
    return a->from.age != b->from.age ? a->from.age < b->from.age : a->amount > b->amount;
}

/* The least known of the largest that are not deferred yet; or NULL. */
static MailOrigin *next_suspect(Origins *origins, double least)
{
    MailOrigin *suspect = NULL;
    EACH_ORIGIN (it, origins)
        least = it->standing == ORIGIN_IS_DEFERRED ? least : fmax(least, it->amount / 2);
    EACH_ORIGIN (it, origins)
        if (it->standing != ORIGIN_IS_DEFERRED && it->amount > 0 && it->amount >= least &&
            (!suspect || is_likelier(it, suspect)))
            suspect = it;
    return suspect;
}

void origins_judge(Origins *origins, double held, double least)
{
    bool has_any = false;
    for (AddressAge age = 0; age <= ADDRESS_USUAL; age++)
        origins->all[age].from = (Provenance){age, age};
    EACH_ORIGIN (it, origins) {
        if (it->gone > 0 && it->amount < least / 2)
            it->standing = ORIGIN_IS_CLEAR;
        else if (it->standing == ORIGIN_IS_CLEAR)
            it->standing = ORIGIN_IS_OPEN;
        has_any |= it->standing == ORIGIN_IS_DEFERRED;
    }
    for (; !has_any || held - deferred_amount(origins) >= least; has_any = true) {
        MailOrigin *suspect = next_suspect(origins, has_any ? least : fmin(least, held / 16));
        if (!suspect)
            return;
        suspect->standing = ORIGIN_IS_DEFERRED;
    }
}

void origins_release(Origins *origins)
{
    EACH_ORIGIN (it, origins)
        it->standing = ORIGIN_IS_OPEN;
}

/* If addresses that are better known flood, no lesser one can be told from them. */
bool origins_defer(const Origins *origins, Provenance from)
{
    const size_t own = index_of(origins, from);
    if (own >= ORIGIN_POOLS && origins->all[own].standing != ORIGIN_IS_OPEN)
        return origins->all[own].standing == ORIGIN_IS_DEFERRED;
    for (size_t age = from.age; age < ORIGIN_POOLS; age++)
        if (origins->all[age].standing == ORIGIN_IS_DEFERRED)
            return true;
    return false;
}

void origins_list_deferred(const Origins *origins, uint32_t tags[ORIGINS_MOST], size_t *count)
{
    for (const MailOrigin *it = origins->all; it < origins->all + ORIGINS_MOST; it++) {
        bool is_due = it->standing == ORIGIN_IS_DEFERRED && *count < ORIGINS_MOST;
        for (size_t i = 0; i < *count; i++)
            is_due &= tags[i] != it->from.tag;
        if (is_due)
            tags[(*count)++] = it->from.tag;
    }
}

void origins_restore(Origins *origins, const uint32_t tags[], size_t count, double held)
{
    for (size_t i = 0; i < count; i++) {
        MailOrigin *it = tags[i] < ORIGIN_POOLS ? &origins->all[tags[i]] : spare_place(origins);
        if (it)
            *it = (MailOrigin){
                {tags[i], ADDRESS_NEW}, ORIGIN_IS_DEFERRED, .amount = held / (double)count};
    }
}
