#include "monitor/senders/lobby.h"

#include "config/base/text.h"

#include <math.h>

void lobby_step(Lobby *lobby, double latest, bool is_tested, bool is_deferred)
{
    const double places = fmin(fmax(latest / 2, 1), LOBBY_PLACES_MOST);
    *lobby = (Lobby){fmax(places, is_tested ? lobby->places : 0), is_deferred ? lobby->empty_at : 0,
                     is_deferred && lobby->has_refused};
}

bool lobby_enter(Lobby *lobby, uint64_t wait_ms, uint64_t now)
{
    if (excess_u64(lobby->empty_at, now) >= wait_ms) {
        lobby->has_refused = true;
        return false;
    }
    lobby->empty_at = max_u64(lobby->empty_at, now) + (uint64_t)((double)wait_ms / lobby->places);
    return true;
}
