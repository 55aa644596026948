#include "monitor/senders/identity.h"

#include <string.h>

const NameKindInfo name_kinds[NAME_KIND_COUNT] = {[NAME_LOGIN] = {"login", "login"},
                                                  [NAME_MAILBOX] = {"from", "envelope sender"},
                                                  [NAME_ADDRESS] = {"address", "address"}};

uint64_t name_hash(Span text)
{
    /* FNV-1a. */
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < text.size; i++)
        hash = (hash ^ (unsigned char)ascii_lower(text.data[i])) * UINT64_C(0x100000001b3);
    return hash;
}

static void name_from_text(Span text, SenderName *name)
{
    const size_t size = min_u64(text.size, SENDER_NAME_MOST);
    for (size_t i = 0; i < size; i++)
        name->text[i] = (char)(is_control(text.data[i]) ? '?' : ascii_lower(text.data[i]));
    name->text[size] = '\0';
    name->hash = name_hash(text);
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

void sender_name_show(const SenderName *name, Text *text)
{
    for (Span rest = span_of(name->text); rest.size > 0;) {
        const char *start = rest.data;
        const uint32_t character = span_take_character(&rest);
        const bool is_odd = character == REPLACEMENT_CHARACTER || steers_display(character);
        text_add_span(text, is_odd ? span_of("?") : (Span){start, (size_t)(rest.data - start)});
    }
}
