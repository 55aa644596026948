#include "monitor/senders/identity.h"

#include <string.h>

/* The prefixes of the widest networks that are a WHO: an IPv4 /8, and an IPv6 /16. */
enum { V4_BITS_LEAST = 96 + 8, V6_BITS_LEAST = 16 };

const NameKindInfo name_kinds[NAME_KIND_COUNT] = {[NAME_LOGIN] = {"login", "login"},
                                                  [NAME_MAILBOX] = {"from", "envelope sender"},
                                                  [NAME_ADDRESS] = {"address", "address"}};

static void name_from_text(Span text, SenderName *name)
{
    /* FNV-1a. */
    name->hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < text.size; i++) {
        const char c = ascii_lower(text.data[i]);
        name->hash = (name->hash ^ (unsigned char)c) * UINT64_C(0x100000001b3);
        if (i < SENDER_NAME_MOST)
            name->text[i] = (char)(is_control(c) ? '?' : c);
    }
    name->text[min_u64(text.size, SENDER_NAME_MOST)] = '\0';
}

static void name_from_address(Address address, SenderName *name)
{
    char buffer[64];
    Text text = TEXT_ON(buffer);
    const bool is_network = !address_is_v4(&address) && !address_is_loopback(&address);
    if (is_network)
        memset(address.bytes + 8, 0, 8);
    address_format(&text, &address);
    text_add(&text, is_network ? "/64" : "");
    name_from_text((Span){text.data, text.size}, name);
}

bool identity_name(const Identity *identity, NameKind kind, SenderName *name)
{
    if (kind == NAME_ADDRESS) {
        if (identity->has_address)
            name_from_address(identity->address, name);
        return identity->has_address;
    }
    const Span text = kind == NAME_LOGIN ? identity->login : identity->mailbox;
    name_from_text(text, name);
    return text.size > 0;
}

bool sender_names_equal(const SenderName *a, const SenderName *b)
{
    return a->hash == b->hash && strcmp(a->text, b->text) == 0;
}

Identity identity_of_name(NameKind kind, const SenderName *name)
{
    Identity identity = {0};
    Span text = span_of(name->text);
    if (kind == NAME_ADDRESS)
        identity.has_address = address_parse(span_cut(&text, "/"), &identity.address);
    else
        *(kind == NAME_LOGIN ? &identity.login : &identity.mailbox) = text;
    return identity;
}

void sender_name_show(const SenderName *name, Text *text)
{
    for (Span rest = span_of(name->text); rest.size > 0;) {
        const char *start = rest.data;
        const uint32_t character = span_take_character(&rest);
        const bool is_odd = character == REPLACEMENT_CHARACTER || steers_display(character);
        text_add_span(text, is_odd ? span_of("?") : (Span){start, (size_t)(rest.data - start)});
    }
}

/* What follows the last @, or nothing. */
static Span domain_of(Span mailbox)
{
    for (size_t i = mailbox.size; i > 0; i--)
        if (mailbox.data[i - 1] == '@')
            return span_skip(mailbox, i);
    return span_of("");
}

static bool name_matches(Span who, Span name)
{
    if (name.size == 0)
        return false;
    if (span_starts(who, "*."))
        return span_ends(domain_of(name), span_skip(who, 1));
    const bool is_only_domain = span_take(&who, "@");
    return span_same(domain_of(name), who) || (!is_only_domain && span_same(name, who));
}

bool who_matches(Span who, const Identity *identity)
{
    AddressRange network;
    if (network_parse(who, &network))
        return identity->has_address && network_contains(&network, &identity->address);
    return !who_fault(who) &&
           (name_matches(who, identity->login) || name_matches(who, identity->mailbox));
}

static bool has_only(Span text, const char *characters)
{
    for (size_t i = 0; i < text.size; i++)
        if (!span_has(span_of(characters), text.data[i]))
            return false;
    return true;
}

const char *who_fault(Span who)
{
    AddressRange network;
    if (network_parse(who, &network))
        return network.prefix_bits <
                       (address_is_v4(&network.address) ? V4_BITS_LEAST : V6_BITS_LEAST)
                   ? "a network may be no wider than /8, or /16 for IPv6"
                   : NULL;
    if (span_has(who, '.') && has_only(who, "0123456789./*-:"))
        return "it is no address or network; write one as 192.0.2.7 or 192.0.2.0/24";
    if (!span_take(&who, "*."))
        span_take(&who, "@");
    for (size_t i = 0; i < who.size; i++)
        if (is_control(who.data[i]) || span_has(span_of("*,<>"), who.data[i]))
            return "it has a * , < > or control character; name one sender, or a domain as "
                   "example.com or *.example.com";
    return who.size == 0 || who.size > WHO_MOST - 2 ? "it is empty, or over 125 bytes" : NULL;
}
