/* Moves bytes between a socket and a Wire, with one read and one write under way at most. */
#pragma once

#include "service/smtp/sockets.h"
#include "service/smtp/wire.h"

typedef struct Peer Peer;
struct Peer {
    SOCKET socket; /* INVALID_SOCKET once closed */
    Wire *wire;
    void (*changed)(Peer *peer);
    Operation read; /* also the wait for the connection */
    Operation write;
    bool connecting;
    bool broken; /* a write failed; none may follow it, or the stream would have a gap */
    bool shut;
    char *large; /* for one of the two buffers, in bulk */
    char small_in[BUFFER_SIZE];
    char small_out[BUFFER_SIZE];
};

/* `socket` is connected and on the loop. */
void peer_open(Peer *peer, SOCKET socket, Wire *wire, void (*changed)(Peer *peer));
void peer_connect(Peer *peer, const Endpoint *endpoint, Wire *wire, void (*changed)(Peer *peer));

typedef enum { BULK_NONE, BULK_IN, BULK_OUT } Bulk;

/* Starts what reading and writing can be started. The buffer that `bulk` names is made large, if
   memory allows. */
void peer_pump(Peer *peer, Bulk bulk);
/* May be called again. Returns true once no operation is under way, and the peer may be freed. */
bool peer_close(Peer *peer);
