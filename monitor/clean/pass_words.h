/* What the admin hears of a pass. */
#pragma once

#include "monitor/clean/clean_plan.h"
#include "monitor/clean/pass.h"
#include "monitor/space/growth_summary.h"

/* What became of one volume's files, over one turn or several. All zeros is nothing. */
typedef struct {
    char root[PASS_WORDS_SIZE];
    char kinds[160];               /* that lost or compressed any */
    char archive[PASS_WORDS_SIZE]; /* "" if they went to several */
    uint64_t gained, compressed, deleted, moved;
    bool needed_room;
    /* As the last turn left it. */
    bool is_short;
    uint64_t stays[FATE_COUNT];
    char note[PASS_WORDS_SIZE]; /* on the first folder that is left whole */
} VolumeResult;

static inline uint64_t volume_result_files(const VolumeResult *result)
{
    return result->compressed + result->deleted + result->moved;
}

/* Adds a run's work on that volume. */
void volume_result_add(VolumeResult *result, const CleanPlan *plan, const CleanVolume *volume);
/* Adds sentences if files were removed or compressed, or room could not be made. */
void pass_words_result(const VolumeResult *result, Text *text);
/* Adds a sentence that names the top growers. `since_ms` is the age of the census that the tree was
   compared with, or 0 if the summary is of what was written. */
void pass_words_growth(const SpaceTree *tree, const GrowthSummary *summary, uint64_t since_ms,
                       Text *text);
#define PASS_WORDS_AGE " That was counted "
/* Adds that sentence as the volume has it, and its age unless it is new. */
void pass_words_cause(const PassVolume *volume, uint64_t age_ms, Text *text);
