#include "monitor/senders/charge.h"

#include "monitor/senders/exempt.h"
#include "monitor/senders/logins.h"

/* The senders that a message could be charged to. Any that it lacks is ACCOUNT_NOBODY. */
typedef struct {
    AccountKey own, address, crowd;
    SenderName own_name, address_name;
    Provenance from; /* of a stranger */
} Chain;

static const Chain nobody = {
    .own.kind = ACCOUNT_NOBODY, .address.kind = ACCOUNT_NOBODY, .crowd.kind = ACCOUNT_NOBODY};

static Chain chain_of(const Accounts *accounts, const Config *config, const Identity *identity)
{
    Chain chain = nobody;
    const bool has_login = identity_name(identity, NAME_LOGIN, &chain.own_name);
    if (has_login && !identity->login_is_unverified) {
        chain.own = login_key(ACCOUNT_LOGIN, identity->login);
        return chain;
    }
    const bool has_address = identity_name(identity, NAME_ADDRESS, &chain.address_name);
    const bool is_trusted =
        has_address && networks_contain(config->text[KEY_TrustedServers], &identity->address);
    const uint64_t address = chain.address_name.hash;
    /* Those two pass on the mail of many. */
    if (has_address && !is_trusted && !address_is_loopback(&identity->address))
        chain.address = (AccountKey){ACCOUNT_ADDRESS, address, 0};
    if (has_login) {
        chain.own = login_key(ACCOUNT_CLAIM, identity->login);
        chain.own.hash ^= address;
        return chain;
    }
    if (identity_name(identity, NAME_MAILBOX, &chain.own_name))
        chain.own =
            (AccountKey){is_trusted ? ACCOUNT_TRUSTED : ACCOUNT_MAILBOX, chain.own_name.hash, 0};
    chain.from = provenance_of(address, regulars_age_of(&accounts->regulars, address));
    if (has_address && !is_trusted)
        chain.crowd.kind = ACCOUNT_NEWCOMERS + chain.from.age;
    return chain;
}

static bool is_its_own_sender(Accounts *accounts, const Chain *chain, const Identity *identity,
                              const bool stands_out[NAME_KIND_COUNT])
{
    if (chain->own.kind == ACCOUNT_NOBODY)
        return false;
    if (chain->own.kind == ACCOUNT_LOGIN || accounts_find(accounts, chain->own))
        return true;
    if (chain->own.kind == ACCOUNT_CLAIM)
        return stands_out[NAME_LOGIN] || !stands_out[NAME_ADDRESS] ||
               chain->address.kind == ACCOUNT_NOBODY;
    return stands_out[NAME_MAILBOX] || span_is(identity->mailbox, NULL_SENDER);
}

/* The narrowest that stands out, so that a flood of new names takes no room. */
static Account *account_for(Accounts *accounts, const Chain *chain, const Identity *identity,
                            const bool stands_out[NAME_KIND_COUNT], uint64_t now)
{
    static const SenderName no_name;
    const bool has_address = chain->address.kind != ACCOUNT_NOBODY &&
                             (stands_out[NAME_ADDRESS] || accounts_find(accounts, chain->address));
    Account *it = accounts_open(accounts, chain->crowd, &no_name, now);
    if (has_address) {
        it = accounts_open(accounts, chain->address, &chain->address_name, now);
        it->parent = chain->crowd;
    }
    if (is_its_own_sender(accounts, chain, identity, stands_out)) {
        it = accounts_open(accounts, chain->own, &chain->own_name, now);
        if (chain->own.kind == ACCOUNT_MAILBOX)
            it->parent = has_address ? chain->address : chain->crowd;
    }
    return it;
}

/* Has the list of senders show one row for all the spellings of a login. */
static Identity as_listed(Accounts *accounts, Identity identity)
{
    const Account *known = identity.login.size > 0
                               ? accounts_find(accounts, login_key(ACCOUNT_LOGIN, identity.login))
                               : NULL;
    if (known && *known->name.text && span_of(known->name.text).size < SENDER_NAME_MOST)
        identity.login = span_of(known->name.text);
    return identity;
}

void charge_message(Tally *tally, const Config *config, const Identity *identity, AcceptedMail mail,
                    uint64_t now)
{
    Accounts *accounts = &tally->accounts;
    bool stands_out[NAME_KIND_COUNT];
    const uint64_t counted = max_u64(mail.recipients, 1);
    mutex_lock(&tally->mutex);
    logins_note(&accounts->domains, identity);
    const Chain chain = exempt_has(&accounts->domains, config, *identity)
                            ? nobody
                            : chain_of(accounts, config, identity);
    const Identity listed = as_listed(accounts, *identity);
    tally_add(tally, &listed, (Load){.messages = 1, .recipients = counted, .bytes = mail.bytes},
              stands_out, now);
    if (chain.crowd.kind != ACCOUNT_NOBODY)
        regulars_note(&accounts->regulars, chain.address_name.hash);
    if (chain.own.kind == ACCOUNT_CLAIM) {
        const AccountKey key = login_key(ACCOUNT_CLAIM_ANYWHERE, identity->login);
        account_add_recipients_of_age(accounts_open(accounts, key, &chain.own_name, now), counted,
                                      0, now);
    }
    Account *it = account_for(accounts, &chain, identity, stands_out, now);
    account_add_recipients_of_age(it, counted, 0, now);
    it->shares[STORE_QUEUE].fresh += (double)counted;
    it->shares[STORE_DISK].fresh += (double)mail.bytes;
    it->messages++;
    const bool is_envelope = it->key.kind == ACCOUNT_MAILBOX;
    if (is_envelope) {
        origins_open(&it->origins[STORE_QUEUE], chain.from)->amount += (double)counted;
        origins_open(&it->origins[STORE_DISK], chain.from)->amount += (double)mail.bytes;
    }
    followed_add(&tally->shares.followed, mail.files, (size_t)(it - accounts->all),
                 is_envelope ? chain.from : (Provenance){0}, now);
    /* Only its owner can ask under a verified login. */
    if (mail.recipients == 0 && it->key.kind != ACCOUNT_LOGIN) {
        it->unconfirmed++;
        it->unconfirmed_at = now;
    }
    mutex_unlock(&tally->mutex);
}

/* One from before a restart is known only by its key, until it tries again. Its name may then show
   it to be exempt. */
static Account *find_and_name(Accounts *accounts, AccountKey key, const SenderName *name)
{
    Account *it = accounts_find(accounts, key);
    if (it && it->standing != STANDS_CLEAR && !*it->name.text) {
        it->name = *name;
        accounts->exempt_hash = 0;
    }
    return it;
}

static Deferral deferral_of(const Account *it)
{
    return it ? it->deferral : DEFERRAL_NONE;
}

static Account *graver(Account *a, Account *b)
{
    return deferral_of(b) > deferral_of(a) ? b : a;
}

/* The account that defers such a message most; or NULL. If addresses that are better known flood,
   no lesser stranger can be told from them. */
static Account *deferrer_of(Accounts *accounts, const Chain *chain, Account *own)
{
    const bool is_elsewhere = own && own->key.kind == ACCOUNT_MAILBOX &&
                              !origins_defer(&own->origins[STORE_QUEUE], chain->from) &&
                              !origins_defer(&own->origins[STORE_DISK], chain->from);
    Account *it = graver(graver(NULL, is_elsewhere ? NULL : own),
                         find_and_name(accounts, chain->address, &chain->address_name));
    for (AccountKey crowd = chain->crowd; crowd.kind <= ACCOUNT_REGULARS; crowd.kind++)
        it = graver(it, accounts_find(accounts, crowd));
    return it;
}

/* A bare login whose envelope names another domain than the block's is spared. */
bool charge_is_blocked(Tally *tally, const Blocks *blocks, const Identity *identity)
{
    bool is_blocked = blocks_claim(blocks, identity);
    if (is_blocked || blocks->count == 0 || identity->login.size == 0)
        return is_blocked;
    const AccountKey login = login_key(ACCOUNT_LOGIN, identity->login);
    const uint64_t claimed = login_domain_by_envelope(identity);
    mutex_lock(&tally->mutex);
    for (const Block *it = blocks->all; it < blocks->all + blocks->count; it++) {
        if (!logins_is_named(&tally->accounts.domains, login, span_of(it->who), false))
            continue;
        const AccountKey who = login_key(ACCOUNT_LOGIN, span_of(it->who));
        is_blocked |= claimed == 0 || !login_is_in_full(who) || who.domain == claimed;
    }
    mutex_unlock(&tally->mutex);
    return is_blocked;
}

Deferral charge_deferral(Tally *tally, const Config *config, const Identity *identity)
{
    Accounts *accounts = &tally->accounts;
    const uint64_t limit = config->number[KEY_LoginLimit];
    mutex_lock(&tally->mutex);
    const Chain chain = chain_of(accounts, config, identity);
    Account *own = find_and_name(accounts, chain.own, &chain.own_name);
    const Account *deferrer = deferrer_of(accounts, &chain, own);
    const bool is_over =
        own && own->key.kind <= ACCOUNT_CLAIM && limit > 0 && own->in_hour >= limit;
    const Deferral deferral = is_over ? DEFERRAL_PROVEN : deferral_of(deferrer);
    const bool is_exempt =
        deferral != DEFERRAL_NONE && exempt_has(&accounts->domains, config, *identity);
    mutex_unlock(&tally->mutex);
    return is_exempt ? DEFERRAL_NONE : deferral;
}

bool charge_wait(Tally *tally, const Config *config, const Identity *identity, uint64_t wait_ms,
                 uint64_t now)
{
    mutex_lock(&tally->mutex);
    const Chain chain = chain_of(&tally->accounts, config, identity);
    Account *it = deferrer_of(&tally->accounts, &chain, accounts_find(&tally->accounts, chain.own));
    const bool has_place =
        !it || it->deferral < DEFERRAL_IN_DOUBT || lobby_enter(&it->lobby, wait_ms, now);
    mutex_unlock(&tally->mutex);
    return has_place;
}

void charge_refusal(Tally *tally, const Identity *identity, uint64_t now)
{
    bool stands_out[NAME_KIND_COUNT];
    mutex_lock(&tally->mutex);
    const Identity listed = as_listed(&tally->accounts, *identity);
    tally_add(tally, &listed, (Load){.refused = 1}, stands_out, now);
    mutex_unlock(&tally->mutex);
}
