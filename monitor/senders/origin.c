#include "monitor/senders/origin.h"

#include <math.h>

void origin_note(MailOrigin *origin, uint64_t address, double recipients, bool is_heavy)
{
    if (address != origin->address && origin->lead < recipients && !is_heavy)
        *origin = (MailOrigin){address, .others = origin->others + origin->own};
    const bool is_own = address == origin->address;
    origin->lead += is_own ? recipients : is_heavy ? 0 : -recipients;
    *(is_own ? &origin->own : &origin->others) += recipients;
}

void origin_age(MailOrigin *origin, double kept)
{
    origin->lead *= kept;
    origin->own *= kept;
    origin->others *= kept;
}

uint64_t origin_sole(const MailOrigin *origin, double held)
{
    return origin->own >= fmin(origin->own + origin->others, held) * 7 / 8 ? origin->address : 0;
}
