#include "monitor/senders/logins.h"

#include "monitor/senders/domain.h"

AccountKey login_key(AccountKind kind, Span login)
{
    AccountKey key = {.kind = kind};
    Span user = span_cut(&login, "@");
    if (login.size > 0) {
        char buffer[DOMAIN_ASCII_SIZE];
        Text domain = TEXT_ON(buffer);
        domain_to_ascii(login, &domain);
        key.domain = name_hash((Span){domain.data, domain.size});
    }
    while (span_has(user, '\\'))
        span_cut(&user, "\\");
    if (span_take(&user, "\""))
        user = span_cut(&user, "\"");
    key.hash = name_hash(user);
    return key;
}

uint64_t login_domain_by_envelope(const Identity *identity)
{
    if (identity->login.size == 0 || span_has(identity->login, '@'))
        return 0;
    const AccountKey envelope = login_key(ACCOUNT_LOGIN, identity->mailbox);
    return envelope.hash == login_key(ACCOUNT_LOGIN, identity->login).hash ? envelope.domain : 0;
}

/* A majority vote of the logins, in which a flood counts no more than any other. */
void logins_note(Accounts *accounts, const Identity *identity)
{
    MainDomain *it = &accounts->main_domain;
    const uint64_t domain = login_domain_by_envelope(identity);
    if (domain == 0)
        return;
    const AccountKind kind = identity->login_is_unverified ? ACCOUNT_CLAIM_ANYWHERE : ACCOUNT_LOGIN;
    Account *voter = accounts_find(accounts, login_key(kind, identity->login));
    if (voter && voter->has_voted)
        return;
    if (voter)
        voter->has_voted = true;
    it->by_envelopes = it->lead == 0 ? domain : it->by_envelopes;
    it->lead = domain == it->by_envelopes ? it->lead + 1 : it->lead - 1;
}

static size_t peers_in(Accounts *accounts, uint64_t domain)
{
    size_t count = 0;
    EACH_ACCOUNT (it, accounts)
        count += it->key.domain == domain;
    return count;
}

void logins_count_peers(Accounts *accounts, uint64_t domain)
{
    const size_t peers = peers_in(accounts, domain);
    size_t most = 0;
    EACH_ACCOUNT (it, accounts) {
        it->peers = it->key.domain == domain ? peers : it->peers;
        most = it->peers > most ? it->peers : most;
    }
    size_t in_largest = 0;
    EACH_ACCOUNT (it, accounts)
        in_largest += it->peers == most;
    accounts->main_domain.most_peers = most;
    accounts->main_domain.has_leader = in_largest <= most;
}

static bool is_main(const Accounts *accounts, uint64_t domain, size_t peers)
{
    const MainDomain *known = &accounts->main_domain;
    return known->by_envelopes != 0 ? domain == known->by_envelopes
                                    : peers > 0 && peers >= known->most_peers;
}

/* Where two domains have as many logins and both have that user, it is of neither. */
Account *logins_find_namesake(Accounts *accounts, AccountKey key)
{
    Account *bare = NULL, *in_main = NULL;
    size_t in_mains = 0;
    for (size_t i = 0; i < accounts->count; i++) {
        Account *it = &accounts->all[i];
        if (accounts->hashes[i] != key.hash || it->key.kind != key.kind)
            continue;
        if (it->key.domain == 0) {
            bare = it;
        } else if (is_main(accounts, it->key.domain, it->peers)) {
            in_main = it;
            in_mains++;
        }
    }
    if (key.domain == 0)
        return in_mains == 1 ? in_main : NULL;
    return bare && in_mains == 0 &&
                   is_main(accounts, key.domain, peers_in(accounts, key.domain) + 1)
               ? bare
               : NULL;
}

bool logins_may_be_one(Accounts *accounts, AccountKey a, AccountKey b)
{
    if (a.hash != b.hash || a.domain == b.domain)
        return a.hash == b.hash;
    const uint64_t domain = a.domain != 0 ? a.domain : b.domain;
    return (a.domain == 0 || b.domain == 0) &&
           is_main(accounts, domain,
                   max_u64(peers_in(accounts, domain), accounts->main_domain.most_peers == 0));
}

bool logins_are_one(Accounts *accounts, AccountKey a, AccountKey b)
{
    const MainDomain *known = &accounts->main_domain;
    return logins_may_be_one(accounts, a, b) &&
           (a.domain == b.domain || known->by_envelopes != 0 || known->has_leader);
}
