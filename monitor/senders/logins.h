/* Which spellings of a login are one sender. A server does not tell us which domain bob or CORP\bob
   is of, and a wrong guess would accuse a namesake. So they are one with bob@corp.test only on a
   server whose logins are all of one domain. The caller holds the tally's mutex. */
#pragma once

#include "monitor/senders/accounts.h"

/* The same hash for bob, BOB@corp.test and CORP\bob. */
AccountKey login_key(AccountKind kind, Span login);
/* True of a key with a domain after an @. */
bool login_is_in_full(AccountKey key);
/* The domain of the envelope, if the login is not in full and that has its user; or 0. */
uint64_t login_domain_by_envelope(const Identity *identity);

/* Learns from an accepted message. */
void logins_note(LoginDomains *domains, const Identity *identity);
bool logins_are_one(const LoginDomains *domains, AccountKey a, AccountKey b);
/* The same for a WHO, which may also be @DOMAIN. That may well be a stranger's address, so its
   domain must have been seen in a login, unless `in_doubt` is true. */
bool logins_is_named(const LoginDomains *domains, AccountKey login, Span who, bool in_doubt);

#define LOGINS_LINE_NAME "domains"
enum { LOGINS_TEXT_SIZE = 64 };
/* One line, if any domain is known. */
void logins_write(LoginDomains *domains, Text *text);
/* Takes that line, less its name. False if it is damaged. */
bool logins_read(LoginDomains *domains, Span fields);
