#include "service/smtp/peer.h"

#include <stdlib.h>

/* At most 16 MB of large buffers in all; further sessions make do with their small ones. */
enum { LARGE_SIZE = 64 * 1024, LARGE_MOST = 256, LARGE_SPARE_MOST = 8 };

/* A few are kept, since each message needs two. */
static struct {
    size_t in_use;
    size_t spare_count;
    char *spare[LARGE_SPARE_MOST];
} large;

static char *take_large(void)
{
    char *data = large.spare_count > 0       ? large.spare[--large.spare_count]
                 : large.in_use < LARGE_MOST ? malloc(LARGE_SIZE)
                                             : NULL;
    large.in_use += data != NULL;
    return data;
}

static void release_large(Peer *peer)
{
    if (!peer->large)
        return;
    if (large.spare_count < LARGE_SPARE_MOST)
        large.spare[large.spare_count++] = peer->large;
    else
        free(peer->large);
    large.in_use--;
    peer->large = NULL;
}

static void move_to(Buffer *buffer, char *data, size_t capacity)
{
    const Span bytes = buffer_span(buffer);
    *buffer = (Buffer){.data = data, .capacity = capacity};
    buffer_add(buffer, bytes);
}

/* No operation may be using the buffer. */
static void fit(Peer *peer, Buffer *buffer, char *small, bool wants_large)
{
    if (wants_large && !peer->large) {
        peer->large = take_large();
        if (peer->large)
            move_to(buffer, peer->large, LARGE_SIZE);
    } else if (!wants_large && buffer->data != small && buffer_span(buffer).size <= BUFFER_SIZE) {
        move_to(buffer, small, BUFFER_SIZE);
        release_large(peer);
    }
    buffer_compact(buffer);
}

static void on_read(Operation *operation, DWORD bytes, bool succeeded)
{
    Peer *peer = CONTAINER_OF(operation, Peer, read);
    if (peer->connecting) {
        peer->connecting = false;
        peer->broken = !succeeded;
        if (succeeded && peer->socket != INVALID_SOCKET)
            socket_connected(peer->socket);
    } else if (succeeded) {
        peer->wire->in.end += bytes;
        peer->wire->ended |= bytes == 0;
    }
    peer->wire->ended |= !succeeded;
    peer->changed(peer);
}

static void on_written(Operation *operation, DWORD bytes, bool succeeded)
{
    Peer *peer = CONTAINER_OF(operation, Peer, write);
    Buffer *out = &peer->wire->out;
    out->start += succeeded ? bytes : 0;
    buffer_compact(out);
    peer->broken |= !succeeded;
    peer->wire->ended |= !succeeded;
    peer->changed(peer);
}

void peer_open(Peer *peer, SOCKET socket, Wire *wire, void (*changed)(Peer *peer))
{
    peer->socket = socket;
    peer->wire = wire;
    peer->changed = changed;
    peer->read.done = on_read;
    peer->write.done = on_written;
    *wire = (Wire){.in = {.data = peer->small_in, .capacity = BUFFER_SIZE},
                   .out = {.data = peer->small_out, .capacity = BUFFER_SIZE}};
}

void peer_connect(Peer *peer, const Endpoint *endpoint, Wire *wire, void (*changed)(Peer *peer))
{
    peer_open(peer, INVALID_SOCKET, wire, changed);
    peer->connecting = true;
    peer->socket = socket_connect(endpoint, &peer->read);
}

static void start_write(Peer *peer)
{
    const Buffer *out = &peer->wire->out;
    WSABUF piece = {(ULONG)(out->end - out->start), out->data + out->start};
    if (piece.len > 0) {
        operation_started(&peer->write, WSASend(peer->socket, &piece, 1, NULL, 0,
                                                operation_prepare(&peer->write), NULL) == 0);
    } else if (peer->wire->finished && !peer->shut) {
        peer->shut = true;
        shutdown(peer->socket, SD_SEND);
    }
}

static void start_read(Peer *peer)
{
    const Buffer *in = &peer->wire->in;
    WSABUF piece = {(ULONG)buffer_room(in), in->data + in->end};
    DWORD flags = 0;
    if (piece.len > 0)
        operation_started(&peer->read, WSARecv(peer->socket, &piece, 1, NULL, &flags,
                                               operation_prepare(&peer->read), NULL) == 0);
}

void peer_pump(Peer *peer, Bulk bulk)
{
    Wire *wire = peer->wire;
    if (peer->connecting || peer->broken || peer->socket == INVALID_SOCKET)
        return;
    if (!peer->write.pending) {
        fit(peer, &wire->out, peer->small_out, bulk == BULK_OUT);
        start_write(peer);
    }
    if (!peer->read.pending && !wire->ended) {
        fit(peer, &wire->in, peer->small_in, bulk == BULK_IN);
        start_read(peer);
    }
}

bool peer_close(Peer *peer)
{
    if (peer->socket != INVALID_SOCKET)
        closesocket(peer->socket);
    peer->socket = INVALID_SOCKET;
    if (peer->read.pending || peer->write.pending)
        return false;
    release_large(peer);
    return true;
}
