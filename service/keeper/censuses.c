#include "monitor/clean/pass_words.h"
#include "monitor/probes/probes.h"
#include "monitor/space/win32/census_file.h"
#include "monitor/space/win32/walk.h"
#include "service/clean/keeper_folder.h"
#include "service/clean/scan.h"
#include "service/keeper/keeper.h"

enum { MEANWHILE_EVERY_MS = 5000 };

static struct {
    void (*call)(void);
    uint64_t due;
} meanwhile_job;

/* Background mode lowers the priority of disk reads too. Making room must not wait like that. */
static void set_background(bool is_on)
{
    SetThreadPriority(GetCurrentThread(),
                      is_on ? THREAD_MODE_BACKGROUND_BEGIN : THREAD_MODE_BACKGROUND_END);
}

static bool on_progress(const SpaceTree *tree)
{
    (void)tree;
    if (GetTickCount64() >= meanwhile_job.due) {
        const uint64_t began = GetTickCount64();
        set_background(false);
        meanwhile_job.call();
        set_background(true);
        meanwhile_job.due =
            GetTickCount64() + max_u64(MEANWHILE_EVERY_MS, 2 * (GetTickCount64() - began));
    }
    return keeper_goes_on();
}

static void tell_growth(SpaceTree *tree, uint32_t serial, uint64_t now, PassVolume *volume)
{
    Census census = {0};
    Story story;
    Text words = TEXT_ON(volume->grew);
    const bool compares = census_load_kept(keeper_path("").text, serial, now - HOUR, &census) &&
                          census_compare(&census, tree);
    if (story_tell(tree, compares ? SPACE_GREW : SPACE_WRITTEN, &story))
        pass_words_growth(tree, &story, compares ? max_u64(now - census.time, SECOND) : 0, &words);
    census_free(&census);
}

static void take_census(Pass *pass, PassVolume *volume)
{
    const uint64_t now = wall_clock_ms();
    Volume identity;
    probe_volume_identity(volume->root, &identity);
    SpaceTree tree = {.since = now - DAY};
    set_background(true);
    DWORD error = space_walk(volume->root, &tree, on_progress);
    set_background(false);
    if (!error) {
        tell_growth(&tree, identity.serial, now, volume);
        volume->census_at = now;
        volume->census_used = volume->used;
    }
    if (!error && volume->kept_at / DAY != now / DAY) {
        error = census_save(census_kept_path(keeper_path("").text, identity.serial, now).text,
                            &tree, now);
        volume->kept_at = error ? volume->kept_at : now;
    }
    space_free(&tree);
    if (error && keeper_goes_on()) {
        char buffer[PASS_WORDS_SIZE];
        Text why = TEXT_ON(buffer);
        text_format(&why, "The census of %s failed: ", volume->root);
        text_add_error(&why, error);
        keeper_complain(pass, why.data);
    }
}

/* What `bpctl clean` would remove from the volume, by the listings alone. */
static uint64_t count_cleanable(const Plan *settings, const char *root)
{
    static CleanPlan plan;
    char buffer[PASS_WORDS_SIZE];
    Text why = TEXT_ON(buffer);
    uint64_t bytes = 0;
    plan.now = wall_clock_ms();
    if (locate_targets(settings->config, &plan, &why)) {
        scan_choose(&plan, root, NULL, 0);
        scan_prepare(settings, &plan);
        if (scan_targets(settings->config, &plan, root))
            for (size_t i = 0; i < plan.count; i++)
                bytes += plan.files[i].bytes;
    }
    clean_plan_free(&plan);
    return bytes;
}

/* Gives the pass the watched volumes, in place of those of the last. */
static void list_volumes(const Plan *settings, CleanPlan *watched, Pass *pass)
{
    static Pass last;
    last = *pass;
    for (const Resource *it = settings->resources; it < settings->resources + settings->count; it++)
        if (it->measure == MEASURE_DISK && *it->target)
            locate_volume(settings, watched, it->target);
    pass->volume_count = min_u64(watched->volume_count, PASS_VOLUMES_MOST);
    for (size_t i = 0; i < pass->volume_count; i++) {
        const PassVolume *known = pass_find_volume(&last, watched->volumes[i].root);
        pass->volumes[i] = known ? *known : (PassVolume){0};
        pass->volumes[i].used = watched->volumes[i].used;
        Text root = TEXT_ON(pass->volumes[i].root);
        text_add(&root, watched->volumes[i].root);
    }
}

void keeper_take_censuses(const Plan *settings, Pass *pass, void (*meanwhile)(void))
{
    static CleanPlan watched;
    meanwhile_job.call = meanwhile;
    meanwhile_job.due = GetTickCount64() + MEANWHILE_EVERY_MS;
    list_volumes(settings, &watched, pass);
    /* Without it, a folder that is closed even to SYSTEM is left out of the census. */
    (void)space_use_backup_privilege();
    for (size_t i = 0; i < pass->volume_count && keeper_goes_on(); i++) {
        PassVolume *volume = &pass->volumes[i];
        const CleanVolume *measured = &watched.volumes[i];
        const bool is_short = volume->used >= measured->normal;
        const bool has_grown = excess_u64(volume->used, volume->census_used) >=
                                   min_u64(measured->size / 100, 10 * GB) ||
                               (is_short && volume->census_used < measured->normal);
        volume->cleanable = is_short || has_grown ? count_cleanable(settings, volume->root) : 0;
        if (!settings->config->number[KEY_TakeCensus])
            *volume->grew = '\0';
        else if (has_grown || volume->census_at / DAY != wall_clock_ms() / DAY)
            take_census(pass, volume);
    }
    clean_plan_free(&watched);
}
