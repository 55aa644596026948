#include "service/io/sockets.h"

#include "config/win32/system.h"

#include <mswsock.h>
#include <string.h>

typedef union {
    SOCKADDR any;
    SOCKADDR_IN v4;
    SOCKADDR_IN6 v6;
} SocketAddress;

/* Returns its size. */
static int to_socket_address(const Endpoint *endpoint, SocketAddress *address)
{
    const uint8_t *bytes = endpoint->address.bytes;
    if (address_is_v4(&endpoint->address)) {
        address->v4 = (SOCKADDR_IN){.sin_family = AF_INET, .sin_port = htons(endpoint->port)};
        memcpy(&address->v4.sin_addr, bytes + 12, 4);
        return sizeof address->v4;
    }
    address->v6 = (SOCKADDR_IN6){.sin6_family = AF_INET6, .sin6_port = htons(endpoint->port)};
    memcpy(&address->v6.sin6_addr, bytes, 16);
    return sizeof address->v6;
}

Endpoint endpoint_of(const SOCKADDR *address)
{
    SocketAddress it;
    memcpy(&it, address, address->sa_family == AF_INET ? sizeof it.v4 : sizeof it.v6);
    if (address->sa_family == AF_INET)
        return (Endpoint){address_from_v4((const uint8_t *)&it.v4.sin_addr), ntohs(it.v4.sin_port)};
    Endpoint endpoint = {.port = ntohs(it.v6.sin6_port)};
    memcpy(endpoint.address.bytes, &it.v6.sin6_addr, 16);
    return endpoint;
}

static bool switch_on(SOCKET socket, int level, int option)
{
    const DWORD on = 1;
    return setsockopt(socket, level, option, (const char *)&on, sizeof on) == 0;
}

SOCKET socket_create(const Address *address)
{
    static _Atomic bool started;
    WSADATA data;
    started = started || WSAStartup(MAKEWORD(2, 2), &data) == 0;
    return WSASocketW(address_is_v4(address) ? AF_INET : AF_INET6, SOCK_STREAM, IPPROTO_TCP, NULL,
                      0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
}

/* We write whole replies and whole buffers, so Nagle's algorithm could only add its wait. Accepted
   sockets inherit the option. */
static bool prepare(SOCKET socket)
{
    return socket != INVALID_SOCKET && switch_on(socket, IPPROTO_TCP, TCP_NODELAY) &&
           loop_attach(socket_handle(socket));
}

/* Without SO_EXCLUSIVEADDRUSE, another program could bind one address under our 0.0.0.0 and take
   its mail. With it, a connection that is still closing can keep the port from the next listener
   for a moment, so callers must try again. */
SOCKET socket_listen(const Endpoint *endpoint, Text *why)
{
    SocketAddress address;
    const int size = to_socket_address(endpoint, &address);
    const SOCKET listener = socket_create(&endpoint->address);
    if (prepare(listener) && switch_on(listener, SOL_SOCKET, SO_EXCLUSIVEADDRUSE) &&
        bind(listener, &address.any, size) == 0 && listen(listener, SOMAXCONN) == 0)
        return listener;
    text_add_error(why, GetLastError());
    if (listener != INVALID_SOCKET)
        closesocket(listener);
    return INVALID_SOCKET;
}

static LPFN_CONNECTEX find_connect(SOCKET socket)
{
    static _Atomic LPFN_CONNECTEX known;
    LPFN_CONNECTEX function = known;
    GUID id = WSAID_CONNECTEX;
    DWORD size;
    if (!function && WSAIoctl(socket, SIO_GET_EXTENSION_FUNCTION_POINTER, &id, sizeof id, &function,
                              sizeof function, &size, NULL, NULL) == 0)
        known = function;
    return function;
}

SOCKET socket_connect(const Endpoint *endpoint, Operation *operation)
{
    SocketAddress address;
    const int size = to_socket_address(endpoint, &address);
    SocketAddress anywhere = {.v6 = {0}};
    anywhere.any.sa_family = address.any.sa_family;
    const SOCKET socket = socket_create(&endpoint->address);
    OVERLAPPED *overlapped = operation_prepare(operation);
    const LPFN_CONNECTEX start = prepare(socket) ? find_connect(socket) : NULL;
    operation_started(operation, start && bind(socket, &anywhere.any, size) == 0 &&
                                     start(socket, &address.any, size, NULL, 0, NULL, overlapped));
    return socket;
}

void socket_connected(SOCKET socket)
{
    setsockopt(socket, SOL_SOCKET, SO_UPDATE_CONNECT_CONTEXT, NULL, 0);
}

DWORD socket_error(SOCKET socket, Operation *operation)
{
    DWORD bytes, flags;
    return WSAGetOverlappedResult(socket, &operation->overlapped, &bytes, FALSE, &flags)
               ? ERROR_SUCCESS
               : GetLastError();
}

Endpoint socket_local_endpoint(SOCKET socket)
{
    SocketAddress address = {.v4 = {.sin_family = AF_INET}};
    int size = sizeof address;
    getsockname(socket, &address.any, &size);
    return endpoint_of(&address.any);
}

void socket_reset(SOCKET socket)
{
    const LINGER at_once = {.l_onoff = 1, .l_linger = 0};
    setsockopt(socket, SOL_SOCKET, SO_LINGER, (const char *)&at_once, sizeof at_once);
    closesocket(socket);
}
