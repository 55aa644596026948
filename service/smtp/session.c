#include "service/smtp/session.h"

#include "service/host/engine.h"
#include "service/host/list.h"
#include "service/smtp/gate.h"
#include "service/smtp/milter.h"
#include "service/smtp/peer.h"

#include <stdlib.h>

/* Closing a socket with input unread resets the connection, and the peer may lose our last reply.
   So after an abrupt end we read on for up to FAREWELL_MS. */
enum { FAREWELL_MS = 1000, MILTER_SESSIONS_MOST = 10000, BACKEND_NEWS_MS = 10000 };

typedef struct {
    Link link;
    Timer timer;
    FrontEnd front_end;
    uint64_t close_by; /* 0 until the dialogue is over */
    bool backend_judged;
    Dialogue dialogue;
    union {
        Milter milter;
        Gate gate;
    };
    Peer client;
    Peer backend;
} Session;

static struct {
    Link all;
    uint64_t stop_by;
    uint64_t backend_quiet_until;
} sessions = {.all = {&sessions.all, &sessions.all}};

static Moment this_moment(void)
{
    return (Moment){&monitor, loop_now(), sessions.stop_by};
}

/* A backend that comes and goes must not flood the event log. */
static void judge_backend(Session *session, const Moment *moment)
{
    const Gate *gate = &session->gate;
    if (session->backend_judged || (!gate->greeted && !gate->fault))
        return;
    session->backend_judged = true;
    if (gate->greeted && *monitor.snapshot.troubles[TROUBLE_BACKEND]) {
        engine_set_trouble(TROUBLE_BACKEND, "");
    } else if (gate->fault && moment->now >= sessions.backend_quiet_until) {
        char buffer[NOTE_SIZE];
        Text text = TEXT_ON(buffer);
        text_format(&text, "The mail server at %s (SmtpGateBackend) %s, so senders get 421.",
                    monitor.snapshot.config->text[KEY_SmtpGateBackend], gate->fault);
        engine_set_trouble(TROUBLE_BACKEND, text.data);
        sessions.backend_quiet_until = moment->now + BACKEND_NEWS_MS;
    }
}

static void run_machine(Session *session, const Moment *moment)
{
    if (session->front_end == FRONT_END_MILTER) {
        milter_run(&session->milter, moment);
    } else {
        gate_run(&session->gate, moment);
        judge_backend(session, moment);
    }
}

static void end_dialogue(Session *session, const Moment *moment)
{
    if (session->front_end == FRONT_END_MILTER)
        milter_close(&session->milter, &monitor);
    else
        gate_close(&session->gate, &monitor);
    monitor.snapshot.front_ends[session->front_end].sessions--;
    session->close_by = moment->now + FAREWELL_MS;
    session->dialogue.client.finished = session->dialogue.cut_short;
    timer_at(&session->timer, session->close_by);
}

static void say_farewell(Session *session, const Moment *moment)
{
    Wire *wire = &session->dialogue.client;
    const bool said = buffer_is_empty(&wire->out) && (wire->ended || !session->dialogue.cut_short);
    const bool goes_on = !said && !session->client.broken && moment->now < session->close_by;
    if (goes_on) {
        wire->in.start = wire->in.end;
        peer_pump(&session->client, BULK_NONE);
    }
    const bool backend_closed = peer_close(&session->backend);
    if (goes_on || !peer_close(&session->client) || !backend_closed)
        return;
    timer_cancel(&session->timer);
    list_remove(&session->link);
    free(session);
}

static void advance(Session *session)
{
    const Moment moment = this_moment();
    Dialogue *dialogue = &session->dialogue;
    if (!session->close_by) {
        if (!session->client.broken)
            run_machine(session, &moment);
        if (dialogue->over || session->client.broken)
            end_dialogue(session, &moment);
    }
    if (session->close_by) {
        say_farewell(session, &moment);
        return;
    }
    peer_pump(&session->backend, dialogue->in_bulk ? BULK_OUT : BULK_NONE);
    peer_pump(&session->client, dialogue->in_bulk ? BULK_IN : BULK_NONE);
    /* A timer that is early costs one idle run; moving it costs something on every packet. */
    if (!session->timer.is_set || dialogue->deadline < session->timer.due)
        timer_at(&session->timer, dialogue->deadline);
}

static void on_client(Peer *peer)
{
    advance(CONTAINER_OF(peer, Session, client));
}

static void on_backend(Peer *peer)
{
    advance(CONTAINER_OF(peer, Session, backend));
}

static void on_timer(Timer *timer)
{
    advance(CONTAINER_OF(timer, Session, timer));
}

/* A new socket's send buffer is empty, so this does not block. */
static void turn_away(FrontEnd front_end, SOCKET socket)
{
    if (front_end == FRONT_END_GATE)
        send(socket, GATE_BUSY_REPLY, sizeof GATE_BUSY_REPLY - 1, 0);
    closesocket(socket);
}

/* Just after a reload that turns the gate off, its other settings have not been checked. */
static bool find_backend(const Config *config, Endpoint *backend)
{
    return config->number[KEY_SmtpGateListen] &&
           endpoint_parse(span_of(config->text[KEY_SmtpGateBackend]), backend);
}

void session_start(FrontEnd front_end, SOCKET socket, const Endpoint *client, const Endpoint *local)
{
    const Config *config = monitor.snapshot.config;
    FrontEndStatus *status = &monitor.snapshot.front_ends[front_end];
    const bool is_gate = front_end == FRONT_END_GATE;
    const uint64_t most = is_gate ? config->number[KEY_SmtpGateMaxSessions] : MILTER_SESSIONS_MOST;
    Endpoint backend;
    const bool can_serve = status->sessions < most &&
                           (!is_gate || find_backend(config, &backend)) &&
                           loop_attach(socket_handle(socket));
    Session *session = can_serve ? calloc(1, sizeof *session) : NULL;
    if (!session) {
        turn_away(front_end, socket);
        return;
    }
    const Moment moment = this_moment();
    status->sessions++;
    session->front_end = front_end;
    session->timer.fire = on_timer;
    session->link = LIST_ALONE(session->link);
    list_move_last(&sessions.all, &session->link);
    peer_open(&session->client, socket, &session->dialogue.client, on_client);
    if (is_gate) {
        peer_connect(&session->backend, &backend, &session->dialogue.backend, on_backend);
        gate_open(&session->gate, &session->dialogue, client, local, &moment);
    } else {
        session->backend.socket = INVALID_SOCKET;
        milter_open(&session->milter, &session->dialogue, &moment);
    }
    advance(session);
}

void sessions_reconsider(void)
{
    LIST_EACH (link, &sessions.all) {
        Session *session = CONTAINER_OF(link, Session, link);
        if (sessions.stop_by ||
            (session->front_end == FRONT_END_GATE && session->gate.phase == GATE_TUNNEL))
            advance(session);
    }
}

void sessions_stop(uint64_t stop_by)
{
    sessions.stop_by = stop_by;
    sessions_reconsider();
}

bool sessions_are_over(void)
{
    return list_is_empty(&sessions.all);
}
