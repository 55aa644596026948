/* One sender meeting the decisions. Both front ends go through here, so they count alike: each
   message once, as accepted (at once), delayed or refused. */
#pragma once

#include "config/address.h"
#include "monitor/snapshot.h"

typedef struct {
    FrontEnd front_end;
    bool held;
    uint64_t held_until;
} Admission;

/* `address` is NULL if it is not known. */
Source source_of(const Config *config, const Address *address, bool authenticated);

/* The domain of a reverse path such as <@relay:"a@b"@example.com>, which may be followed by
   parameters. Empty if it has none. */
Span sender_domain(Span path);

/* VERDICT_DELAY means: hold the command, and ask again at held_until. The decision is then taken
   afresh, and is not another delay. */
Verdict admission_ask(Admission *admission, Snapshot *snapshot, Source source, Span domain,
                      uint64_t now);
/* The session is over, or the command is withdrawn. */
void admission_abandon(Admission *admission, Snapshot *snapshot);
