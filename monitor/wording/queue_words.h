/* A flood and a stuck queue, in plain words. */
#pragma once

#include "monitor/wording/report.h"

typedef enum { NAMES_HIDDEN, NAMES_SHOWN } Names;

/* Each adds whole sentences. */

void queue_words_of_flood(const HeavySenders *heavy, Names names, Text *text);
/* There must be a heavy sender, whom it may name. */
void queue_words_first_step(const Snapshot *snapshot, Guard guard, Text *text);
void queue_words_of_backlog(const Backlog *backlog, Text *text);

/* Each adds its cause and next steps to an explanation, if there is anything to say. */
void queue_words_explain_heavy(Report *report, const Snapshot *snapshot, Names names);
void queue_words_explain_backlog(Report *report, const Snapshot *snapshot);
