#include "monitor/senders/suspects.h"

#include <math.h>

/* A sender's share, with those of its parts that are too small to be senders themselves. */
typedef struct {
    double surplus, held, recent;
    double own; /* of what it holds, that which can still be its own mail */
    double largest_part;
    Account *whole; /* of which it is such a part; or NULL */
} Weight;

static Weight weights[STORE_COUNT][ACCOUNTS_MOST];

static void weigh(Accounts *accounts, Store store, const StoreSight *sight)
{
    Weight *all = weights[store];
    EACH_ACCOUNT (it, accounts) {
        const Stake *share = &it->shares[store];
        const double passing = store == STORE_QUEUE ? it->passing : 0;
        all[it - accounts->all] = (Weight){
            fmax(0, share->surplus - passing), share->held, share->recent,
            .own = store == STORE_QUEUE ? fmin(share->held, it->since_oldest) : share->held};
    }
    for (AccountKind kind = ACCOUNT_MAILBOX; kind <= ACCOUNT_ADDRESS; kind++)
        EACH_ACCOUNT (it, accounts) {
            Weight *part = &all[it - accounts->all];
            if (it->key.kind != kind || it->fills[store] || part->held < 1 || it->is_exempt ||
                part->surplus - part->largest_part >= sight->scale / 4)
                continue;
            part->whole = accounts_find(accounts, it->parent);
            if (!part->whole)
                continue;
            Weight *whole = &all[part->whole - accounts->all];
            whole->surplus += part->surplus;
            whole->held += part->held;
            whole->own += part->own;
            whole->recent += part->recent;
            whole->largest_part = fmax(whole->largest_part, part->surplus);
        }
}

/* Many small logins can be a flood, but a small one beside a large one is a bystander. */
static double least_of(const Account *it, const StoreSight *sight, double largest)
{
    const AccountKind kind = it->key.kind;
    const double least = span_is(span_of(it->name.text), NULL_SENDER) && kind != ACCOUNT_LOGIN &&
                                 kind != ACCOUNT_CLAIM
                             ? sight->scale / 8
                         : account_is_crowd(kind)  ? sight->scale / 2
                         : kind >= ACCOUNT_MAILBOX ? sight->scale / 4
                                                   : fmin(largest, sight->scale) / 4;
    return fmax(least, sight->minimum);
}

/* What the senders of one store are measured against. */
typedef struct {
    Store store;
    const StoreSight *sight;
    const Gauge *gauge;
    bool is_in_turn;         /* the queue is seen to deliver so */
    bool is_followed;        /* its files show whose mail waits */
    double largest, busiest; /* the greatest surplus, and the most recent mail */
    double seen;             /* what it holds of the mail that was seen to come */
    double suspected;        /* the surplus of all suspects */
    double held;             /* by those that were named */
    double of_piling; /* the most that they, and suspects whose mail now piles up, could hold */
} Case;

/* A little of any large mailing stays. That counts only if it would make the queue short by itself.
 */
static bool is_suspect(const Account *it, const Weight *weight, const Case *of)
{
    const bool mostly_leaves = of->store == STORE_QUEUE && it->is_seen_to_leave;
    const bool is_stuck_like_others =
        of->store == STORE_QUEUE && of->is_followed && it->is_beside_stall;
    return it->key.kind != ACCOUNT_NOBODY && !it->is_exempt && !is_stuck_like_others &&
           weight->surplus - weight->largest_part >=
               fmax(least_of(it, of->sight, of->largest), mostly_leaves ? of->sight->scale : 0);
}

static bool is_piling(const Account *it, const Weight *weight, const Case *of)
{
    return of->store == STORE_DISK
               ? shares_disk_gains_by(of->gauge, it) && weight->recent >= of->busiest / 4
               : it->staying >= fmax(of->gauge->rise / 8, of->sight->minimum / 10);
}

static Case case_of(Tally *tally, Store store, const StoreSight *sight)
{
    Accounts *accounts = &tally->accounts;
    const Weight *all = weights[store];
    Case of = {store, sight, .gauge = &tally->shares.gauges[store],
               .is_in_turn = tally->shares.batches.is_in_turn,
               .is_followed = tally->shares.is_followed};
    for (size_t i = 0; i < accounts->count; i++) {
        /* One that comes after a flood has been named must be large in its own right. */
        of.largest =
            fmax(of.largest, accounts->all[i].fills[store] ? sight->scale : all[i].surplus);
        of.seen += accounts->all[i].shares[store].held;
        of.busiest = fmax(of.busiest, all[i].recent);
    }
    EACH_ACCOUNT (it, accounts) {
        const Weight *weight = &all[it - accounts->all];
        of.of_piling += it->passing;
        if (!it->fills[store] && !is_suspect(it, weight, &of))
            continue;
        of.suspected += weight->surplus;
        of.held += it->fills[store] ? weight->held : 0;
        of.of_piling += it->fills[store] || is_piling(it, weight, &of)
                            ? fmin(it->shares[store].most, it->since_oldest)
                            : 0;
    }
    return of;
}

/* Mail that came hours ago is not why a disk fills now, and may have left the queue. */
static bool has_evidence(const Account *it, const Weight *weight, const Case *of)
{
    return is_suspect(it, weight, of) &&
           (is_piling(it, weight, of) ||
            (of->store == STORE_QUEUE && of->of_piling < of->seen * 7 / 8));
}

/* The largest suspect whose mail alone could be nearly all that the store holds; or NULL. There is
   then no evidence against another, since a rise is shared also among senders whose mail left. */
static const Account *sole_suspect(Accounts *accounts, const Case *of)
{
    const double nearly_all = of->seen - of->sight->scale / 4;
    const Account *sole = NULL;
    double surplus = 0;
    EACH_ACCOUNT (it, accounts) {
        const Weight *weight = &weights[of->store][it - accounts->all];
        if (it->shares[of->store].most > nearly_all && weight->surplus > surplus &&
            has_evidence(it, weight, of)) {
            sole = it;
            surplus = weight->surplus;
        }
    }
    return sole;
}

/* One that is no flood by itself gets some seconds for its mail to leave. */
static bool is_too_new(const Account *it, const Weight *weight, const Case *of)
{
    const double newest = it->transits[TRANSIT_15_S].waiting;
    return !of->is_in_turn && !of->is_followed && weight->surplus < of->sight->scale / 2 &&
           weight->surplus - newest < least_of(it, of->sight, of->largest);
}

/* Where mail is seen to leave in turn, or the fit has shown it, its share is known. */
static bool stands_beside(const Account *it, const Account *sole, const Case *of)
{
    return of->store == STORE_QUEUE &&
           (it->is_shown ||
            (it->since_oldest < HUGE_VAL && it->since_oldest >= sole->since_oldest * 3 / 4));
}

typedef enum { FOUND_NOT, FOUND_SUSPECT, FOUND_IN_DOUBT, FOUND_SURELY } Finding;

static Finding finding_by_shares(const Account *it, const Weight *weight, const Case *of,
                                 const Account *sole)
{
    if (!of->sight->is_short || of->suspected < of->sight->scale / 2 || !is_suspect(it, weight, of))
        return FOUND_NOT;
    const bool is_spared = sole && it != sole && !stands_beside(it, sole, of);
    return is_spared || !has_evidence(it, weight, of) ? FOUND_SUSPECT : FOUND_SURELY;
}

/* While the queue shrinks, mail that waits its turn is not what makes it short. Senders that cannot
   be told apart get time to differ, while they send and the queue has room. */
static Finding finding_of(const Account *it, const Weight *weight, const Case *of,
                          const Account *sole)
{
    const Finding by_shares = finding_by_shares(it, weight, of, sole);
    if (of->store == STORE_DISK || !of->sight->is_short || it->is_exempt)
        return by_shares;
    if (trial_has_convicted(it) && weight->held >= of->sight->minimum)
        return FOUND_SURELY;
    if (it->is_tried)
        return FOUND_IN_DOUBT;
    if (by_shares != FOUND_NOT && it->is_doubted && is_piling(it, weight, of))
        return of->seen < of->sight->scale * 5 / 4 ? FOUND_SUSPECT : FOUND_IN_DOUBT;
    /* Its mail is given time to leave, and that must hold up nobody else. */
    if (by_shares == FOUND_NOT && of->is_followed &&
        fmin(it->passing, it->shares[STORE_QUEUE].surplus) >= of->sight->minimum)
        return FOUND_SUSPECT;
    if (by_shares != FOUND_SURELY)
        return by_shares;
    if (it->is_doubted)
        return FOUND_IN_DOUBT;
    return it->outcome == TRIED_LEAVES || of->gauge->is_ebbing || is_too_new(it, weight, of)
               ? FOUND_SUSPECT
               : FOUND_SURELY;
}

/* What a sender must still hold, to stay named. */
static double remnant_of(const Account *it, const Case *of)
{
    const double undeliverable = of->store == STORE_QUEUE ? it->files.passed / 12 : 0;
    return fmax(of->sight->minimum / 2, fmin(undeliverable, of->sight->scale / 4));
}

Unnamed suspects_judge(Tally *tally, Store store, const StoreSight *sight, uint64_t now)
{
    Accounts *accounts = &tally->accounts;
    const Weight *all = weights[store];
    weigh(accounts, store, sight);
    const Case of = case_of(tally, store, sight);
    const Account *sole = sole_suspect(accounts, &of);
    Unnamed unnamed = {0};
    EACH_ACCOUNT (it, accounts) {
        const Weight *weight = &all[it - accounts->all];
        const Finding finding = finding_of(it, weight, &of, sole);
        const bool did_fill = it->fills[store];
        const bool goes_on = did_fill && !it->is_exempt &&
                             (sight->is_short || (it->is_restored && sight->is_raised)) &&
                             of.held >= sight->scale / 8 && weight->held >= remnant_of(it, &of);
        it->fills[store] = finding == FOUND_SURELY || goes_on;
        it->shares[store].blamed = fmin(weight->own, sight->amount);
        const Finding open = it->fills[store] ? FOUND_NOT : finding;
        unnamed.suspect += open == FOUND_SUSPECT ? weight->held : 0;
        unnamed.in_doubt += open == FOUND_IN_DOUBT ? weight->held : 0;
        unnamed.is_piling |= open == FOUND_IN_DOUBT && is_piling(it, weight, &of);
        /* The day runs on through a release, so that the respite is sure to come. */
        const bool floods_on = !did_fill || weight->recent >= sight->minimum;
        if (finding == FOUND_SURELY && now >= it->respite_ends_at && floods_on)
            it->respite_ends_at = now + HEAVY_REFUSED_MOST_MS + HEAVY_RESPITE_MS;
    }
    EACH_ACCOUNT (it, accounts) {
        it->is_counted[store] = false;
        for (const Account *whole = it; whole; whole = all[whole - accounts->all].whole)
            it->is_counted[store] |= whole->fills[store];
    }
    return unnamed;
}
