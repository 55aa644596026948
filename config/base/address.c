#include "config/base/address.h"

#include <string.h>

enum { V4_OFFSET = 12 };

Address address_from_v4(const uint8_t bytes[4])
{
    Address address = {.bytes = {[10] = 0xff, [11] = 0xff}};
    memcpy(address.bytes + V4_OFFSET, bytes, 4);
    return address;
}

bool address_is_v4(const Address *address)
{
    const Address mapped = address_from_v4(address->bytes + V4_OFFSET);
    return memcmp(&mapped, address, sizeof mapped) == 0;
}

static bool parse_v4(Span text, uint8_t bytes[4])
{
    for (size_t i = 0; i < 4; i++) {
        uint64_t number;
        if (i > 0 && !span_take(&text, "."))
            return false;
        /* Some programs read a leading zero as octal and some do not. */
        if (text.size > 1 && text.data[0] == '0' && is_digit(text.data[1]))
            return false;
        if (!span_take_number(&text, &number) || number > UINT8_MAX)
            return false;
        bytes[i] = (uint8_t)number;
    }
    return text.size == 0;
}

static bool take_group(Span *text, uint8_t bytes[2])
{
    unsigned group = 0;
    size_t length = 0;
    for (; length < 4 && length < text->size && hex_digit(text->data[length]) >= 0; length++)
        group = group * 16 + (unsigned)hex_digit(text->data[length]);
    bytes[0] = (uint8_t)(group >> 8);
    bytes[1] = (uint8_t)group;
    *text = span_skip(*text, length);
    return length > 0;
}

static bool parse_v6(Span text, uint8_t bytes[16])
{
    size_t size = 0;
    size_t gap = SIZE_MAX;
    while (text.size > 0) {
        if (gap == SIZE_MAX && span_take(&text, "::"))
            gap = size;
        else if (size > 0 && !span_take(&text, ":"))
            return false;
        if (gap == size && text.size == 0)
            break;
        if (size <= V4_OFFSET && parse_v4(text, bytes + size)) {
            size += 4;
            break;
        }
        if (size == 16 || !take_group(&text, bytes + size))
            return false;
        size += 2;
    }
    if (gap == SIZE_MAX)
        return size == 16;
    memmove(bytes + 16 - (size - gap), bytes + gap, size - gap);
    memset(bytes + gap, 0, 16 - size);
    return size < 16;
}

bool address_parse(Span text, Address *address)
{
    uint8_t v4[4];
    if (!parse_v4(text, v4))
        return parse_v6(text, address->bytes);
    *address = address_from_v4(v4);
    return true;
}

void address_format(Text *text, const Address *address)
{
    const uint8_t *bytes = address->bytes;
    if (address_is_v4(address)) {
        text_format(text, "%u.%u.%u.%u", bytes[12], bytes[13], bytes[14], bytes[15]);
        return;
    }
    for (size_t i = 0; i < 16; i += 2)
        text_format(text, "%s%x", i > 0 ? ":" : "", (unsigned)(bytes[i] << 8 | bytes[i + 1]));
}

bool endpoint_parse(Span text, Endpoint *endpoint)
{
    const bool bracketed = span_take(&text, "[");
    const Span host = span_cut(&text, bracketed ? "]" : ":");
    uint64_t port;
    if ((bracketed && !span_take(&text, ":")) || !span_to_number(text, &port) || port == 0 ||
        port > UINT16_MAX)
        return false;
    endpoint->port = (uint16_t)port;
    return address_parse(host, &endpoint->address);
}

bool endpoint_equal(const Endpoint *a, const Endpoint *b)
{
    return a->port == b->port && memcmp(&a->address, &b->address, sizeof a->address) == 0;
}

bool endpoint_reaches(const Endpoint *target, const Endpoint *listener)
{
    const bool v4 = address_is_v4(&listener->address);
    const bool wildcard = networks_contain("0.0.0.0,::", &listener->address);
    return endpoint_equal(target, listener) ||
           (wildcard && target->port == listener->port &&
            networks_contain(v4 ? "127.0.0.0/8" : "::1", &target->address));
}

bool network_parse(Span text, AddressRange *network)
{
    const bool ranged = span_has(text, '/');
    const Span host = span_cut(&text, "/");
    const uint64_t width = span_has(host, ':') ? 128 : 32;
    uint64_t bits = width;
    if (ranged && (!span_to_number(text, &bits) || bits > width))
        return false;
    network->prefix_bits = (uint8_t)(bits + 128 - width);
    return address_parse(host, &network->address);
}

bool network_contains(const AddressRange *network, const Address *address)
{
    const size_t whole = network->prefix_bits / 8U;
    const unsigned rest = network->prefix_bits % 8U;
    return memcmp(network->address.bytes, address->bytes, whole) == 0 &&
           (rest == 0 ||
            (network->address.bytes[whole] ^ address->bytes[whole]) >> (8 - rest) == 0);
}

bool networks_contain(const char *list, const Address *address)
{
    AddressRange network;
    for (Span rest = span_of(list); rest.size > 0;)
        if (network_parse(span_cut(&rest, ","), &network) && network_contains(&network, address))
            return true;
    return false;
}

bool address_is_loopback(const Address *address)
{
    static const Address v6 = {.bytes[15] = 1};
    return address_is_v4(address) ? address->bytes[12] == 127
                                  : memcmp(address, &v6, sizeof v6) == 0;
}
