/* Which volumes the keeper makes room on, and what it says of that. */
#include "monitor/engine/keeper.h"

#include <string.h>

enum { ROOM_EVERY_MS = 1000 };
#define LEAP_TOLD_MS (3 * DAY)

/* The service's forecast would be an order from outside the config, so the keeper goes by the rise
   since its own last pass. While that forecast stands, the service starts it every minute. */
static bool is_short(const Config *config, const CleanVolume *volume, const PassVolume *last,
                     uint64_t elapsed)
{
    const double rise =
        last && elapsed > 0 ? (double)excess_u64(volume->used, last->used) / (double)elapsed : 0;
    return volume->used >= volume->normal ||
           (volume->used > clean_volume_goal(volume) &&
            (double)volume->used + rise * (double)config->number[KEY_ForecastWarningInterval] >=
                (double)volume->medium);
}

/* NULL if the pass has no place for the volume. */
static Turns *turns_of(Keeper *keeper, const CleanVolume *volume)
{
    const PassVolume *known = pass_find_volume(&keeper->pass, volume->root);
    return known ? &keeper->turns[known - keeper->pass.volumes] : NULL;
}

/* True if any of the targets' volumes is short. */
static bool choose(Keeper *keeper, uint64_t elapsed)
{
    CleanPlan *plan = &keeper->plan;
    bool needs_room = false;
    clean_plan_choose_standing(plan);
    clean_prepare(keeper->io->files, keeper->settings, plan);
    EACH_CHOSEN (target, plan) {
        CleanVolume *volume = target->volume;
        const Turns *turns = volume ? turns_of(keeper, volume) : NULL;
        if (turns)
            volume->is_still_medium = turns->is_still_medium;
        if (volume && !(turns && turns->sits_out) &&
            is_short(keeper->settings->config, volume,
                     pass_find_volume(&keeper->pass, volume->root), elapsed)) {
            clean_plan_make_room_on(plan, volume);
            needs_room = true;
        }
    }
    return needs_room;
}

static void note_room(Keeper *keeper, const CleanVolume *volume)
{
    Pass *pass = &keeper->pass;
    const PassVolume *known = pass_find_volume(pass, volume->root);
    if (!known)
        return;
    const size_t index = (size_t)(known - pass->volumes);
    pass->volumes[index].census_used = excess_u64(known->census_used, volume->gained);
    keeper->has_made_room[index] |=
        volume->needs_room && volume->gained > 0 && volume->used < volume->normal;
}

static void take_result(Pass *pass, VolumeResult *result, Text *summary)
{
    pass->files += volume_result_files(result);
    pass->freed += result->gained;
    pass_words_result(result, summary);
    memset(result, 0, sizeof *result);
}

/* The admin hears of this without waiting for a census. */
static void publish(Keeper *keeper, Text *summary, bool was_short)
{
    Pass *pass = &keeper->pass;
    Text kept = TEXT_ON(pass->summary);
    text_mark_cut(summary, "...");
    text_add(&kept, summary->size > 0 ? summary->data : "No file was removed.");
    pass->was_short = was_short;
    pass->number++;
    keeper->io->publish(pass);
}

static void tell(Keeper *keeper, bool needs_room)
{
    const CleanPlan *plan = &keeper->plan;
    Pass *pass = &keeper->pass;
    char buffer[PASS_WORDS_SIZE];
    Text summary = TEXT_ON(buffer);
    const uint64_t files_before = pass->files;
    for (const CleanVolume *it = plan->volumes; it < plan->volumes + plan->volume_count; it++) {
        Turns *turns = turns_of(keeper, it);
        VolumeResult *result = turns ? &turns->untold : &(VolumeResult){0};
        note_room(keeper, it);
        volume_result_add(result, plan, it);
        if (!turns || !it->has_given_way)
            take_result(pass, result, &summary);
    }
    EACH_CHOSEN (target, plan)
        keeper_complain(pass, target->problem);
    /* A volume that stays short is looked at every minute, and is told of once. */
    const bool has_told = pass->was_short && (strstr(pass->summary, "not enough") ||
                                              strstr(pass->summary, "Nothing more"));
    if (pass->files > files_before || !needs_room || (!has_told && summary.size > 0))
        publish(keeper, &summary, needs_room);
}

/* Of volumes whose next turn did not come. */
static void tell_the_rest(Keeper *keeper)
{
    char buffer[PASS_WORDS_SIZE];
    Text summary = TEXT_ON(buffer);
    for (Turns *it = keeper->turns; it < keeper->turns + PASS_VOLUMES_MOST; it++)
        take_result(&keeper->pass, &it->untold, &summary);
    if (summary.size > 0)
        publish(keeper, &summary, true);
}

/* `elapsed` is the time since the volumes were last read, or 0. True if it has left some
   volume's logs for another turn. */
static bool clean(Keeper *keeper, uint64_t elapsed, bool only_for_room)
{
    const CleanIo *files = keeper->io->files;
    CleanPlan *plan = &keeper->plan;
    char buffer[PASS_WORDS_SIZE];
    Text why = TEXT_ON(buffer);
    plan->now = pass_trusted_time(&keeper->pass);
    bool has_memory = files->locate(keeper->settings->config, plan, &why);
    const bool needs_room = choose(keeper, elapsed);
    if (has_memory && (needs_room || !only_for_room)) {
        has_memory = files->scan(plan, "");
        clean_run(files, plan, keeper->io->goes_on, &why);
        /* What stops all cleaning comes before what befell one file. */
        keeper_complain(&keeper->pass, why.data);
        tell(keeper, needs_room);
    }
    keeper_complain(&keeper->pass, has_memory ? why.data : "There is not enough memory.");
    bool has_more = false;
    for (const CleanVolume *it = plan->volumes; it < plan->volumes + plan->volume_count; it++) {
        Turns *turns = turns_of(keeper, it);
        has_more |= it->has_given_way;
        if (!turns)
            continue;
        turns->sits_out |= it->has_wasted_turn;
        turns->is_still_medium = it->is_still_medium;
        turns->untold.is_short &= it->used >= it->normal;
    }
    clean_plan_free(plan);
    return has_more;
}

void keeper_clean(Keeper *keeper, bool only_for_room)
{
    const KeeperIo *io = keeper->io;
    Pass *pass = &keeper->pass;
    const PassClock clock = io->clock();
    const uint64_t files_before = pass->files;
    const uint64_t began = io->files->tick(), elapsed = excess_u64(clock.time, pass->clock.time);
    pass_advance(pass, clock);
    /* A day later the new clock is believed, which the admin must have the chance to prevent. */
    if (keeper->may_clean && pass->leap_ms >= LEAP_TOLD_MS)
        keeper_complain(
            pass, "The clock has jumped forward, or the computer was off for days. For a day, "
                  "files' ages go by the clock from before that. See that the date is right.");
    memset(keeper->turns, 0, sizeof keeper->turns);
    bool has_more = keeper->may_clean && clean(keeper, only_for_room ? 0 : elapsed, only_for_room);
    while (has_more && io->goes_on(0, 0) && io->files->consent_stands())
        has_more = clean(keeper, 0, true);
    tell_the_rest(keeper);
    /* A census that waited for this is dated by it. */
    pass_advance(pass, io->clock());
    /* A volume that stays short is listed each time, which may not take up the machine. Time that
       made room is no reason to wait. */
    const uint64_t ended = io->files->tick();
    keeper->room_due =
        ended + max_u64(ROOM_EVERY_MS, pass->files > files_before ? 0 : 4 * (ended - began));
}
