/* Receivers often repeat the URL in a refusal, whole, cut or encoded. */
#pragma once

#include "config/base/text.h"

/* Adds the start of `words` on one line, with "..." for each piece of `secret` in it. */
void scrub_add(Text *text, Span words, const char *secret);
