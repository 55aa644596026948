/* IP addresses as the config writes them. Host names are not accepted: DNS can hang or fail. */
#pragma once

#include "config/base/text.h"

/* IPv4 is held as ::ffff:a.b.c.d, so one comparison serves both families. */
typedef struct {
    uint8_t bytes[16];
} Address;

typedef struct {
    Address address;
    uint16_t port;
} Endpoint;

typedef struct {
    Address address;
    uint8_t prefix_bits;
} AddressRange;

Address address_from_v4(const uint8_t bytes[4]);
bool address_is_v4(const Address *address);
bool address_is_loopback(const Address *address);
bool address_parse(Span text, Address *address);
void address_format(Text *text, const Address *address);

/* "192.0.2.1:25" or "[2001:db8::1]:25". */
bool endpoint_parse(Span text, Endpoint *endpoint);
bool endpoint_equal(const Endpoint *a, const Endpoint *b);
/* True if a connection to `target` would arrive at a socket bound to `listener`. */
bool endpoint_reaches(const Endpoint *target, const Endpoint *listener);

/* An address, or a CIDR range. */
bool network_parse(Span text, AddressRange *network);
bool network_contains(const AddressRange *network, const Address *address);
/* `list` is the text of a TYPE_NETWORKS setting. */
bool networks_contain(const char *list, const Address *address);
