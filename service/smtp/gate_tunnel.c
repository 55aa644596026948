/* A TLS session, whose bytes the gate passes unread, and how one is ended without doubling mail.

   The gate cannot see whether the server owes the 250 for a message. If it closed then, the server
   would keep the message and the sender would send it again. So it only ever stops passing the
   client's bytes, and relays the server's until the server closes. */
#include "service/smtp/gate_steps.h"

/* A tunnel that has passed nothing for this long is idle. */
#define TUNNEL_IDLE (2 * SECOND)
/* The same for a client that was cut off in mid-turn. It was probably uploading, but may have been
   pipelining behind a whole message. */
#define CUT_OFF_IDLE (5 * SECOND)

static bool pass_through(Wire *from, Wire *to)
{
    const size_t size = buffer_add(&to->out, buffer_span(&from->in));
    from->in.start += size;
    to->finished |= from->ended && buffer_is_empty(&from->in);
    return size > 0;
}

static bool must_end(Gate *gate, const Moment *moment)
{
    const Config *config = moment->link->plan->config;
    const Envelope envelope = gate_envelope(gate, moment->link, span_of(""));
    if (!config->number[KEY_EnforceDecisions] ||
        envelope_decide(moment->link, &envelope).verdict != VERDICT_REJECT)
        gate->tunnel.ends_at = 0;
    else if (!gate->tunnel.ends_at)
        gate->tunnel.ends_at = moment->now + config->number[KEY_SmtpGateTunnelGrace];
    return moment->stop_by || (gate->tunnel.ends_at && moment->now >= gate->tunnel.ends_at);
}

/* When to tell the server that no more will come, which makes it close. Some servers drop a reply
   that they owe on hearing that, so a client that spoke last and now waits is waited for too. */
static uint64_t half_close_at(const Tunnel *tunnel)
{
    return !tunnel->client_spoke_last ? tunnel->moved_at + TUNNEL_IDLE
           : tunnel->is_cut_off       ? tunnel->moved_at + CUT_OFF_IDLE
                                      : UINT64_MAX;
}

static void shut_out_client(Gate *gate, const Moment *moment)
{
    Wire *client = &gate->dialogue->client;
    gate->tunnel.is_cut_off |= !buffer_is_empty(&client->in);
    client->in.start = client->in.end;
    gate->dialogue->backend.finished |= moment->now >= half_close_at(&gate->tunnel);
}

void gate_run_tunnel(Gate *gate, const Moment *moment)
{
    Dialogue *dialogue = gate->dialogue;
    Tunnel *tunnel = &gate->tunnel;
    tunnel->is_ending = tunnel->is_ending || must_end(gate, moment);
    const bool is_uploading = buffer_span(&dialogue->client.in).size >= BUFFER_SIZE;
    const bool sent = !tunnel->is_ending && pass_through(&dialogue->client, &dialogue->backend);
    const bool received = pass_through(&dialogue->backend, &dialogue->client);
    if (sent || received) {
        tunnel->moved_at = moment->now;
        tunnel->client_spoke_last = sent;
        gate_enter(gate, GATE_TUNNEL, moment);
    }
    if (tunnel->is_ending)
        shut_out_client(gate, moment);
    const bool is_idle = moment->now >= tunnel->moved_at + TUNNEL_IDLE;
    /* A reply marks the end of an upload. */
    dialogue->in_bulk = (dialogue->in_bulk || is_uploading) && !received && !is_idle;
    dialogue->over = dialogue->client.finished;
}

uint64_t gate_tunnel_next_run(const Gate *gate)
{
    const Tunnel *tunnel = &gate->tunnel;
    const uint64_t idle_at = gate->dialogue->in_bulk ? tunnel->moved_at + TUNNEL_IDLE : UINT64_MAX;
    if (!tunnel->is_ending)
        return tunnel->ends_at ? min_u64(idle_at, tunnel->ends_at) : idle_at;
    return gate->dialogue->backend.finished ? idle_at : min_u64(idle_at, half_close_at(tunnel));
}
