#include "monitor/senders/logins.h"

#include "monitor/senders/domain.h"

#include <inttypes.h>

/* It is the last bit of a domain's hash. */
typedef enum { AFTER_AT, BEFORE_BACKSLASH } DomainForm;

static DomainForm form_of(uint64_t domain)
{
    return domain % 2 == 0 ? AFTER_AT : BEFORE_BACKSLASH;
}

static uint64_t hash_in_form(Span domain, DomainForm form)
{
    return name_hash(domain) / 2 * 2 + form;
}

AccountKey login_key(AccountKind kind, Span login)
{
    AccountKey key = {.kind = kind};
    Span user = span_cut(&login, "@");
    while (span_has(user, '\\'))
        key.domain = hash_in_form(span_cut(&user, "\\"), BEFORE_BACKSLASH);
    if (login.size > 0) {
        char buffer[DOMAIN_ASCII_SIZE];
        Text domain = TEXT_ON(buffer);
        domain_to_ascii(login, &domain);
        key.domain = hash_in_form((Span){domain.data, domain.size}, AFTER_AT);
    }
    if (span_take(&user, "\""))
        user = span_cut(&user, "\"");
    key.hash = name_hash(user);
    return key;
}

bool login_is_in_full(AccountKey key)
{
    return key.domain != 0 && form_of(key.domain) == AFTER_AT;
}

uint64_t login_domain_by_envelope(const Identity *identity)
{
    if (identity->login.size == 0 || span_has(identity->login, '@'))
        return 0;
    const AccountKey envelope = login_key(ACCOUNT_LOGIN, identity->mailbox);
    return envelope.hash == login_key(ACCOUNT_LOGIN, identity->login).hash ? envelope.domain : 0;
}

static bool fits(const LoginDomains *domains, uint64_t domain)
{
    const uint64_t first = domains->first[form_of(domain)];
    return domain == 0 || first == 0 || first == domain;
}

static void note_domain(LoginDomains *domains, uint64_t domain)
{
    uint64_t *first = &domains->first[form_of(domain)];
    if (domain == 0 || domain == *first)
        return;
    domains->has_several |= *first != 0;
    *first = *first != 0 ? *first : domain;
    domains->is_unsaved = true;
}

void logins_note(LoginDomains *domains, const Identity *identity)
{
    if (identity->login.size == 0 || domains->has_several)
        return;
    note_domain(domains, login_key(ACCOUNT_LOGIN, identity->login).domain);
    note_domain(domains, login_domain_by_envelope(identity));
}

bool logins_are_one(const LoginDomains *domains, AccountKey a, AccountKey b)
{
    if (a.hash != b.hash || a.domain == b.domain)
        return a.hash == b.hash;
    const bool may_agree = a.domain == 0 || b.domain == 0 || form_of(a.domain) != form_of(b.domain);
    return may_agree && !domains->has_several && fits(domains, a.domain) && fits(domains, b.domain);
}

bool logins_is_named(const LoginDomains *domains, AccountKey login, Span who, bool in_doubt)
{
    AccountKey named = login_key(ACCOUNT_LOGIN, who);
    const bool is_domain = span_starts(who, "@");
    const bool is_seen = !login_is_in_full(named) || named.domain == domains->first[AFTER_AT];
    named.hash = is_domain ? login.hash : named.hash;
    return (is_seen || (in_doubt && !is_domain)) && logins_are_one(domains, login, named);
}

void logins_write(LoginDomains *domains, Text *text)
{
    domains->is_unsaved = false;
    if (domains->first[AFTER_AT] != 0 || domains->first[BEFORE_BACKSLASH] != 0)
        text_format(text, LOGINS_LINE_NAME "\t%" PRIu64 "\t%" PRIu64 "\t%s\r\n",
                    domains->first[AFTER_AT], domains->first[BEFORE_BACKSLASH],
                    domains->has_several ? "several" : "one");
}

bool logins_read(LoginDomains *domains, Span fields)
{
    LoginDomains stored = {0};
    if (!span_to_number(span_cut(&fields, "\t"), &stored.first[AFTER_AT]) ||
        !span_to_number(span_cut(&fields, "\t"), &stored.first[BEFORE_BACKSLASH]))
        return false;
    stored.has_several = span_is(fields, "several");
    if (!stored.has_several && !span_is(fields, "one"))
        return false;
    *domains = stored;
    return true;
}
