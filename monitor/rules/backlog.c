#include "monitor/rules/backlog.h"

enum { PILE_LEAST = 10, ARRIVALS_LEAST = 5, MANY = 100 };
#define MARK_EVERY_MS (5 * MINUTE)
/* A message arrives a moment before it is in the count, so a shorter time says nothing. */
#define EVIDENCE_MS MINUTE

/* What came and is not there has left. So has what the count was seen to fall by, which is all that
   is known where no front end sees mail arrive, and so have followed files that are gone. */
static uint64_t left_since(const QueueMark *then, const QueueMark *now, bool is_capped)
{
    const uint64_t gone = excess_u64(then->count + (now->arrived - then->arrived), now->count);
    return max_u64(max_u64(is_capped ? 0 : gone, now->fallen - then->fallen),
                   now->files_left - then->files_left);
}

static bool is_hardly_any(uint64_t left, uint64_t arrived)
{
    return left <= max_u64(2, arrived / 50);
}

static bool is_moving(const QueueMark *then, const QueueMark *now, bool is_capped)
{
    const uint64_t arrived = now->arrived - then->arrived;
    return now->count == 0 || now->fallen - then->fallen > now->count / 20 ||
           (now->at >= then->at + EVIDENCE_MS && arrived >= ARRIVALS_LEAST &&
            left_since(then, now, is_capped) > arrived / 2);
}

/* With files, their age counts from before the service started, but a restart must not take the
   usual retries for a stall before it has watched them for a while, nor while all new mail leaves.
 */
static bool has_piled_up(const Backlog *backlog, const QueueSight *sight, uint64_t patience_ms)
{
    const bool all_leave = backlog->state != BACKLOG_STUCK && backlog->arrived >= 2 &&
                           backlog->left >= backlog->arrived;
    const bool is_inherited = !backlog->has_moved && sight->has_oldest && !all_leave;
    return backlog->pile_at > 0 && (!sight->has_oldest || sight->oldest_ms >= patience_ms) &&
           sight->now + 1 - backlog->pile_at >=
               (is_inherited ? min_u64(patience_ms, MARK_EVERY_MS) : patience_ms);
}

static bool is_newly_flooded(const Backlog *backlog, const QueueSight *sight)
{
    return sight->has_heavy_sender && !backlog->last.has_heavy_sender;
}

/* Ordinary mail that does not leave shows a stall, whoever filled the queue. Where only totals are
   known, a flood can hide that mail, as can files that come unreported. */
static void watch_halt(Backlog *backlog, const QueueMark *now, const QueueSight *sight)
{
    const QueueMark *then = &backlog->still;
    const uint64_t arrived = now->arrived - then->arrived,
                   ordinary = now->ordinary - then->ordinary;
    /* Followed files show what leaves, so a count that lags need not be taken for that. */
    QueueMark settled = *now;
    settled.count += sight->is_followed ? now->arrived - backlog->last.arrived : 0;
    const uint64_t left = left_since(then, &settled, false);
    const bool leaves = sight->is_capped || now->count == 0 || left > max_u64(2, ordinary / 10);
    const bool is_in_sight =
        sight->is_followed || (ordinary >= arrived / 4 && now->count <= then->count + 2 * arrived);
    const bool is_shown =
        now->at >= then->at + EVIDENCE_MS && ordinary >= PILE_LEAST && is_in_sight;
    backlog->has_paused = !leaves && (backlog->has_paused || arrived >= now->count / 2);
    backlog->has_halted = !leaves && (backlog->has_halted || is_shown);
    if (leaves || (is_newly_flooded(backlog, sight) && !sight->is_followed))
        backlog->still = *now;
}

static void watch_removal(Backlog *backlog, const QueueSight *sight)
{
    if (!backlog->awaits_ordinary)
        backlog->ordinary_gone = sight->ordinary_gone;
    const bool begins =
        backlog->state == BACKLOG_STUCK && backlog->has_halted && backlog->last.has_heavy_sender;
    backlog->awaits_ordinary = (begins || backlog->awaits_ordinary) && sight->is_followed &&
                               sight->count >= PILE_LEAST &&
                               sight->ordinary_gone <= backlog->ordinary_gone + 2;
}

static BacklogState judge(const Backlog *backlog, const QueueSight *sight, uint64_t patience_ms)
{
    const bool is_known = sight->is_above_normal && !sight->is_capped &&
                          backlog->period_ms >= EVIDENCE_MS && backlog->arrived >= PILE_LEAST;
    /* Beside a flood, all the mail of a quiet server is hardly any. */
    const uint64_t ordinary = sight->ordinary - backlog->window.older.ordinary;
    const bool none_leave = is_hardly_any(backlog->left, backlog->arrived) &&
                            !(sight->has_suspect && backlog->left > max_u64(2, ordinary / 2));
    /* A count that has stopped at its cap cannot be seen to fall. */
    const bool has_stalled =
        has_piled_up(backlog, sight, patience_ms) && (!sight->is_capped || sight->has_oldest);
    /* Only mail that leaves ends it. A sender that is named meanwhile does not. */
    const bool stays_stuck = backlog->state == BACKLOG_STUCK && sight->is_above_normal &&
                             none_leave && !sight->others_leave;
    if (patience_ms > 0 &&
        ((sight->is_above_normal && backlog->has_halted) || backlog->awaits_ordinary))
        return BACKLOG_STUCK;
    if (!sight->has_heavy_sender && is_known && !none_leave && backlog->arrived > backlog->left)
        return backlog->has_just_stopped || !backlog->is_gaining || sight->may_be_stall
                   ? BACKLOG_UNKNOWN
                   : BACKLOG_FLOODED;
    if (patience_ms > 0 &&
        (has_stalled || stays_stuck || (is_known && none_leave && !sight->has_heavy_sender)))
        return BACKLOG_STUCK;
    /* In a stall, honest mail fills a queue too. */
    if (sight->is_above_normal && sight->has_heavy_sender && sight->others_leave &&
        !backlog->has_paused && !backlog->was_stuck)
        return BACKLOG_FLOODED;
    if (sight->is_above_normal)
        return BACKLOG_UNKNOWN;
    return patience_ms > 0 && backlog->pile_at > 0 && !backlog->has_moved && sight->has_oldest &&
                   sight->oldest_ms >= patience_ms
               ? BACKLOG_OLD
               : BACKLOG_NONE;
}

static void slide(QueueWindow *window, const QueueMark *now, uint64_t period_ms)
{
    if (now->at >= window->newer.at + period_ms)
        *window = (QueueWindow){window->newer, *now};
}

void backlog_step(Backlog *backlog, const QueueSight *sight, uint64_t patience_ms)
{
    if (!sight->has_count) {
        *backlog = (Backlog){0};
        return;
    }
    backlog->fallen += excess_u64(backlog->last.count, sight->count);
    backlog->files_left += sight->is_followed && backlog->last.has_count
                               ? sight->files_gone - backlog->last.files_gone
                               : 0;
    const QueueMark now = {sight->now,      sight->count,    sight->arrived,
                           backlog->fallen, sight->ordinary, backlog->files_left};
    if (!backlog->last.has_count) {
        backlog->window = backlog->minute = (QueueWindow){now, now};
        backlog->moved = backlog->still = now;
    }
    slide(&backlog->window, &now, MARK_EVERY_MS);
    /* A busy server shows a stall in less time. */
    const bool has_much_come =
        now.arrived - backlog->minute.newer.arrived >= max_u64(MANY, now.count / 8);
    slide(&backlog->minute, &now, has_much_come ? 0 : EVIDENCE_MS);
    const uint64_t came = now.arrived - backlog->minute.older.arrived;
    backlog->has_just_stopped =
        came >= PILE_LEAST &&
        is_hardly_any(left_since(&backlog->minute.older, &now, sight->is_capped), came);
    backlog->is_gaining = now.count > backlog->minute.older.count + came / 16;
    backlog->is_draining = now.fallen - backlog->minute.older.fallen > now.count / 4;
    watch_removal(backlog, sight);
    watch_halt(backlog, &now, sight);
    /* A flood explains the pile so far, so only what piles up after it can show a stall. */
    const bool is_explained = is_newly_flooded(backlog, sight) && backlog->state != BACKLOG_STUCK;
    if (is_explained || sight->others_leave || is_moving(&backlog->moved, &now, sight->is_capped)) {
        backlog->moved = now;
        backlog->has_moved = true;
    }
    if (now.count < (backlog->has_moved ? backlog->moved.count : 0) + PILE_LEAST)
        backlog->pile_at = 0;
    else if (backlog->pile_at == 0)
        backlog->pile_at = now.at + 1;
    backlog->period_ms = now.at - backlog->window.older.at;
    backlog->arrived = now.arrived - backlog->window.older.arrived;
    backlog->left = left_since(&backlog->window.older, &now, sight->is_capped);
    backlog->last = *sight;
    backlog->state = judge(backlog, sight, patience_ms);
    backlog->was_stuck =
        sight->is_above_normal && (backlog->was_stuck || backlog->state == BACKLOG_STUCK);
}
