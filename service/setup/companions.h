/* Settings that a change needs beside it to do what its admin expects. */
#pragma once

#include "config/edit.h"

enum { COMPANIONS_MOST = 2 };

/* `exchange_config` is the path of this machine's Exchange config, or NULL if there is no Exchange.
   Lists what to set as well when `old` becomes `new`, adds a line to `reasons` for each, and
   returns how many there are. Their values last as long as `exchange_config`. */
size_t companions_find(const Config *old, const Config *new, const char *exchange_config,
                       ConfigChange found[COMPANIONS_MOST], Text *reasons);

/* Why Rules=General is written where the admin named no rules. */
extern const char companions_general_reason[];
