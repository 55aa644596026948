/* Whom HeavySenderExempt takes in. The caller holds the tally's mutex. */
#pragma once

#include "config/config.h"
#include "monitor/senders/accounts.h"

bool exempt_has(const LoginDomains *domains, const Config *config, Identity identity);
/* Sets `is_exempt` of each, which matters to one that was charged before it was listed. */
void exempt_mark_accounts(const Config *config, Accounts *accounts);
