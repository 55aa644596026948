#include "monitor/senders/accounts.h"

#include "monitor/senders/logins.h"

#include <inttypes.h>

static const char *const kind_names[ACCOUNT_KIND_COUNT] = {
    [ACCOUNT_LOGIN] = "login",           [ACCOUNT_CLAIM] = "claim",
    [ACCOUNT_CLAIM_ANYWHERE] = "claims", [ACCOUNT_TRUSTED] = "trusted",
    [ACCOUNT_MAILBOX] = "mailbox",       [ACCOUNT_ADDRESS] = "address",
    [ACCOUNT_NEWCOMERS] = "newcomers",   [ACCOUNT_RECENT] = "recent",
    [ACCOUNT_REGULARS] = "regulars",     [ACCOUNT_NOBODY] = "nobody"};

void account_key_write(AccountKey key, Text *text)
{
    text_format(text, "%s\t%" PRIu64 "\t%" PRIu64, kind_names[key.kind], key.hash, key.domain);
}

bool account_key_read(Span *line, AccountKey *key)
{
    const int kind = span_index(span_cut(line, "\t"), kind_names, ACCOUNT_KIND_COUNT);
    key->kind = kind < 0 ? ACCOUNT_NOBODY : (AccountKind)kind;
    return kind >= 0 && span_to_number(span_cut(line, "\t"), &key->hash) &&
           span_to_number(span_cut(line, "\t"), &key->domain);
}

/* That very key comes before another spelling of it. */
static Account *find(Accounts *accounts, AccountKey key, bool in_any_spelling)
{
    Account *namesake = NULL;
    for (size_t i = 0; i < accounts->count; i++) {
        Account *it = &accounts->all[i];
        if (accounts->hashes[i] != key.hash || it->key.kind != key.kind)
            continue;
        if (it->key.domain == key.domain)
            return it;
        if (in_any_spelling && !namesake && logins_are_one(&accounts->domains, it->key, key))
            namesake = it;
    }
    return namesake;
}

Account *accounts_find(Accounts *accounts, AccountKey key)
{
    return find(accounts, key, key.kind <= ACCOUNT_CLAIM_ANYWHERE);
}

static Account *least_of(Accounts *accounts, uint64_t now)
{
    Account *least = accounts->all;
    double lowest = (double)UINT64_MAX;
    EACH_ACCOUNT (it, accounts) {
        const Stake *share = &it->shares[STORE_QUEUE];
        const double worth = share->held + share->peak + share->usual +
                             it->shares[STORE_DISK].surplus / (double)MB +
                             (double)account_recipients_in_hour(it, now);
        if (worth < lowest && !account_fills_any(it) && it->key.kind <= ACCOUNT_ADDRESS) {
            lowest = worth;
            least = it;
        }
    }
    return least;
}

/* `it` is what was found of that key; or NULL. */
static Account *open_found(Accounts *accounts, Account *it, AccountKey key, const SenderName *name,
                           uint64_t now)
{
    if (!it) {
        it = accounts->count < ACCOUNTS_MOST ? &accounts->all[accounts->count++]
                                             : least_of(accounts, now);
        *it = (Account){.key = key, .name = *name, .parent.kind = ACCOUNT_NOBODY, .opened_at = now};
        accounts->hashes[it - accounts->all] = key.hash;
    } else if (!login_is_in_full(it->key) && login_is_in_full(key)) {
        it->key = key;
        it->name = *name;
    } else if (!*it->name.text) {
        it->name = *name;
    }
    return it;
}

Account *accounts_open(Accounts *accounts, AccountKey key, const SenderName *name, uint64_t now)
{
    return open_found(accounts, accounts_find(accounts, key), key, name, now);
}

Account *accounts_reopen(Accounts *accounts, AccountKey key, const SenderName *name, uint64_t now)
{
    return open_found(accounts, find(accounts, key, false), key, name, now);
}

uint64_t account_recipients_in_hour(Account *account, uint64_t now)
{
    const uint64_t slice = max_u64(now / HOUR_SLICE_MS, account->slice);
    while (account->slice < slice && account->in_hour > 0) {
        uint32_t *oldest = &account->slices[++account->slice % HOUR_SLICES];
        account->in_hour -= *oldest;
        *oldest = 0;
    }
    account->slice = slice;
    return account->in_hour;
}

static uint32_t *slice_of(Account *account, size_t age, uint64_t now)
{
    account_recipients_in_hour(account, now);
    return &account->slices[(account->slice + HOUR_SLICES - age) % HOUR_SLICES];
}

void account_add_recipients_of_age(Account *account, uint64_t recipients, size_t age, uint64_t now)
{
    uint32_t *slice = slice_of(account, age, now);
    recipients = min_u64(recipients, UINT32_MAX - *slice);
    *slice += (uint32_t)recipients;
    account->in_hour += recipients;
}

uint32_t account_recipients_of_age(Account *account, size_t age, uint64_t now)
{
    return *slice_of(account, age, now);
}
