#include "monitor/senders/heavy.h"

#include "monitor/senders/exempt.h"
#include "monitor/senders/suspects.h"

#include <math.h>

/* A sender that has had its respite of its own accord starts afresh. */
static void keep_time(Account *it, uint64_t now)
{
    if (it->is_tried && now >= it->respite_ends_at)
        it->respite_ends_at = now + HEAVY_REFUSED_MOST_MS + HEAVY_RESPITE_MS;
    it->is_restored &= account_fills_any(it);
    if (account_fills_any(it) || it->is_tried)
        it->filled_at = now;
    else if (now >= it->filled_at + HEAVY_RESPITE_MS)
        it->respite_ends_at = 0;
}

static bool is_graver(const HeavySender *a, const HeavySender *b)
{
    if (a->reason != b->reason)
        return a->reason < b->reason;
    /* An alert has room for few, and has told of the earlier ones. */
    return a->reason == HEAVY_IN_HOUR && a->named_at != b->named_at ? a->named_at > b->named_at
                                                                    : a->amount > b->amount;
}

static void list(HeavySenders *heavy, const HeavySender *sender)
{
    size_t place = heavy_listed(heavy);
    for (; place > 0 && is_graver(sender, &heavy->listed[place - 1]); place--)
        if (place < HEAVY_LISTED_MOST)
            heavy->listed[place] = heavy->listed[place - 1];
    if (place < HEAVY_LISTED_MOST)
        heavy->listed[place] = *sender;
    heavy->count++;
    heavy->prolific += sender->reason == HEAVY_IN_HOUR;
    heavy->refused += sender->is_refused && sender->reason != HEAVY_IN_DOUBT;
    heavy->has_crowd |= account_is_crowd(sender->kind);
    heavy->crowds_refused += account_is_crowd(sender->kind) && sender->is_refused;
}

/* A claim is alerted on by its name, and limited by its address. */
uint64_t heavy_hourly_mark(const Config *config, AccountKind kind)
{
    const uint64_t alert = kind == ACCOUNT_LOGIN || kind == ACCOUNT_CLAIM_ANYWHERE
                               ? config->number[KEY_LoginAlert]
                               : 0;
    const uint64_t limit =
        kind == ACCOUNT_LOGIN || kind == ACCOUNT_CLAIM ? config->number[KEY_LoginLimit] : 0;
    return alert > 0 && limit > 0 ? min_u64(alert, limit) : alert + limit;
}

/* It stays so until it is down to half, lest the alert come and go. */
static bool is_prolific(const Account *it, const Config *config, uint64_t in_hour)
{
    const uint64_t mark = heavy_hourly_mark(config, it->key.kind);
    return mark > 0 && in_hour * (it->is_prolific ? 2 : 1) >= mark;
}

static HeavySender sender_of(const Account *it)
{
    HeavySender sender = {
        it->key.kind, it->name, HEAVY_IN_HOUR, it->in_hour, it->deferral == DEFERRAL_PROVEN,
        it->named_at};
    if (it->standing == STANDS_FILLING) {
        const Store store = it->fills[STORE_QUEUE] ? STORE_QUEUE : STORE_DISK;
        sender.reason = store == STORE_QUEUE ? HEAVY_IN_QUEUE : HEAVY_ON_DISK;
        sender.amount = (uint64_t)llround(it->shares[store].blamed);
    }
    return sender;
}

static bool is_listed(const HeavySenders *heavy, const Account *it)
{
    for (size_t i = 0; i < heavy_listed(heavy); i++)
        if (heavy->listed[i].kind == ACCOUNT_CLAIM &&
            sender_names_equal(&heavy->listed[i].name, &it->name))
            return true;
    return false;
}

/* A doubt is no evidence, so where a sender cannot be kept waiting, it passes. */
static Deferral deferral_of(const Account *it, const Trial *trial, bool can_hold)
{
    if (account_is_presumed(it))
        return it->presumption.is_let_send || !can_hold ? DEFERRAL_NONE
               : it->presumption.is_weak                ? DEFERRAL_WAIT
                                                        : DEFERRAL_IN_DOUBT;
    return account_fills_any(it)     ? DEFERRAL_PROVEN
           : trial_defers(trial, it) ? DEFERRAL_IN_DOUBT
                                     : DEFERRAL_NONE;
}

static void defer(HeavySenders *heavy, Account *it, Deferral deferral, uint64_t now)
{
    keep_time(it, now);
    it->deferral = now + HEAVY_RESPITE_MS < it->respite_ends_at ? deferral : DEFERRAL_NONE;
    const bool is_deferred = it->deferral == DEFERRAL_WAIT || it->deferral == DEFERRAL_IN_DOUBT;
    lobby_step(&it->lobby, it->transits[TRANSIT_15_S].waiting, it->is_tried || is_deferred,
               is_deferred);
    heavy->defers_in_doubt |= is_deferred;
    heavy->has_refused_in_doubt |= it->lobby.has_refused;
    heavy->has_presumed |= account_is_presumed(it);
}

static void judge_origins(Account *it, const Shares *shares, const StoreSight sights[STORE_COUNT])
{
    const bool is_leaving =
        shares->is_followed ? shares->files_leave : shares->gauges[STORE_QUEUE].is_leaving;
    for (Store store = 0; store < STORE_COUNT && it->key.kind == ACCOUNT_MAILBOX; store++) {
        const double held = it->shares[store].held;
        if (it->fills[store] || (store == STORE_QUEUE && it->is_tried))
            origins_judge(&it->origins[store], (OriginsSight){held, sights[store].minimum,
                                                              held >= sights[store].scale * 7 / 4,
                                                              is_leaving || store == STORE_DISK});
        else
            origins_release(&it->origins[store]);
    }
}

/* Adds its mail to the sums. */
static void count_share(HeavySenders *heavy, const Account *it, const Gauge *gauge, double minimum)
{
    const Stake *share = &it->shares[STORE_QUEUE];
    const uint64_t held = (uint64_t)llround(share->held);
    if (it->is_counted[STORE_QUEUE])
        *(account_is_presumed(it) ? &heavy->undecided : &heavy->waiting) += held;
    heavy->exempt += it->is_exempt && share->held >= minimum ? held : 0;
    heavy->others_leave |= gauge->is_leaving && share->surplus >= minimum;
    heavy->fills_disk |= it->fills[STORE_DISK];
}

static void name(HeavySenders *heavy, Account *it, uint64_t limit, uint64_t now)
{
    const SenderStanding standing = account_is_heavy(it) ? STANDS_FILLING
                                    : it->is_prolific    ? STANDS_PROLIFIC
                                                         : STANDS_CLEAR;
    heavy->mark += standing > it->standing;
    it->named_at = standing > it->standing ? now : it->named_at;
    it->standing = standing;
    if (standing != STANDS_CLEAR && it->key.kind != ACCOUNT_CLAIM_ANYWHERE) {
        HeavySender sender = sender_of(it);
        sender.is_refused |= it->key.kind <= ACCOUNT_CLAIM && limit > 0 && it->in_hour >= limit;
        list(heavy, &sender);
    }
}

void heavy_step(HeavySenders *heavy, Tally *tally, const Config *config, const HeavySight *sight,
                uint64_t now)
{
    Accounts *accounts = &tally->accounts;
    Shares *shares = &tally->shares;
    const StoreSight *queue = &sight->stores[STORE_QUEUE];
    const uint64_t limit = sight->enforces ? config->number[KEY_LoginLimit] : 0;
    const bool refuses = sight->enforces && config->number[KEY_RefuseHeavySender];
    const uint64_t doubt_since = heavy->doubt_since;
    mutex_lock(&tally->mutex);
    if (sight->is_new)
        shares_step(shares, accounts, sight->stores, now);
    exempt_mark_accounts(config, accounts);
    const Unnamed unnamed = suspects_judge(tally, STORE_QUEUE, queue, now);
    trial_choose(&shares->trial, accounts, queue, unnamed.is_piling, now);
    suspects_judge(tally, STORE_DISK, &sight->stores[STORE_DISK], now);
    HeavySender doubt = {ACCOUNT_NOBODY, .reason = HEAVY_IN_DOUBT,
                         .amount = (uint64_t)llround(unnamed.in_doubt)};
    *heavy = (HeavySenders){.may_be_stall = shares->gauges[STORE_QUEUE].could_be_stall,
                            .waiting = doubt.amount,
                            .undecided = (uint64_t)unnamed.suspect,
                            .mark = heavy->mark};
    EACH_ACCOUNT (it, accounts) {
        const uint64_t in_hour = account_recipients_in_hour(it, now);
        it->is_prolific = sight->is_watched && !it->is_exempt && is_prolific(it, config, in_hour);
        it->has_flooded |= it->is_counted[STORE_QUEUE] || it->is_counted[STORE_DISK];
        defer(heavy, it, refuses ? deferral_of(it, &shares->trial, queue->can_hold) : DEFERRAL_NONE,
              now);
        judge_origins(it, shares, sight->stores);
        doubt.is_refused |= it->is_tried && it->deferral == DEFERRAL_IN_DOUBT;
        count_share(heavy, it, &shares->gauges[STORE_QUEUE], queue->minimum);
        name(heavy, it, limit, now);
    }
    EACH_ACCOUNT (it, accounts)
        if (it->is_prolific && it->key.kind == ACCOUNT_CLAIM_ANYWHERE && !is_listed(heavy, it)) {
            const HeavySender sender = sender_of(it);
            list(heavy, &sender);
        }
    mutex_unlock(&tally->mutex);
    if (doubt.amount > 0) {
        heavy->mark += doubt_since == 0;
        heavy->doubt_since = doubt_since > 0 ? doubt_since : now;
        list(heavy, &doubt);
    }
    heavy->may_refuse = heavy->refused > 0 || heavy->defers_in_doubt || limit > 0;
}
