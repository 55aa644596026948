/* Where this computer is: its name and its time zone. */
#pragma once

#include "config/base/text.h"

void place_add_name(Text *text);
/* Adds its NetBIOS, DNS and full names, and those of its cluster, each followed by a comma. */
void place_add_all_names(Text *text);
/* How far local time was ahead of UTC at that moment, by the zone's rules for summer time. */
int32_t place_offset_minutes(uint64_t unix_ms);
