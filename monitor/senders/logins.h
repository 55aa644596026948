/* Which spellings of a login are one sender. A server reads a bare login, bob or CORP\bob, as of
   one domain, and does not tell us which. That main domain is the one that bare logins give in
   their envelopes, or else the one with the most logins. The caller holds the tally's mutex. */
#pragma once

#include "monitor/senders/accounts.h"

/* The same hash for bob, BOB@corp.test and CORP\bob. */
AccountKey login_key(AccountKind kind, Span login);
/* The domain of the envelope, if the login is bare and that has its user; or 0. */
uint64_t login_domain_by_envelope(const Identity *identity);

/* Learns from an accepted message. */
void logins_note(Accounts *accounts, const Identity *identity);
/* An account now has that domain. */
void logins_count_peers(Accounts *accounts, uint64_t domain);

/* The account of another spelling of a key that has none itself; or NULL. */
Account *logins_find_namesake(Accounts *accounts, AccountKey key);
/* While the main domain is unknown or tied, only the second is true of bob and bob@corp.test. */
bool logins_are_one(Accounts *accounts, AccountKey a, AccountKey b);
bool logins_may_be_one(Accounts *accounts, AccountKey a, AccountKey b);
