/* Writing settings as XML. */
#pragma once

#include "config/config.h"

/* Adds <add key="..." value="..." />, with the value escaped. */
void config_write_entry(Text *text, Key key, const char *value);

/* Every key that is set, as one config that needs no other file. The caller frees it. NULL if
   memory runs out. */
char *config_flatten(const Config *config);
