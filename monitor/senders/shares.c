#include "monitor/senders/shares_step.h"
#include "monitor/senders/usual.h"

#include <math.h>

/* A spool's count may come this long after its mail. */
#define UNPLACED_LASTS_MS (3 * MINUTE)
/* Mail that passes is in the count for about so long. */
#define NEWEST_LASTS_MS (30 * SECOND)
/* Refused mail comes again in about this time. */
#define RETRIES_LAST_MS (6 * HOUR)
/* A sender may have this many times its busiest hour waiting, and as much again each hour. */
#define ALLOWANCE 2.0
/* A few large messages are no flood. */
enum { LARGE_MESSAGES_LEAST = 10 };

/* What remains of a sum that covers about that long. */
static double kept(const SharesStep *step, uint64_t period_ms)
{
    return 1 - ratio((double)step->elapsed, (double)period_ms);
}

/* On a busy server, a flood would be past High before it outweighed ten minutes of mail. */
static double kept_of_latest(const SharesStep *step)
{
    return fmin(kept(step, HEAVY_PERIOD_MS), 1 - ratio(step->fresh, step->sight->scale / 2));
}

/* While there is a doubt, no share is settled. */
static double kept_unsettled(const SharesStep *step)
{
    return step->store == STORE_QUEUE && step->shares->stayers.has_doubt
               ? 1
               : kept(step, HEAVY_PERIOD_MS);
}

static double per_hour(double recent)
{
    return recent * (double)HOUR / (double)HEAVY_PERIOD_MS;
}

double shares_usual(const Shares *shares, const Stake *share)
{
    /* The service has too short a past to hold a day back. */
    const bool is_young = shares->stepped_at < shares->began_at + 2 * DAY;
    return is_young ? fmax(share->usual, share->peak) : share->usual;
}

static double allowance_of(const SharesStep *step, const Stake *share)
{
    return ALLOWANCE * shares_usual(step->shares, share);
}

/* The mail that a sender would have brought while it was refused is no flood when it comes. */
static double spent_after(const SharesStep *step, const Stake *share)
{
    const double earned = allowance_of(step, share) * (double)step->elapsed / (double)HOUR;
    return step->sight->is_closed ? share->spent - earned / ALLOWANCE
           : share->spent < 0     ? share->spent * kept(step, RETRIES_LAST_MS)
                                  : fmax(0, share->spent - earned);
}

static void age(const SharesStep *step)
{
    const double recent = kept(step, HEAVY_PERIOD_MS), unplaced = kept(step, UNPLACED_LASTS_MS);
    /* Delivered mail stays on the disk, but is no flood for ever. */
    const double held = step->store == STORE_DISK ? kept(step, DAY) : 1;
    const double settling = kept_unsettled(step);
    const double latest = kept_of_latest(step);
    EACH_ACCOUNT (it, step->accounts) {
        Stake *share = &it->shares[step->store];
        share->recent = share->recent * recent + share->fresh;
        share->latest = share->latest * latest + share->fresh;
        share->hour += share->fresh;
        share->unplaced *= unplaced;
        share->young *= settling;
        share->newest *= kept(step, NEWEST_LASTS_MS);
        share->claim *= settling;
        share->unproven *= recent;
        share->held *= held;
        share->surplus *= held;
        share->spent = spent_after(step, share);
    }
}

bool split_is_large(const Split *split, const Account *it, Store store)
{
    return it->shares[store].latest >= split->least && it->key.kind != ACCOUNT_NOBODY &&
           (split->has_groups || !account_is_group(it->key.kind));
}

static Split split_of(const SharesStep *step)
{
    Split split = {0};
    EACH_ACCOUNT (it, step->accounts) {
        const Stake *share = &it->shares[step->store];
        split.recent += share->recent;
        if (it->key.kind != ACCOUNT_NOBODY && share->latest / 4 > split.least) {
            split.least = share->latest / 4;
            split.has_groups = account_is_group(it->key.kind);
        }
    }
    EACH_ACCOUNT (it, step->accounts) {
        const Stake *share = &it->shares[step->store];
        if (split_is_large(&split, it, step->store)) {
            split.large += share->latest;
        } else if (it->key.kind != ACCOUNT_NOBODY) {
            split.rest += share->latest;
        }
    }
    return split;
}

/* A question that was never confirmed may have been rejected, so it shows no delivery. */
static void watch_delivery(const SharesStep *step, const Split *split, double change)
{
    Gauge *gauge = step->gauge;
    double came = 0, rest = 0;
    EACH_ACCOUNT (it, step->accounts) {
        const double confirmed = (double)(it->messages - it->unconfirmed);
        came += confirmed;
        if (split_is_large(split, it, STORE_QUEUE) || it->key.kind == ACCOUNT_NOBODY)
            continue;
        /* Where files show that a sender's own mail piles up, it is no measure of delivery. */
        const double held = it->shares[STORE_QUEUE].held;
        rest += step->shares->is_followed && held >= step->sight->minimum / 4 ? 0 : confirmed;
        if (!it->is_counted[STORE_QUEUE] && held < step->sight->minimum)
            gauge->ordinary += it->messages - it->unconfirmed;
    }
    /* A stall must show before a sender with under three quarters of the mail has half a queue. */
    const double remains = kept(step, HOUR) * (1 - ratio(came, step->sight->scale / 4));
    gauge->left = gauge->left * remains + came - change;
    gauge->rest = gauge->rest * remains + rest;
    gauge->left_lately = gauge->left_lately * kept(step, HEAVY_PERIOD_MS) + came - change;
    /* The hour smooths a quiet server's mail, and the ten minutes show a stall as it begins. */
    const bool keeps_pace = per_hour(gauge->left_lately) >= gauge->left / 2;
    gauge->is_leaving =
        !step->sight->is_at_least && keeps_pace && gauge->left >= fmax(2, gauge->rest / 2);
}

/* A rise soon ends it, however much an admin has just removed. */
static void watch_ebb(const SharesStep *step, double change)
{
    Gauge *gauge = step->gauge;
    const double remains = kept(step, HEAVY_PERIOD_MS);
    gauge->fall = fmin(fmax(0, gauge->fall * remains - change), step->sight->scale / 8);
    gauge->dip = fmax(0, gauge->dip * remains - change);
    gauge->swing = fmax(gauge->swing * remains, gauge->dip);
    gauge->came_in_fall = gauge->fall > 0 ? gauge->came_in_fall * remains + step->fresh : 0;
    gauge->is_ebbing = gauge->fall > fmax(2, gauge->came_in_fall / 8);
}

/* When nothing leaves, everyone's mail piles up. Only speed and numbers then tell a flood. */
static bool overwhelms(const SharesStep *step, const Split *split, const Account *it)
{
    const StoreSight *sight = step->sight;
    const double least =
        account_is_group(it->key.kind) ? fmax(sight->minimum, sight->scale / 2) : sight->minimum;
    return split_is_overwhelmed(split) && split_is_large(split, it, STORE_QUEUE) &&
           it->shares[STORE_QUEUE].recent >= least;
}

bool shares_disk_gains_by(const Gauge *disk, const Account *it)
{
    return disk->is_mail || (disk->is_latest_mail && it->files_held > it->recent_messages / 2);
}

void shares_hold(const SharesStep *step, const Split *split, Account *it, double placed)
{
    const Gauge *gauge = step->gauge;
    Stake *share = &it->shares[step->store];
    const double allowed = fmin(placed, fmax(0, allowance_of(step, share) - share->spent));
    share->spent += allowed;
    share->held += placed;
    share->young += placed;
    if (step->store == STORE_QUEUE && it->is_beside_stall)
        return;
    /* Mere questions prove something only if the queue has gained at least half as many. */
    const bool is_doubted = it->unconfirmed_at > 0 && step->now < it->unconfirmed_at + HOUR;
    const bool is_proven =
        step->store == STORE_DISK
            ? shares_disk_gains_by(gauge, it) &&
                  account_recipients_in_hour(it, step->now) >= LARGE_MESSAGES_LEAST
            : overwhelms(step, split, it) && (!is_doubted || gauge->rise >= split->recent / 2);
    *(gauge->is_leaving && !is_doubted ? &share->surplus : &share->unproven) += placed - allowed;
    if (is_proven) {
        share->surplus += share->unproven;
        share->unproven = 0;
    }
    share->surplus = fmin(share->surplus, share->held);
}

static double unusual_part(const SharesStep *step, const Stake *share)
{
    return ratio(per_hour(share->recent) - shares_usual(step->shares, share),
                 per_hour(share->recent));
}

/* While delivery works, the mail that a sender usually brings is taken to leave as it always has.
 */
static double unusual_of(const SharesStep *step, const Stake *share)
{
    return step->gauge->is_leaving ? share->fresh * unusual_part(step, share) : 0;
}

/* The newest mail explains a rise first, and the unusual part of it before the rest. */
static void place(const SharesStep *step, const Split *split, double rise)
{
    const double fresh = step->fresh;
    double unusual = 0, unplaced = 0;
    EACH_ACCOUNT (it, step->accounts) {
        unusual += unusual_of(step, &it->shares[step->store]);
        unplaced += it->shares[step->store].unplaced;
    }
    const double of_unusual = ratio(rise, unusual),
                 of_fresh = ratio(rise - unusual, fresh - unusual),
                 of_unplaced = ratio(rise - fresh, unplaced);
    EACH_ACCOUNT (it, step->accounts) {
        Stake *share = &it->shares[step->store];
        const double odd = unusual_of(step, share);
        const double placed =
            odd * of_unusual + (share->fresh - odd) * of_fresh + share->unplaced * of_unplaced;
        share->unplaced = fmax(0, share->unplaced + share->fresh - placed);
        share->newest += placed;
        share->claim += fmin(share->unplaced, fmax(0, rise - placed));
        share->most = fmin(share->most + share->fresh, step->gauge->level + rise);
        share->fresh = 0;
        shares_hold(step, split, it, placed);
    }
}

/* What leaves is the mail that is passing through, the newest first; then the flooders', since the
   admin removes it and a doubt should be in their favour; and then anyone's. */
typedef enum { LEAVES_NEWEST, LEAVES_YOUNG, LEAVES_FLOOD, LEAVES_ANY } Leaver;

static double part_of(const Account *it, Store store, Leaver leaver)
{
    const Stake *share = &it->shares[store];
    return leaver == LEAVES_NEWEST                         ? fmin(share->newest, share->held)
           : leaver == LEAVES_YOUNG                        ? fmin(share->young, share->held)
           : leaver == LEAVES_ANY || it->is_counted[store] ? share->held
                                                           : 0;
}

static void release(const SharesStep *step, double fall)
{
    double level = step->gauge->level;
    for (Leaver leaver = 0; leaver <= LEAVES_ANY && fall > 0; leaver++) {
        double all = 0;
        EACH_ACCOUNT (it, step->accounts)
            all += part_of(it, step->store, leaver);
        const double gone = ratio(fall, leaver == LEAVES_ANY ? level : all);
        EACH_ACCOUNT (it, step->accounts) {
            Stake *share = &it->shares[step->store];
            const double part = part_of(it, step->store, leaver) * gone;
            const double remains = 1 - ratio(part, share->held);
            share->newest = fmax(0, share->newest - part);
            share->young =
                leaver <= LEAVES_YOUNG ? fmax(0, share->young - part) : share->young * remains;
            share->held *= remains;
            share->surplus *= remains;
            share->unproven *= remains;
        }
        fall -= all * gone;
        level -= all * gone;
    }
}

static void find_stayers(const SharesStep *step)
{
    const StoreSight *sight = step->sight;
    EACH_ACCOUNT (it, step->accounts) {
        const Stake *share = &it->shares[STORE_QUEUE];
        it->unusual = unusual_part(step, share);
        it->brought = it->brought * kept_unsettled(step) + share->fresh * it->unusual;
        it->in_doubt = it->is_doubted ? fmin(it->in_doubt, share->most) + share->fresh * it->unusual
                                      : it->in_doubt * kept(step, HEAVY_PERIOD_MS);
    }
    Shares *shares = step->shares;
    const StayersSight seen = {step->gauge->rise,
                               sight->scale / 4,
                               step->elapsed,
                               shares->batches.is_in_turn,
                               shares->is_followed,
                               shares->trial.is_on,
                               shares->trial.is_firm,
                               shares->trial.turn.own > 0,
                               shares->trial.beside.cleared_part > 0.15};
    step->gauge->is_leaving |=
        stayers_step(&shares->stayers, step->accounts, &seen) && !sight->is_at_least;
    if (shares->is_followed)
        shares_find_staying_files(step);
}

/* Mail that a count did not get as far as is no evidence. */
static double level_of(const SharesStep *step)
{
    const StoreSight *sight = step->sight;
    return !sight->is_read      ? step->gauge->level
           : sight->is_at_least ? fmax(step->gauge->level, sight->amount)
                                : sight->amount;
}

static void trace_envelopes(const SharesStep *step)
{
    const bool is_followed = step->store == STORE_QUEUE && step->shares->is_followed;
    EACH_ACCOUNT (it, step->accounts) {
        const double held = it->shares[step->store].held;
        if (it->key.kind != ACCOUNT_MAILBOX)
            continue;
        if (is_followed && it->files_held >= held * 7 / 8)
            origins_take_files(&it->origins[STORE_QUEUE], it->passing);
        else
            origins_estimate(&it->origins[step->store], held, kept(step, NEWEST_LASTS_MS / 2));
    }
}

static void step_store(const SharesStep *step)
{
    Gauge *gauge = step->gauge;
    if (step->sight->is_read && step->sight->identity != gauge->identity) {
        release(step, gauge->level);
        *gauge = (Gauge){.identity = step->sight->identity};
    }
    /* A queue that was not counted may have held the mail since; a disk always held more. */
    if (!gauge->has_level && step->store == STORE_DISK)
        gauge->level = fmax(gauge->level, step->sight->amount);
    const double level = level_of(step), change = level - gauge->level;
    age(step);
    const Split split = split_of(step);
    /* What waited before the first count is no rise. */
    const double rise = gauge->has_level ? change : fmin(change, split.recent);
    gauge->rise = fmax(0, gauge->rise * kept(step, HEAVY_PERIOD_MS) + rise);
    gauge->rise_latest = fmax(0, gauge->rise_latest * kept_of_latest(step) + rise);
    watch_ebb(step, rise);
    if (step->store == STORE_DISK) {
        gauge->is_mail = gauge->rise > 0 && split.recent >= gauge->rise / 2 &&
                         gauge->rise_latest >= split.large / 16;
        gauge->is_latest_mail = gauge->rise_latest > 0 && split.large >= gauge->rise_latest / 2;
    } else if (gauge->has_level && step->sight->is_read) {
        watch_delivery(step, &split, change);
    }
    if (step->store == STORE_QUEUE) {
        shares_watch_files(step, level);
        trial_watch(&step->shares->trial, step->accounts,
                    &(TrialSight){level, step->sight->scale, gauge->swing, step->now});
        find_stayers(step);
        shares_watch_stall(step, &split);
        batches_step(&step->shares->batches, step->accounts, step->sight->scale / 16,
                     step->sight->time);
    }
    if (step->store == STORE_QUEUE && step->shares->is_followed) {
        shares_hold_files(step, &split);
    } else {
        release(step, -change);
        place(step, &split, change);
    }
    if (step->store == STORE_QUEUE)
        shares_settle(step, &split, level);
    trace_envelopes(step);
    gauge->level = level;
    gauge->has_level |= step->sight->is_read;
}

void shares_step(Shares *shares, Accounts *accounts, const StoreSight sights[STORE_COUNT],
                 uint64_t now)
{
    if (shares->began_at == 0)
        shares->began_at = shares->stepped_at = shares->minute_at = shares->hour_at = now;
    for (Store store = 0; store < STORE_COUNT; store++) {
        double fresh = 0;
        EACH_ACCOUNT (it, accounts)
            fresh += it->shares[store].fresh;
        step_store(&(SharesStep){shares, accounts, store, &shares->gauges[store], &sights[store],
                                 now, now - shares->stepped_at, fresh});
    }
    EACH_ACCOUNT (it, accounts) {
        it->hour_messages += it->messages;
        it->messages = it->unconfirmed = 0;
    }
    shares->stepped_at = now;
    if (now >= shares->minute_at + MINUTE) {
        shares->minute_held =
            usual_end_minute(accounts, sights[STORE_QUEUE].minimum, shares->minute_held);
        shares->minute_at = now;
    }
    if (now >= shares->hour_at + HOUR) {
        const double level = shares->gauges[STORE_QUEUE].level;
        usual_end_hour(accounts, sights[STORE_QUEUE].minimum, level - shares->hour_level, now);
        shares->hour_level = level;
        shares->hour_at = now;
    }
}
