#include "service/smtp/win32/backend_probe.h"

#include <assert.h>

/* The time that the backend has to answer QUIT and close its side. */
enum { FAREWELL_MS = 1000 };

static void say(BackendProbe *probe, const char *command, BackendProbeStep step)
{
    buffer_add(&probe->dialogue.client.in, span_of(command));
    probe->step = step;
}

static void judge(BackendProbe *probe, const char *fault)
{
    say(probe, "QUIT\r\n", BACKEND_PROBE_QUIT);
    probe->end_by = loop_now() + FAREWELL_MS;
    probe->judged(fault);
}

/* The reply's text is left out of a fault: it can change from one trial to the next. */
static void take_reply(BackendProbe *probe, unsigned code)
{
    const bool sent_proxy =
        link_config(probe->core)->number[KEY_SmtpGateForwardClient] == FORWARD_PROXY;
    if (probe->step == BACKEND_PROBE_QUIT) {
        probe->step = BACKEND_PROBE_CLOSING;
    } else if (probe->gate.fault) {
        judge(probe, probe->gate.fault);
    } else if (probe->step == BACKEND_PROBE_GREETING) {
        say(probe, "EHLO " BACKEND_PROBE_NAME "\r\n", BACKEND_PROBE_EHLO);
    } else if (code == 250) {
        judge(probe, NULL);
    } else if (sent_proxy) {
        /* This may be its reply to the PROXY line, and HELO would then get the one to EHLO. */
        judge(probe, "does not take PROXY and EHLO from the gate");
    } else if (probe->step == BACKEND_PROBE_EHLO && code >= 500) {
        say(probe, "HELO " BACKEND_PROBE_NAME "\r\n", BACKEND_PROBE_HELO);
    } else {
        judge(probe, "greets, and then turns the gate away");
    }
}

/* Runs the gate and reads what it tells its sender, until neither has more to do. */
static void converse(BackendProbe *probe, const Moment *moment)
{
    Buffer *replies = &probe->dialogue.client.out;
    for (bool heard = true; heard;) {
        gate_run(&probe->gate, moment);
        heard = false;
        Span line;
        for (size_t size; probe->step != BACKEND_PROBE_CLOSING &&
                          (size = smtp_line(buffer_span(replies), &line)) > 0;) {
            ReplyLine reply;
            if (smtp_reply_line(line, &reply) && reply.is_last)
                take_reply(probe, reply.code);
            replies->start += size;
            heard = true;
        }
        buffer_compact(replies);
    }
    if (probe->dialogue.over && probe->step < BACKEND_PROBE_QUIT)
        judge(probe, probe->gate.fault ? probe->gate.fault : "breaks off its replies");
    if (probe->dialogue.over)
        probe->step = BACKEND_PROBE_CLOSING;
}

/* The sender that the gate introduces is this end of the connection. */
static void open_gate(BackendProbe *probe, const Moment *moment)
{
    const Endpoint ours = socket_local_endpoint(probe->peer.socket);
    gate_open(&probe->gate, &probe->dialogue, &ours, &probe->backend, moment);
    probe->step = BACKEND_PROBE_GREETING;
}

/* True once the connection is closed. */
static bool move_bytes(BackendProbe *probe, bool out_of_time)
{
    bool is_closed = false;
    if (probe->step != BACKEND_PROBE_CLOSING)
        peer_pump(&probe->peer, false);
    else
        is_closed = (peer_part(&probe->peer) || out_of_time) && peer_close(&probe->peer);
    return is_closed;
}

static void advance(BackendProbe *probe)
{
    const CoreLink *core = probe->core;
    const MailLink link = mail_link_of(core);
    const Moment moment = {.link = &link, .now = loop_now()};
    if (probe->step == BACKEND_PROBE_CONNECTING && probe->peer.broken) {
        char buffer[64];
        Text fault = TEXT_ON(buffer);
        text_format(&fault, "does not take connections (error %lu)", probe->peer.connect_error);
        judge(probe, fault.data);
        probe->step = BACKEND_PROBE_CLOSING;
    } else if (probe->step == BACKEND_PROBE_CONNECTING && !probe->peer.connecting) {
        open_gate(probe, &moment);
    }
    if (probe->step > BACKEND_PROBE_CONNECTING && probe->step < BACKEND_PROBE_CLOSING)
        converse(probe, &moment);

    const bool out_of_time = moment.now >= probe->end_by;
    if (out_of_time)
        probe->step = BACKEND_PROBE_CLOSING;
    else
        timer_at(&probe->timer, probe->end_by);
    if (move_bytes(probe, out_of_time)) {
        timer_cancel(&probe->timer);
        if (probe->gate.dialogue)
            gate_close(&probe->gate, &link);
        probe->step = BACKEND_PROBE_IDLE;
        probe->ended();
    }
}

static void on_peer(Peer *peer)
{
    advance(CONTAINER_OF(peer, BackendProbe, peer));
}

static void on_timer(Timer *timer)
{
    advance(CONTAINER_OF(timer, BackendProbe, timer));
}

void backend_probe_start(BackendProbe *probe, const CoreLink *core, const Endpoint *backend,
                         uint64_t end_by)
{
    assert(probe->step == BACKEND_PROBE_IDLE);
    probe->step = BACKEND_PROBE_CONNECTING;
    probe->core = core;
    probe->backend = *backend;
    probe->end_by = end_by;
    probe->gate = (Gate){0};
    probe->dialogue =
        (Dialogue){.client = {.in = {.data = probe->commands, .capacity = BUFFER_SIZE},
                              .out = {.data = probe->replies, .capacity = BUFFER_SIZE}}};
    probe->timer.fire = on_timer;
    timer_at(&probe->timer, end_by);
    peer_connect(&probe->peer, backend, &probe->dialogue.backend, on_peer);
}

void backend_probe_abandon(BackendProbe *probe)
{
    if (probe->step == BACKEND_PROBE_IDLE)
        return;
    probe->step = BACKEND_PROBE_CLOSING;
    probe->end_by = loop_now();
    timer_at(&probe->timer, probe->end_by);
}
