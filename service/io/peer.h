/* Moves bytes between a socket and a Wire, with one read and one write under way at most. A peer
   stays on one loop. */
#pragma once

#include "config/base/buffer.h"
#include "service/io/sockets.h"

typedef struct Peer Peer;
struct Peer {
    SOCKET socket; /* INVALID_SOCKET once closed */
    Wire *wire;
    void (*changed)(Peer *peer);
    Operation read; /* also the wait for the connection */
    Operation write;
    DWORD connect_error; /* why it is `broken`, if it never connected */
    bool connecting;
    bool broken; /* a write failed; none may follow it, or the stream would have a gap */
    bool shut;
    bool in_bulk;      /* input may be taken in large pieces */
    bool never_blocks; /* FIONBIO is set */
    bool cancelling;   /* the read has been asked to end, so that the socket can be closed */
    char *large;       /* for one of the two buffers, and only while that holds bytes */
    char small_in[BUFFER_SIZE];
    char small_out[BUFFER_SIZE];
};

/* `socket` is connected and on the loop. */
void peer_open(Peer *peer, SOCKET socket, Wire *wire, void (*changed)(Peer *peer));
/* Opens it on a new connection. What is written waits until that is made. */
void peer_connect(Peer *peer, const Endpoint *endpoint, Wire *wire, void (*changed)(Peer *peer));

/* Starts what reading and writing can be started. With `in_bulk`, input that comes faster than the
   small buffer takes it gets a large one, if memory allows. */
void peer_pump(Peer *peer, bool in_bulk);
/* Makes the output large until it is next empty, if memory allows and no write is using it. */
void peer_widen_output(Peer *peer);
/* How many large buffers all peers hold. */
size_t peer_large_buffers(void);

/* Closing a socket that has a read pending or input unread resets the connection, and the other
   end may lose what we last sent. This sends the rest of the output, ends our side, and drops
   input. Call it at each change until it returns true or patience ends, then peer_close. */
bool peer_part(Peer *peer);
/* Output that is still unsent is dropped, and the connection reset. Call it at each change until
   it returns true: no operation is then under way, and the peer may be freed. */
bool peer_close(Peer *peer);
