/* Lists the chosen targets' files into the plan. It changes nothing. */
#pragma once

#include "service/clean/locate.h"

/* Chooses the targets that meet the path `within`, which may be "", and are of the rule `only`,
   which may be NULL. With an age of 0, each has its Keep or else the usual one. */
void scan_choose(CleanPlan *plan, const char *within, const char *only, uint64_t age_ms);
/* Gives each chosen target its volume and its destination, or a problem. */
void scan_prepare(const Plan *settings, CleanPlan *plan);
/* Each chosen target needs its `age_ms`. Only folders within `within` count, unless that is "".
   False if memory runs out. */
bool scan_targets(const Config *config, CleanPlan *plan, const char *within);

/* True if the handle leads to that very path, and so no link was followed on the way. */
bool handle_is_at(HANDLE handle, const char *path);
