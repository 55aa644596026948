#include "service/io/peer.h"

#include <stdlib.h>

/* At most 16 MB of large buffers in all; further sessions make do with their small ones. */
enum { LARGE_SIZE = 64 * 1024, LARGE_MOST = 256, LARGE_SPARE_MOST = 8 };

/* A few are kept, since a message takes and returns them with each piece. */
static struct {
    SRWLOCK lock;
    size_t in_use;
    size_t spare_count;
    char *spare[LARGE_SPARE_MOST];
} large = {.lock = SRWLOCK_INIT};

/* Ends one use. `data` is NULL if it could not be allocated. */
static void return_large(char *data)
{
    AcquireSRWLockExclusive(&large.lock);
    const bool is_kept = data && large.spare_count < LARGE_SPARE_MOST;
    if (is_kept)
        large.spare[large.spare_count++] = data;
    large.in_use--;
    ReleaseSRWLockExclusive(&large.lock);
    if (!is_kept)
        free(data);
}

static char *take_large(void)
{
    AcquireSRWLockExclusive(&large.lock);
    const bool has_room = large.in_use < LARGE_MOST;
    char *data = has_room && large.spare_count > 0 ? large.spare[--large.spare_count] : NULL;
    large.in_use += has_room;
    ReleaseSRWLockExclusive(&large.lock);
    if (has_room && !data && !(data = malloc(LARGE_SIZE)))
        return_large(NULL);
    return data;
}

static void release_large(Peer *peer)
{
    if (peer->large)
        return_large(peer->large);
    peer->large = NULL;
}

static void move_to(Buffer *buffer, char *data, size_t capacity)
{
    const Span bytes = buffer_span(buffer);
    *buffer = (Buffer){.data = data, .capacity = capacity};
    buffer_add(buffer, bytes);
}

/* No operation may be using the buffer. False if there is no large one to be had. */
static bool widen(Peer *peer, Buffer *buffer)
{
    if (peer->large || !(peer->large = take_large()))
        return false;
    move_to(buffer, peer->large, LARGE_SIZE);
    return true;
}

/* No operation may be using the buffer. */
static void narrow(Peer *peer, Buffer *buffer, char *small)
{
    if (buffer->data != small && buffer_span(buffer).size <= BUFFER_SIZE) {
        move_to(buffer, small, BUFFER_SIZE);
        release_large(peer);
    }
    buffer_compact(buffer);
}

/* A read that waits uses the small buffer, or every idle session would pin a large one. When it
   fills that, this takes what else has arrived, without waiting. An end or a failure is left for
   the next read to find. */
static void read_more(Peer *peer)
{
    Buffer *in = &peer->wire->in;
    u_long on = 1;
    peer->never_blocks = peer->never_blocks || ioctlsocket(peer->socket, (long)FIONBIO, &on) == 0;
    if (!peer->never_blocks || !widen(peer, in))
        return;
    const int size = recv(peer->socket, in->data + in->end, (int)buffer_room(in), 0);
    if (size > 0)
        in->end += (size_t)size;
}

static void on_read(Operation *operation, DWORD bytes, bool succeeded)
{
    Peer *peer = CONTAINER_OF(operation, Peer, read);
    if (peer->connecting) {
        peer->connecting = false;
        peer->broken = !succeeded;
        if (succeeded && peer->socket != INVALID_SOCKET)
            socket_connected(peer->socket);
        if (!succeeded && peer->connect_error == ERROR_IO_PENDING)
            peer->connect_error = socket_error(peer->socket, operation);
    } else if (succeeded) {
        peer->wire->in.end += bytes;
        peer->wire->ended |= bytes == 0;
        if (peer->in_bulk && buffer_room(&peer->wire->in) == 0)
            read_more(peer);
    }
    peer->wire->ended |= !succeeded;
    peer->changed(peer);
}

static void end_output(Peer *peer)
{
    if (!peer->shut && peer->socket != INVALID_SOCKET)
        shutdown(peer->socket, SD_SEND);
    peer->shut = true;
}

/* A failure does not end the input: a server may have refused the message and closed, and its
   reply is still to be read. Ending the output makes sure that the input does end. */
static void on_written(Operation *operation, DWORD bytes, bool succeeded)
{
    Peer *peer = CONTAINER_OF(operation, Peer, write);
    Buffer *out = &peer->wire->out;
    out->start += succeeded ? bytes : 0;
    buffer_compact(out);
    peer->broken |= !succeeded;
    if (!succeeded)
        end_output(peer);
    peer->changed(peer);
}

void peer_open(Peer *peer, SOCKET socket, Wire *wire, void (*changed)(Peer *peer))
{
    *peer = (Peer){.socket = socket,
                   .wire = wire,
                   .changed = changed,
                   .read = {.done = on_read},
                   .write = {.done = on_written}};
    *wire = (Wire){.in = {.data = peer->small_in, .capacity = BUFFER_SIZE},
                   .out = {.data = peer->small_out, .capacity = BUFFER_SIZE}};
}

void peer_connect(Peer *peer, const Endpoint *endpoint, Wire *wire, void (*changed)(Peer *peer))
{
    peer_open(peer, INVALID_SOCKET, wire, changed);
    peer->connecting = true;
    peer->socket = socket_connect(endpoint, &peer->read);
    peer->connect_error = GetLastError();
}

static void start_write(Peer *peer)
{
    const Buffer *out = &peer->wire->out;
    WSABUF piece = {(ULONG)(out->end - out->start), out->data + out->start};
    if (piece.len > 0) {
        operation_started(&peer->write, WSASend(peer->socket, &piece, 1, NULL, 0,
                                                operation_prepare(&peer->write), NULL) == 0);
    } else if (peer->wire->finished) {
        end_output(peer);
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

void peer_pump(Peer *peer, bool in_bulk)
{
    Wire *wire = peer->wire;
    peer->in_bulk = in_bulk;
    if (peer->connecting || peer->cancelling || peer->socket == INVALID_SOCKET)
        return;
    if (!peer->write.pending && !peer->broken) {
        narrow(peer, &wire->out, peer->small_out);
        start_write(peer);
    }
    if (!peer->read.pending) {
        narrow(peer, &wire->in, peer->small_in);
        if (!wire->ended && wire->in.data == peer->small_in)
            start_read(peer);
    }
}

void peer_widen_output(Peer *peer)
{
    if (!peer->write.pending && !peer->broken)
        widen(peer, &peer->wire->out);
}

size_t peer_large_buffers(void)
{
    AcquireSRWLockShared(&large.lock);
    const size_t count = large.in_use;
    ReleaseSRWLockShared(&large.lock);
    return count;
}

bool peer_part(Peer *peer)
{
    Wire *wire = peer->wire;
    if (peer->socket == INVALID_SOCKET || peer->connecting || peer->cancelling || peer->broken)
        return true;
    wire->in.start = wire->in.end;
    wire->finished = true;
    /* The other end has closed its side, so closing ours is all that is left. */
    if (wire->ended && buffer_is_empty(&wire->out))
        return true;
    peer_pump(peer, peer->in_bulk);
    return false;
}

bool peer_close(Peer *peer)
{
    peer->in_bulk = false;
    if (peer->socket != INVALID_SOCKET) {
        if (peer->connecting || !buffer_is_empty(&peer->wire->out)) {
            socket_reset(peer->socket);
        } else if (!peer->read.pending) {
            closesocket(peer->socket);
        } else {
            if (!peer->cancelling)
                CancelIoEx(socket_handle(peer->socket), &peer->read.overlapped);
            peer->cancelling = true;
            return false;
        }
        peer->socket = INVALID_SOCKET;
    }
    if (peer->read.pending || peer->write.pending)
        return false;
    release_large(peer);
    return true;
}
