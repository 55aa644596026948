/* The sessions that one sender in doubt may have waiting. A sender that waits for each answer fits
   in, and its mail all but stops. One that opens ever more sessions would fill the mail server, and
   its mail would only come later, which tells nothing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { LOBBY_PLACES_MOST = 25 };

typedef struct {
    double places;
    uint64_t empty_at; /* if its sessions left at an even pace */
    bool has_refused;  /* a message did not wait, but was refused */
} Lobby;

/* Call at each step. `latest` is the sender's messages of about 15 s. A lobby keeps its size while
   the sender `is_tested`, and its sessions while it `is_deferred`. */
void lobby_step(Lobby *lobby, double latest, bool is_tested, bool is_deferred);
/* Takes a place for that long. False if there is none. */
bool lobby_enter(Lobby *lobby, uint64_t wait_ms, uint64_t now);
