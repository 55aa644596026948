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

/* Above 0 for a likely owner. */
static float credit_of(const MailOrigin *it)
{
    return it->gone - it->files;
}

/* The place that matters least; or NULL. Owners keep theirs, however many others come. */
static MailOrigin *spare_place(Origins *origins)
{
    MailOrigin *owner = NULL, *other = NULL;
    size_t owners = 0;
    EACH_PLACE (it, origins) {
        if (it->from.tag == 0)
            return it;
        if (it->standing == ORIGIN_IS_DEFERRED)
            continue;
        owners += credit_of(it) > 0;
        if (credit_of(it) > 0)
            owner = owner && credit_of(owner) <= credit_of(it) ? owner : it;
        else
            other = other && other->amount <= it->amount ? other : it;
    }
    return owners > ORIGINS_OF_A_SIDE ? owner : other;
}

MailOrigin *origins_open(Origins *origins, Provenance from)
{
    MailOrigin *it = origins_find(origins, from);
    MailOrigin *place = it->from.tag == from.tag ? NULL : spare_place(origins);
    if (place) {
        origins->all[place->from.age].amount += place->amount;
        *place = (MailOrigin){.from = from};
        it = place;
    }
    it->from.age = from.age;
    return it;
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
    EACH_ORIGIN (it, origins) {
        /* A forger would get time anew at each address that it moves to. */
        const double most = it->from.age == ADDRESS_NEW ? it->gone / 4 : HUGE_VAL;
        it->amount = it->files - fmin(most, it->passing * fmin(1, passing / fmax(all, 1)));
    }
}

/* If addresses that are better known flood, no lesser one can be told from them. */
static bool is_stopped(const Origins *origins, OriginStanding own, AddressAge age)
{
    bool is_in_pool = false;
    for (size_t pool = age; pool < ORIGIN_POOLS; pool++)
        is_in_pool |= origins->all[pool].standing == ORIGIN_IS_DEFERRED;
    return own == ORIGIN_IS_OPEN ? is_in_pool : own == ORIGIN_IS_DEFERRED;
}

static bool is_deferred(const Origins *origins, const MailOrigin *it)
{
    const size_t index = (size_t)(it - origins->all);
    return is_stopped(origins, it->standing,
                      index < ORIGIN_POOLS ? (AddressAge)index : it->from.age);
}

static double sum_of(Origins *origins, bool of_deferred)
{
    double sum = 0;
    EACH_ORIGIN (it, origins)
        sum += is_deferred(origins, it) == of_deferred ? it->amount : 0;
    return sum;
}

/* What nobody is known to have brought goes to the largest, lest it be held against the next. */
void origins_estimate(Origins *origins, double held, double kept)
{
    const double deferred = sum_of(origins, true), open = sum_of(origins, false);
    double unexplained = held;
    MailOrigin *largest = origins->all;
    EACH_ORIGIN (it, origins) {
        const double part = is_deferred(origins, it) ? held / fmax(deferred, 1)
                                                     : fmax(0, held - deferred) / fmax(open, 1);
        it->amount *= 1 - fmax(0, 1 - part) * (1 - kept);
        unexplained -= it->amount;
        largest = it->amount > largest->amount ? it : largest;
    }
    largest->amount += fmax(0, unexplained);
}

double origins_held_by_newcomers(Origins *origins, double held)
{
    double sum = origins->all[ADDRESS_NEW].amount;
    EACH_PLACE (it, origins)
        sum += it->from.age == ADDRESS_NEW && it->standing == ORIGIN_IS_OPEN ? it->amount : 0;
    return fmin(sum, held);
}

/* When no mail leaves, an owner's waits too. */
static bool is_excused(const MailOrigin *it, const OriginsSight *sight)
{
    const double most = it->from.age == ADDRESS_NEW ? 8 * it->gone : HUGE_VAL;
    return !sight->is_leaving && it->amount < fmin(most, sight->held / 2);
}

static bool is_open_to_blame(const Origins *origins, const MailOrigin *it,
                             const OriginsSight *sight, bool is_first)
{
    return !is_deferred(origins, it) && (is_first || !is_excused(it, sight));
}

/* Defers the least known of the largest that are not deferred yet, and gives their number. An
 * estimate is no evidence against the rest, until the mail goes on piling up without those. */
static size_t defer_suspects(Origins *origins, const OriginsSight *sight, bool is_first)
{
    double least = is_first ? fmin(sight->least, sight->held / 16) : sight->least;
    AddressAge age = ADDRESS_USUAL;
    size_t count = 0;
    EACH_ORIGIN (it, origins)
        if (is_open_to_blame(origins, it, sight, is_first))
            least = fmax(least, it->amount / 2);
    EACH_ORIGIN (it, origins)
        if (is_open_to_blame(origins, it, sight, is_first) && it->amount > least &&
            it->from.age < age)
            age = it->from.age;
    EACH_ORIGIN (it, origins)
        if (is_open_to_blame(origins, it, sight, is_first) && it->amount > least &&
            it->from.age == age) {
            it->standing = ORIGIN_IS_DEFERRED;
            count++;
        }
    EACH_ORIGIN (it, origins)
        it->amount = count > 0 && !is_deferred(origins, it) ? 0 : it->amount;
    return count;
}

void origins_judge(Origins *origins, OriginsSight sight)
{
    size_t deferred = 0;
    for (AddressAge age = 0; age <= ADDRESS_USUAL; age++)
        origins->all[age].from = (Provenance){age, age};
    EACH_PLACE (it, origins)
        if (it->gone > 0 && it->amount < fmin(2 + it->gone / 4, sight.least / 2))
            it->standing = ORIGIN_IS_CLEAR;
        else if (it->standing == ORIGIN_IS_CLEAR && !is_excused(it, &sight))
            it->standing = ORIGIN_IS_OPEN;
    EACH_ORIGIN (it, origins)
        deferred += it->standing == ORIGIN_IS_DEFERRED;
    if (deferred > 0 && sight.held - sum_of(origins, true) < sight.least)
        return;
    const size_t more = defer_suspects(origins, &sight, deferred == 0);
    /* A forger that has gone on elsewhere has more addresses. */
    if (deferred > 0 && more > 0 && (deferred + more >= ORIGINS_OF_A_SIDE || sight.is_urgent))
        origins->all[ADDRESS_NEW].standing = ORIGIN_IS_DEFERRED;
}

void origins_release(Origins *origins)
{
    EACH_ORIGIN (it, origins)
        it->standing = ORIGIN_IS_OPEN;
}

bool origins_defer(const Origins *origins, Provenance from)
{
    return is_stopped(origins, origins->all[index_of(origins, from)].standing, from.age);
}

void origins_keep(const Origins *origins, KeptOrigins *kept)
{
    for (const MailOrigin *it = origins->all; it < origins->all + ORIGINS_MOST; it++) {
        bool is_due = it->standing != ORIGIN_IS_OPEN && kept->count < ORIGINS_MOST;
        for (size_t i = 0; i < kept->count; i++)
            is_due &= kept->all[i].tag != it->from.tag;
        if (is_due)
            kept->all[kept->count++] = (struct KeptOrigin){
                it->from.tag, it->standing == ORIGIN_IS_CLEAR ? (uint32_t)it->gone : 0};
    }
}

void origins_restore(Origins *origins, const KeptOrigins *kept, double held)
{
    double deferred = 0;
    for (size_t i = 0; i < kept->count; i++)
        deferred += kept->all[i].gone == 0;
    for (const struct KeptOrigin *was = kept->all; was < kept->all + kept->count; was++) {
        MailOrigin *it = was->tag < ORIGIN_POOLS ? &origins->all[was->tag] : spare_place(origins);
        if (it)
            *it = (MailOrigin){{was->tag, ADDRESS_NEW},
                               was->gone > 0 ? ORIGIN_IS_CLEAR : ORIGIN_IS_DEFERRED,
                               .gone = (float)was->gone,
                               .amount = was->gone > 0 ? 0 : held / deferred};
    }
}
