/* What the mail server's own records say of who sends, and how to stop that mail. */
#pragma once

#include "monitor/wording/queue_words.h"

/* True if there is a sender to tell of. */
bool top_sender_words_has_any(const Snapshot *snapshot);
/* Adds a sentence on one of them. */
void top_sender_words_of(const TopSenders *top, size_t index, Names names, Text *text);
/* Adds its causes and next steps to an explanation, if there is anything to say. */
void top_sender_words_explain(Report *report, const Snapshot *snapshot, Names names);
/* Adds Exchange's commands that hold that envelope sender's mail and release it, on a line each.
 * With NULL they leave the address to be filled in. */
void top_sender_words_suspend(const SenderName *name, Text *text);
