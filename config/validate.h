/* Rules that span several keys. */
#pragma once

#include "config/config.h"

/* Adds errors to `config`. Rules about a `rejected` key are skipped: it has its error already. */
void config_validate(Config *config, const bool rejected[KEY_COUNT]);
