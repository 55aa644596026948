#include "service/http/listening.h"

#include <string.h>

Phrase http_prefix(uint16_t port)
{
    Phrase phrase;
    Text text = TEXT_ON(phrase.text);
    text_format(&text, "http://+:%u/", port);
    return phrase;
}

void http_word_fault(uint16_t port, HttpFailure failure, const char *cause, Text *sentence)
{
    text_format(sentence, "HTTP cannot listen on port %u (HttpListen), and keeps trying: %s.", port,
                cause);
    if (failure == HTTP_FAILURE_TAKEN)
        text_add(sentence, " Another program has that port; stop it, or choose another port.");
    if (failure == HTTP_FAILURE_DENIED)
        text_format(sentence,
                    " As an administrator, run: netsh http add urlacl url=%s user=\"NT "
                    "SERVICE\\BackPressure\"",
                    http_prefix(port).text);
}

static bool is_any(const Address *address)
{
    return networks_contain("0.0.0.0,::", address);
}

bool http_address_covers(const Address *listener, const Address *address)
{
    return memcmp(listener, address, sizeof *address) == 0 ||
           (is_any(listener) && address_is_v4(listener) == address_is_v4(address));
}

Address http_address_needed(const Address *configured)
{
    return is_any(configured) ? address_from_v4((const uint8_t[4]){127, 0, 0, 1}) : *configured;
}

void http_word_cut_off(const Endpoint *configured, Text *sentence)
{
    const Address needed = http_address_needed(&configured->address);
    text_format(sentence,
                "Nobody can reach HTTP on port %u (HttpListen), because Windows' list of HTTP "
                "addresses leaves ours out. As an administrator, run: netsh http add iplisten ",
                configured->port);
    address_format(sentence, &needed);
}
