/* The URL that the service registers, and what to tell an admin when it cannot. */
#pragma once

#include "config/base/address.h"

typedef enum { HTTP_FAILURE_DENIED, HTTP_FAILURE_TAKEN, HTTP_FAILURE_OTHER } HttpFailure;

/* "http://+:PORT/", which a reservation must match. */
Phrase http_prefix(uint16_t port);
/* `cause` is the system's wording of the error. */
void http_word_fault(uint16_t port, HttpFailure failure, const char *cause, Text *sentence);

/* As with a socket, 0.0.0.0 stands for every IPv4 address, and :: for every IPv6 one. */
bool http_address_covers(const Address *listener, const Address *address);
/* The address that must be reachable: the configured one, or for "every address" the connectors'.
 */
Address http_address_needed(const Address *configured);
/* Adds the fault's sentence for when the HTTP driver does not listen on that address. */
void http_word_cut_off(const Endpoint *configured, Text *sentence);
