/* The keeper's choices in one pass: when to clean, when to take a census, and what to report. */
#pragma once

#include "monitor/clean/pass_words.h"
#include "monitor/engine/cleaner.h"
#include "monitor/space/census.h"

/* Each may block. One that is given `why` adds the cause of a failure to it. */
typedef struct {
    const CleanIo *files;
    PassClock (*clock)(void);
    /* False once the keeper has been asked to stop. */
    CleanProgress *goes_on;
    /* The config as it is now, with the other fixed volumes. NULL if memory runs out. */
    Plan *(*load)(void);
    /* False if others than administrators could change what the config allows to go. */
    bool (*trusts)(const Config *config, Text *why);
    /* Lets the service hear of the pass so far. */
    void (*publish)(const Pass *pass);

    /* Begins to fill an empty tree in the background. */
    void (*begin_walk)(const char *root, SpaceTree *tree);
    /* Waits a moment for that, or with `cancels` ends it. True once it is over. */
    bool (*walk_is_over)(bool cancels, Text *why);
    /* The newest kept census of the volume from before that time, or else the oldest. */
    bool (*load_census)(const char *root, uint64_t before, Census *census);
    bool (*save_census)(const char *root, const SpaceTree *tree, uint64_t time, Text *why);
} KeeperIo;

/* What a volume's earlier turns in one pass have shown. */
typedef struct {
    bool sits_out; /* its ZIPs did not fit, and to try again would hold others up */
    bool is_still_medium;
    VolumeResult untold; /* it is told once its last turn is over */
} Turns;

/* Too large for a stack. All but `io` and `pass` is keeper_run's own. */
typedef struct {
    const KeeperIo *io;
    Pass pass;      /* the last one, and afterwards this one */
    Plan *settings; /* NULL while they cannot be used */
    bool may_clean;
    uint64_t room_due; /* when to look for a short volume again, by CleanIo.tick */
    bool has_made_room[PASS_VOLUMES_MOST]; /* since that volume's last census */
    Turns turns[PASS_VOLUMES_MOST];
    CleanPlan plan;
    CleanPlan watched; /* its volumes are those of the pass, in order */
} Keeper;

/* Cleans, and takes the censuses that are due. Cleaning goes on meanwhile, by the rules of the
   moment. */
void keeper_run(Keeper *keeper);
/* Adds a sentence to the pass's problems, unless it has it. */
void keeper_complain(Pass *pass, const char *problem);

/* For this folder alone. */

/* With `only_for_room`, it does nothing unless a volume is short. */
void keeper_clean(Keeper *keeper, bool only_for_room);
/* Cleans if the rules have changed or a volume is short. False if the pass is to end. */
bool keeper_keep_cleaning(Keeper *keeper);
void keeper_take_censuses(Keeper *keeper);
