/* What is said of an Exchange on this machine. With none, these add nothing. */
#pragma once

#include "monitor/rules/snapshot.h"

/* Exchange is not the scope, because that is a source of mail. */
#define EXCHANGE_SCOPE "exchange_server"

void exchange_write_fields(const Snapshot *snapshot, Text *fields);
/* Adds each sentence as a field of the given name. */
void exchange_write_sentences(const Snapshot *snapshot, const char *scope, const char *name,
                              Text *fields);
