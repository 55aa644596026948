#include "service/http/host.h"

#include "config/base/address.h"

static Span without_root(Span name)
{
    return span_ends(name, span_of(".")) ? (Span){name.data, name.size - 1} : name;
}

static bool is_listed(Span name, const char *names)
{
    for (Span rest = span_of(names); rest.size > 0;)
        if (span_same(name, without_root(span_cut(&rest, ","))))
            return true;
    return false;
}

bool http_host_is_ours(Span header, const char *own_names, const char *listed_names)
{
    header = span_trim(header);
    if (header.size == 0)
        return true;
    Address address;
    if (span_take(&header, "["))
        return address_parse(span_cut(&header, "%]"), &address);
    const Span name = without_root(span_cut(&header, ":"));
    return address_parse(name, &address) || span_is(name, "localhost") ||
           is_listed(name, own_names) || is_listed(name, listed_names);
}
