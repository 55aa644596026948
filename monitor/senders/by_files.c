/* Where followed files are what the queue gains, whose mail waits is counted, and not estimated. */
#include "monitor/senders/shares_step.h"

#include <math.h>

static double files_of(const SharesStep *step, const Account *it)
{
    return step->sight->is_listed ? it->files.waiting : 0;
}

/* What was put down to it beside its followed files. */
static double estimated_of(const Account *it)
{
    return fmax(0, it->shares[STORE_QUEUE].held - (it->files_held - it->files_change));
}

void shares_watch_files(const SharesStep *step, double level)
{
    Unfollowed *own = &step->shares->unfollowed;
    const double kept = 1 - ratio((double)step->elapsed, (double)HEAVY_PERIOD_MS);
    double files = 0, files_rise = 0, estimated = 0, arriving = 0;
    EACH_ACCOUNT (it, step->accounts) {
        it->files_change = step->sight->is_read ? files_of(step, it) - it->files_held : 0;
        it->files_held += it->files_change;
        it->files_rise = fmax(0, it->files_rise * kept + it->files_change);
        files += it->files_held;
        files_rise += it->files_rise;
        estimated += estimated_of(it);
        arriving += it->transits[TRANSIT_2_S].waiting;
    }
    const double amount = fmax(0, level - files), scale = step->sight->scale;
    const bool is_first = !step->gauge->has_level;
    own->rise = is_first ? 0 : fmax(0, own->rise * kept + amount - own->amount);
    own->least = is_first ? fmax(0, amount - estimated) : fmin(own->least, amount);
    own->amount = amount;
    step->shares->files_leave = step->shares->files_gone != step->shares->followed.gone;
    step->shares->files_gone = step->shares->followed.gone;
    step->shares->ordinary_files_gone = step->shares->followed.ordinary_gone;
    /* A file can be counted before it is reported. */
    const bool is_explained = own->rise <= 3 * files_rise + arriving + scale / 100;
    const bool has_doubt = step->shares->stayers.has_doubt && amount - own->least >= scale / 8;
    step->shares->is_followed =
        is_explained && !has_doubt && (files > 0 || (step->shares->is_followed && level < 1));
}

/* A stall has mail leave at once or never. */
bool shares_leave_in_turn(const SharesStep *step)
{
    return step->shares->batches.is_in_turn ||
           step->shares->followed.left_late > fmax(2, step->gauge->left_lately / 2);
}

/* The fuller the queue, the less time all mail gets to leave. A sender whose mail is seen to take
 * longer has that time, unless it all just waits its turn. */
void shares_find_staying_files(const SharesStep *step)
{
    const double scale = step->sight->scale;
    const double room = ratio(scale * 7 / 4 - step->sight->amount, scale * 3 / 4);
    const bool is_overrun = step->shares->batches.is_in_turn && room == 0;
    step->shares->followed.patience = room;
    EACH_ACCOUNT (it, step->accounts) {
        it->passing = fmax(it->files.young, is_overrun ? 0 : fmin(it->files.passing, scale));
        it->staying = fmax(0, it->files_rise - it->passing);
        it->is_seen_to_leave = it->staying < it->recent_messages / 12;
    }
}

void shares_hold_files(const SharesStep *step, const Split *split)
{
    const Unfollowed *unfollowed = &step->shares->unfollowed;
    const bool is_in_turn = shares_leave_in_turn(step);
    double estimated = 0;
    EACH_ACCOUNT (it, step->accounts)
        estimated += estimated_of(it);
    const double remains = ratio(unfollowed->amount - unfollowed->least, estimated);
    EACH_ACCOUNT (it, step->accounts) {
        Stake *share = &it->shares[STORE_QUEUE];
        /* Where deferring a flooder works, it answers for the mail that its own has held up. */
        const bool answers = is_in_turn && it->is_counted[STORE_QUEUE] && step->gauge->is_ebbing;
        const double change =
            fmax(it->files_held + estimated_of(it) * remains - share->held,
                 answers ? fmin(0, step->sight->amount - step->gauge->level) : -HUGE_VAL);
        stake_release(share, fmax(0, -change));
        shares_hold(step, split, it, fmax(0, change));
        /* Mail that has had its turn has held up as much of others'. */
        share->most = is_in_turn ? fmin(share->most + share->fresh, step->sight->amount) : 0;
        share->most = fmax(share->most, share->held);
        share->fresh = share->unplaced = share->young = share->newest = share->claim = 0;
    }
}
