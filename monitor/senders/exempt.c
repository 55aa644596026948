#include "monitor/senders/exempt.h"

#include "monitor/senders/logins.h"

/* `login` is a key of ACCOUNT_LOGIN, which takes in all its spellings; or NULL. */
static bool is_listed(const LoginDomains *domains, const Config *config, const Identity *identity,
                      const AccountKey *login)
{
    for (Span rest = span_of(config->text[KEY_HeavySenderExempt]); rest.size > 0;) {
        const Span typed = span_trim(span_cut(&rest, ","));
        char buffer[WHO_MOST + 1];
        Text bare = TEXT_ON(buffer);
        const Span who = who_read(typed, &bare) ? typed : span_of(buffer);
        if (who_matches(who, identity) || (login && logins_is_named(domains, *login, who, true)))
            return true;
    }
    return false;
}

/* A user who has logged in can claim any envelope, so that exempts only those who have not. */
bool exempt_has(const LoginDomains *domains, const Config *config, Identity identity)
{
    if (identity.login.size == 0 || !*config->text[KEY_HeavySenderExempt])
        return is_listed(domains, config, &identity, NULL);
    const AccountKey login = login_key(ACCOUNT_LOGIN, identity.login);
    identity.mailbox = span_of("");
    return is_listed(domains, config, &identity, &login);
}

static bool has_account(const LoginDomains *domains, const Config *config, const Account *account)
{
    const AccountKind kind = account->key.kind;
    Span name = span_of(account->name.text);
    Identity identity = {0};
    if (kind <= ACCOUNT_CLAIM_ANYWHERE)
        identity.login = name;
    else if (kind == ACCOUNT_ADDRESS)
        identity.has_address = address_parse(span_cut(&name, "/"), &identity.address);
    else
        identity.mailbox = name;
    return kind == ACCOUNT_LOGIN ? is_listed(domains, config, &identity, &account->key)
                                 : exempt_has(domains, config, identity);
}

void exempt_mark_accounts(const Config *config, Accounts *accounts)
{
    SenderName list = {0};
    identity_name(&(Identity){.login = span_of(config->text[KEY_HeavySenderExempt])}, NAME_LOGIN,
                  &list);
    if (list.hash == accounts->exempt_hash)
        return;
    accounts->exempt_hash = list.hash;
    EACH_ACCOUNT (it, accounts)
        it->is_exempt = has_account(&accounts->domains, config, it);
}
