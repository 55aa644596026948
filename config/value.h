/* The syntax of values. */
#pragma once

#include "config/keys.h"

enum { VALUE_TEXT_MOST = 1000 };

/* Parses a trimmed value. On success `number` holds a numeric type's value, and `canonical` the
   value as it would best be written: lists are joined by single commas. `canonical` needs room for
   the value and 32 bytes more. On failure `expected` says what the key takes. */
bool value_parse(Key key, Span value, uint64_t *number, Text *canonical, Text *expected);
