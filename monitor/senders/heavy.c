#include "monitor/senders/heavy.h"

/* A few large messages are no flood. */
enum { LARGE_MESSAGES_LEAST = 10 };
#define BYTES_LEAST (100 * MB)
/* A server that takes its mail from this many other addresses is not behind one filter. */
enum { OTHER_ADDRESSES_LEAST = 5 };

/* A user who has logged in can claim any envelope, so that exempts only those who have not. */
static bool is_exempt(const Config *config, Identity identity)
{
    if (identity.login.size > 0)
        identity.mailbox = span_of("");
    for (Span rest = span_of(config->text[KEY_HeavySenderExempt]); rest.size > 0;)
        if (who_matches(span_cut(&rest, ","), &identity))
            return true;
    return false;
}

static bool answers_for(NameKind kind, const Config *config, const Identity *identity)
{
    if (kind != NAME_LOGIN && identity->login.size > 0)
        return false;
    /* These pass on the mail of many. */
    if (kind == NAME_ADDRESS &&
        (address_is_loopback(&identity->address) ||
         networks_contain(config->text[KEY_TrustedServers], &identity->address)))
        return false;
    return !is_exempt(config, *identity);
}

void heavy_count(Tally *tally, const Config *config, const Identity *identity, Load load,
                 uint64_t now)
{
    bool is_own[NAME_KIND_COUNT];
    for (NameKind kind = 0; kind < NAME_KIND_COUNT; kind++)
        is_own[kind] = answers_for(kind, config, identity);
    tally_add(tally, identity, load, is_own, now);
}

bool heavy_claims(const HeavySender *heavy, const Config *config, const Identity *identity)
{
    SenderName name;
    return heavy->is_there && identity_name(identity, heavy->kind, &name) &&
           sender_names_equal(&name, &heavy->name) && answers_for(heavy->kind, config, identity);
}

bool heavy_is_same(const HeavySender *a, const HeavySender *b)
{
    return a->is_there == b->is_there && a->kind == b->kind &&
           sender_names_equal(&a->name, &b->name);
}

/* Not `is_there` unless the row has over half of the messages or bytes, and enough of them. */
static HeavySender weigh(const Config *config, NameKind kind, const TallyRow *row,
                         const Load *total)
{
    const Load *load = &row->load;
    const uint64_t messages = total->messages + total->refused;
    const bool has_messages = load->own_messages > messages / 2 &&
                              load->own_messages >= config->number[KEY_HeavySenderMinimum];
    const bool has_bytes = load->own_bytes > total->bytes / 2 && load->own_bytes >= BYTES_LEAST &&
                           load->own_messages >= LARGE_MESSAGES_LEAST;
    const Identity alone = identity_of_name(kind, &row->name);
    if (!(has_messages || has_bytes) || !answers_for(kind, config, &alone))
        return (HeavySender){0};
    /* Mail that came after the total was read can take a share past 100. */
    const uint64_t percent = has_messages ? load->own_messages * 100 / max_u64(messages, 1)
                                          : load->own_bytes / max_u64(total->bytes / 100, 1);
    return (HeavySender){.is_there = true,
                         .is_by_bytes = !has_messages,
                         .kind = kind,
                         .name = row->name,
                         .percent = min_u64(percent, 100),
                         .load = *load};
}

/* An address that has always brought much of the mail is the site's filter or relay, and so is one
   that the site has changed over to. Only one that has newly joined many others is a sender. */
static bool is_newcomer(Tally *tally, const SenderName *address, Period recent, TallyList *list)
{
    const Period earlier = {excess_u64(recent.to, TALLY_LASTS_MS), recent.from - TALLY_SLICE_MS};
    if (recent.from < TALLY_SLICE_MS || list->count <= OTHER_ADDRESSES_LEAST)
        return false;
    tally_list(tally, NAME_ADDRESS, earlier, list);
    return list->count > OTHER_ADDRESSES_LEAST &&
           tally_load_of(tally, NAME_ADDRESS, address, earlier).messages * 10 <
               tally_total(tally, earlier).messages;
}

HeavySender heavy_find(Tally *tally, const Config *config, const HeavySender *last, uint64_t now)
{
    static TallyList list;
    const Period recent = {excess_u64(now, HEAVY_PERIOD_MS), now};
    const Load total = tally_total(tally, recent);
    HeavySender found = {0};
    for (NameKind kind = 0; kind < NAME_KIND_COUNT && !found.is_there; kind++) {
        tally_list(tally, kind, recent, &list);
        for (size_t i = 0; i < list.count && !found.is_there; i++)
            found = weigh(config, kind, &list.rows[i], &total);
    }
    /* As a flood goes on it fills the earlier time too, so an address is judged only once. */
    if (found.kind == NAME_ADDRESS && !heavy_is_same(&found, last) &&
        !is_newcomer(tally, &found.name, recent, &list))
        return (HeavySender){0};
    return found;
}
