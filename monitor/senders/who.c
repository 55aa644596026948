/* Reads a WHO, and matches it against senders. */
#include "monitor/senders/domain.h"
#include "monitor/senders/identity.h"

#include <string.h>

/* The prefixes of the widest networks that are a WHO: an IPv4 /8, and an IPv6 /16. */
enum { V4_BITS_LEAST = 96 + 8, V6_BITS_LEAST = 16 };
/* Room for a WHO and all that may be around it. */
enum { TYPED_SIZE = 2 * (WHO_MOST + 1) };

#define NO_NETWORK "it is no address or network; write one as 192.0.2.7 or 192.0.2.0/24"
#define NO_SENDER "name one sender, as alice, alice@example.com, @example.com or 192.0.2.7"

/* A name, parted at its last @. With none, it is all `local`. */
typedef struct {
    bool has_at;
    Span local, domain;
} Parts;

static Parts parts_of(Span name)
{
    for (size_t i = name.size; i > 0; i--)
        if (name.data[i - 1] == '@')
            return (Parts){true, {name.data, i - 1}, span_skip(name, i)};
    return (Parts){false, name, span_of("")};
}

static bool take_around(Span *text, const char *opening, const char *closing)
{
    Span inner = *text;
    if (!span_take(&inner, opening) || !span_ends(inner, span_of(closing)))
        return false;
    *text = (Span){inner.data, inner.size - strlen(closing)};
    return true;
}

/* The result is in `room`. */
static Span unwrap(Span typed, Text *room)
{
    static const char *const wrappers[][2] = {
        {"'", "'"},      {"\"", "\""},  {"`", "`"},           {"<", ">"},
        {"[", "]"},      {"(", ")"},    {"\u2018", "\u2019"}, {"\u201c", "\u201d"},
        {"mailto:", ""}, {"smtp:", ""}, {"IPv6:", ""}};
    while (typed.size > 0) {
        const char *start = typed.data;
        if (!is_invisible(span_take_character(&typed)))
            text_add_span(room, (Span){start, (size_t)(typed.data - start)});
    }
    Span who = {room->data, room->size};
    for (size_t before = SIZE_MAX; who.size < before;) {
        before = who.size;
        who = span_trim(who);
        for (size_t i = 0; i < COUNT_OF(wrappers) && !span_is(who, NULL_SENDER); i++)
            take_around(&who, wrappers[i][0], wrappers[i][1]);
    }
    return who;
}

static size_t count_among(Span text, const char *characters)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += span_has(span_of(characters), text.data[i]);
    return count;
}

static bool has_only(Span text, const char *characters)
{
    return count_among(text, characters) == text.size;
}

const char *who_fault(Span who)
{
    AddressRange network;
    if (span_is(who, NULL_SENDER))
        return NULL;
    if (network_parse(who, &network))
        return network.prefix_bits <
                       (address_is_v4(&network.address) ? V4_BITS_LEAST : V6_BITS_LEAST)
                   ? "a network may be no wider than /8, or /16 for IPv6"
                   : NULL;
    if (span_has(who, '.') && has_only(who, "0123456789./*-:"))
        return NO_NETWORK;
    if (!span_take(&who, "*."))
        span_take(&who, "@");
    for (size_t i = 0; i < who.size; i++)
        if (is_control(who.data[i]) || span_has(span_of("*,<>"), who.data[i]))
            return "it has a * , < > or control character; name one sender, or a domain as "
                   "example.com or *.example.com";
    return who.size == 0 || who.size > WHO_MOST - 2 ? "it is empty, or over 125 bytes" : NULL;
}

/* Spaces and punctuation beyond ASCII, and bytes that are not UTF-8. */
static bool has_stray_character(Span text)
{
    while (text.size > 0) {
        const uint32_t c = span_take_character(&text);
        if ((c >= 0x80 && c <= 0xbf) || (c >= 0x2000 && c <= 0x206f) || c == 0x3000 ||
            c == 0x3001 || (c >= 0xff01 && c <= 0xff20) || c == REPLACEMENT_CHARACTER)
            return true;
    }
    return false;
}

static bool is_domain(Span domain)
{
    if (take_around(&domain, "[", "]")) {
        span_take(&domain, "IPv6:");
        return address_parse(domain, &(Address){0});
    }
    char buffer[DOMAIN_ASCII_SIZE];
    Text ascii = TEXT_ON(buffer);
    domain_to_ascii(domain, &ascii);
    return has_only(span_of(buffer), "abcdefghijklmnopqrstuvwxyz0123456789-_.") &&
           !has_only(span_of(buffer), "0123456789.") && *buffer != '.' && !strstr(buffer, "..");
}

static bool is_local_part(Span local)
{
    if (take_around(&local, "\"", "\""))
        return !span_has(local, '"');
    return count_among(local, " \"();:@[]") == 0 && !span_starts(local, "'") &&
           !span_starts(local, "`");
}

static bool starts_as_ipv4(Span text)
{
    uint64_t number;
    size_t parts = 0;
    while (span_take_number(&text, &number) && span_take(&text, "."))
        parts++;
    return parts >= 3;
}

/* What keeps a WHO that is no network from being a login, a mailbox or a domain. */
static const char *name_fault(Span who)
{
    const Parts parts = parts_of(who);
    if (has_stray_character(who))
        return "it has a space or a sign that is not plain text; type it again by hand";
    if (span_take(&who, "*."))
        return is_domain(who) ? NULL : NO_SENDER;
    if (parts.has_at)
        return is_local_part(parts.local) && is_domain(parts.domain) ? NULL : NO_SENDER;
    if (starts_as_ipv4(who) || count_among(who, ":") > 1)
        return NO_NETWORK;
    /* A login may have a space or a slash. With a dot as well, it is a list or a URL. */
    const bool is_list = span_has(who, '.') && count_among(who, " /") > 0;
    return is_list || count_among(who, "\"();:?[]`") > 0 || span_has(span_of(".'"), *who.data) ||
                   span_ends(who, span_of("'"))
               ? NO_SENDER
               : NULL;
}

/* Drops what a mail header or a log puts before a sender: Ann <a@x>, from=<a@x> or
   sasl_username=a@x. What comes before a < may not be another sender. */
static Span without_label(Span who)
{
    if (span_take(&who, "sasl_username=") || span_take(&who, "sasl_sender=") ||
        span_take(&who, "client_address="))
        return who;
    Span inner = who;
    Span label = span_trim(span_cut(&inner, "<"));
    const char *strays = take_around(&label, "\"", "\"") ? "\"" : "\"@,;>";
    const bool is_sender = span_has(inner, '@') || span_ends(label, span_of("="));
    if (!is_sender || count_among(label, strays) > 0 || !take_around(&inner, "", ">"))
        return who;
    return inner.size > 0 ? inner : span_of(NULL_SENDER);
}

/* = and % are legal in a mailbox, and SRS and VERP use them. So only these forms are doubted. */
static const char *paste_fault(Span who)
{
    static const char *const fields[] = {"from",  "sender", "user", "username",
                                         "login", "client", "to"};
    Span value = who;
    const Span field = span_cut(&value, "=");
    if (value.size > 0 && (span_index(field, fields, COUNT_OF(fields)) >= 0 ||
                           network_parse(value, &(AddressRange){0})))
        return "give only what follows the =. If that sign is part of an address, put all that "
               "comes before the @ in double quotes";
    for (Span rest = who; !span_has(who, '@') && rest.size > 0; rest = span_skip(rest, 1))
        if (span_starts(rest, "%40"))
            return "it is encoded as in a URL; write it plainly, with @ for %40";
    return NULL;
}

const char *who_read(Span typed, Text *who)
{
    char buffers[2][TYPED_SIZE];
    Text rooms[] = {TEXT_ON(buffers[0]), TEXT_ON(buffers[1])};
    const Span meant = unwrap(without_label(unwrap(typed, &rooms[0])), &rooms[1]);
    const char *fault = rooms[0].cut ? "it is over 125 bytes" : who_fault(meant);
    text_add_span(who, meant);
    if (fault || network_parse(meant, &(AddressRange){0}))
        return fault;
    fault = paste_fault(meant);
    return fault ? fault : name_fault(meant);
}

/* Moves past the quoting before a local part's next character. */
static Span skip_quoting(Span local)
{
    while (span_take(&local, "\"") || span_take(&local, "\\"))
        continue;
    return local;
}

static bool same_local_part(Span a, Span b)
{
    for (;; a = span_skip(a, 1), b = span_skip(b, 1)) {
        a = skip_quoting(a);
        b = skip_quoting(b);
        if (a.size == 0 || b.size == 0)
            return a.size == b.size;
        if (ascii_lower(*a.data) != ascii_lower(*b.data))
            return false;
    }
}

typedef enum { DOMAIN_OTHER, DOMAIN_SAME, DOMAIN_BELOW } DomainPlace;

static DomainPlace place_of(Span domain, Span parent)
{
    char buffers[2][DOMAIN_ASCII_SIZE];
    Text own = TEXT_ON(buffers[0]), ending = TEXT_ON(buffers[1]);
    domain_to_ascii(domain, &own);
    if (own.size == 0)
        return DOMAIN_OTHER;
    text_add(&ending, ".");
    domain_to_ascii(parent, &ending);
    const Span name = {own.data, own.size}, suffix = {ending.data, ending.size};
    if (span_same(name, span_skip(suffix, 1)))
        return DOMAIN_SAME;
    return span_ends(name, suffix) ? DOMAIN_BELOW : DOMAIN_OTHER;
}

static bool same_mailbox(Parts a, Parts b)
{
    return same_local_part(a.local, b.local) && place_of(a.domain, b.domain) == DOMAIN_SAME;
}

static bool name_matches(Span who, Span name)
{
    const Parts wanted = parts_of(who), parts = parts_of(name);
    if (name.size == 0)
        return false;
    if (span_take(&who, "*."))
        return place_of(parts.domain, who) == DOMAIN_BELOW;
    if (span_take(&who, "@"))
        return place_of(parts.domain, who) == DOMAIN_SAME;
    return span_same(name, who) || (wanted.has_at ? same_mailbox(parts, wanted)
                                                  : place_of(parts.domain, who) == DOMAIN_SAME);
}

/* IPv4 is held within ::/16, yet no IPv6 network is meant to take it in. */
static bool is_in_network(const AddressRange *network, const Address *address)
{
    return address_is_v4(&network->address) == address_is_v4(address) &&
           network_contains(network, address);
}

bool who_matches(Span who, const Identity *identity)
{
    char buffer[TYPED_SIZE];
    Text room = TEXT_ON(buffer);
    AddressRange network;
    who = unwrap(who, &room);
    if (who_fault(who))
        return false;
    if (network_parse(who, &network))
        return identity->has_address && is_in_network(&network, &identity->address);
    return name_matches(who, identity->login) || name_matches(who, identity->mailbox);
}

bool who_same(Span a, Span b)
{
    char buffers[2][TYPED_SIZE];
    Text rooms[] = {TEXT_ON(buffers[0]), TEXT_ON(buffers[1])};
    AddressRange first, second;
    a = unwrap(a, &rooms[0]);
    b = unwrap(b, &rooms[1]);
    if (network_parse(a, &first) && network_parse(b, &second))
        return first.prefix_bits == second.prefix_bits && is_in_network(&first, &second.address);
    if (span_has(a, '@') || span_has(b, '@'))
        return same_mailbox(parts_of(a), parts_of(b));
    return place_of(a, b) == DOMAIN_SAME;
}
