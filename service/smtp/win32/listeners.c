#include "service/smtp/win32/listeners.h"

#include "config/base/list.h"
#include "service/smtp/win32/backend_watch.h"
#include "service/smtp/win32/session.h"

#include <mswsock.h>
#include <stdlib.h>

enum {
    ACCEPTS = 4,
    FAILURES_MOST = 1000,
    RETRY_MS = 1000,
    ADDRESS_ROOM = sizeof(SOCKADDR_IN6) + 16
};

typedef struct Listener Listener;

typedef struct {
    Operation operation;
    Listener *listener;
    SOCKET socket;
    unsigned failures; /* in a row */
    char addresses[2 * ADDRESS_ROOM];
} Accept;

struct Listener {
    Link link;
    FrontEnd front_end;
    Endpoint endpoint;
    SOCKET socket; /* INVALID_SOCKET once closed */
    Accept accepts[ACCEPTS];
};

static const struct {
    Key key;
    Fault fault;
} front_ends[] = {{KEY_MilterListen, FAULT_MILTER}, {KEY_SmtpGateListen, FAULT_GATE}};

static struct {
    const CoreLink *core;
    Link all;
    Timer retry;
    bool stopped;
} listeners = {.all = {&listeners.all, &listeners.all}};

static void on_retry(Timer *timer)
{
    (void)timer;
    listeners_update(listeners.core);
}

static void retry_later(void)
{
    listeners.retry.fire = on_retry;
    if (!listeners.retry.is_set)
        timer_after(&listeners.retry, RETRY_MS);
}

static void start_accept(Accept *accept)
{
    const Listener *listener = accept->listener;
    DWORD size;
    accept->socket = socket_create(&listener->endpoint.address);
    if (accept->socket == INVALID_SOCKET) {
        retry_later();
        return;
    }
    OVERLAPPED *overlapped = operation_prepare(&accept->operation);
    operation_started(&accept->operation,
                      AcceptEx(listener->socket, accept->socket, accept->addresses, 0, ADDRESS_ROOM,
                               ADDRESS_ROOM, &size, overlapped));
}

static void free_if_idle(Listener *listener)
{
    for (size_t i = 0; i < ACCEPTS; i++)
        if (listener->accepts[i].operation.pending)
            return;
    free(listener);
}

static void hand_over(Accept *accept)
{
    const Listener *listener = accept->listener;
    SOCKADDR *local, *remote;
    int local_size, remote_size;
    GetAcceptExSockaddrs(accept->addresses, 0, ADDRESS_ROOM, ADDRESS_ROOM, &local, &local_size,
                         &remote, &remote_size);
    setsockopt(accept->socket, SOL_SOCKET, SO_UPDATE_ACCEPT_CONTEXT,
               (const char *)&listener->socket, sizeof listener->socket);
    const Endpoint client = endpoint_of(remote);
    const Endpoint ours = endpoint_of(local);
    session_start(listener->front_end, accept->socket, &client, &ours);
}

static void on_accepted(Operation *operation, DWORD bytes, bool succeeded)
{
    Accept *accept = CONTAINER_OF(operation, Accept, operation);
    const bool is_open = accept->listener->socket != INVALID_SOCKET;
    (void)bytes;
    if (succeeded && is_open)
        hand_over(accept);
    else
        closesocket(accept->socket);
    /* A client that resets its connection early fails an accept, and must not hold up the port.
       A long run of failures is a shortage, and must not spin the loop. */
    accept->failures = succeeded ? 0 : accept->failures + 1;
    if (!is_open)
        free_if_idle(accept->listener);
    else if (accept->failures % FAILURES_MOST != FAILURES_MOST - 1)
        start_accept(accept);
    else
        retry_later();
}

static bool is_wanted(const Listener *listener)
{
    Endpoint endpoint;
    Span rest = span_of(link_config(listeners.core)->text[front_ends[listener->front_end].key]);
    while (!listeners.stopped && endpoint_parse(span_cut(&rest, ","), &endpoint))
        if (endpoint_equal(&endpoint, &listener->endpoint))
            return true;
    return false;
}

static Listener *find_or_open(FrontEnd front_end, const Endpoint *endpoint, Text *why)
{
    LIST_EACH (link, &listeners.all) {
        Listener *listener = CONTAINER_OF(link, Listener, link);
        if (listener->front_end == front_end && endpoint_equal(&listener->endpoint, endpoint))
            return listener;
    }
    if (!sessions_prepare(why))
        return NULL;
    Listener *listener = malloc(sizeof *listener);
    const SOCKET socket = listener ? socket_listen(endpoint, why) : INVALID_SOCKET;
    if (socket == INVALID_SOCKET) {
        text_add(why, listener ? "" : "out of memory");
        free(listener);
        return NULL;
    }
    *listener = (Listener){.front_end = front_end, .endpoint = *endpoint, .socket = socket};
    for (size_t i = 0; i < ACCEPTS; i++)
        listener->accepts[i] = (Accept){.operation = {.done = on_accepted}, .listener = listener};
    listener->link = LIST_ALONE(listener->link);
    list_move_last(&listeners.all, &listener->link);
    return listener;
}

static void open_wanted(FrontEnd front_end)
{
    char buffer[NOTE_SIZE];
    Text sentence = TEXT_ON(buffer);
    bool listening = false;
    Endpoint endpoint;
    Span rest = span_of(link_config(listeners.core)->text[front_ends[front_end].key]);
    for (Span name; endpoint_parse(name = span_cut(&rest, ","), &endpoint);) {
        char cause[NOTE_SIZE / 2];
        Text why = TEXT_ON(cause);
        Listener *listener = find_or_open(front_end, &endpoint, &why);
        listening |= listener != NULL;
        for (size_t i = 0; listener && i < ACCEPTS; i++)
            if (!listener->accepts[i].operation.pending)
                start_accept(&listener->accepts[i]);
        if (!listener && sentence.size == 0)
            text_format(&sentence, "The %s cannot listen on %.*s (%s), and keeps trying: %s.",
                        enforcer_names[front_end], SPAN_ARGS(name),
                        key_table[front_ends[front_end].key].name, why.data);
    }
    listeners.core->activity->front_ends[front_end].listening = listening;
    listeners.core->set_fault(listeners.core, front_ends[front_end].fault, sentence.data);
    if (sentence.size > 0)
        retry_later();
}

void listeners_update(const CoreLink *core)
{
    listeners.core = core;
    LIST_EACH (link, &listeners.all) {
        Listener *listener = CONTAINER_OF(link, Listener, link);
        if (is_wanted(listener))
            continue;
        list_remove(link);
        closesocket(listener->socket);
        listener->socket = INVALID_SOCKET;
        free_if_idle(listener);
    }
    for (FrontEnd front_end = 0; front_end < COUNT_OF(front_ends) && !listeners.stopped;
         front_end++)
        open_wanted(front_end);
    if (listeners.stopped)
        backend_watch_stop();
    else
        backend_watch_update(core);
}

void listeners_stop(const CoreLink *core)
{
    listeners.stopped = true;
    listeners_update(core);
}
