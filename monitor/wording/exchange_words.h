/* What is said of an Exchange on this machine. */
#pragma once

#include "monitor/wording/report.h"

/* With no Exchange, it adds nothing. */
void exchange_words_add(Report *report, const Snapshot *snapshot);
