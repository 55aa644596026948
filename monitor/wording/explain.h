/* Why senders meet what they do, and what ends it. It words what the policy found, and rates
   nothing. */
#pragma once

#include "monitor/wording/queue_words.h"

/* Adds the explanation to a report whose status is there. */
void explain_add(Report *report, const Snapshot *snapshot, const Outcome *outcome, Names names);
/* Its part for one resource: the reading, and where each threshold came from. */
void explain_resource(Report *report, const Snapshot *snapshot, size_t index);

/* Adds a sentence each for an override's floor and its reason, if it has them, with a space before.
 */
void explain_override_terms(const Override *override, Text *text);
/* Adds a key's name, and the line or file that sets it. */
void explain_key(const Config *config, Key key, Text *text);
/* Adds a next step that can be taken at once. The first is the one that an alert leads with. */
void explain_say_step(Report *report, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds a cause that lies behind a resource's level, with the same rule. */
void explain_say_root_cause(Report *report, const char *sentence);
