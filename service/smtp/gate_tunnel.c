/* A TLS session, whose bytes the gate passes unread, and how one is ended without doubling mail.

   The gate can never tell that the server owes no 250 for a message. If it closed, or even said
   that no more will come, the server could keep the message and drop the reply, and the sender
   would send it again. So it only ever stops passing the client's bytes, and leaves the closing to
   the server, the client or SMTP's time limit. */
#include "service/smtp/backend_replies.h"
#include "service/smtp/gate_steps.h"

/* A tunnel that has passed nothing for this long is idle. */
#define TUNNEL_IDLE (2 * SECOND)

static bool pass_through(Wire *from, Wire *to)
{
    const size_t size = buffer_add(&to->out, buffer_span(&from->in));
    from->in.start += size;
    to->finished |= from->ended && buffer_is_empty(&from->in);
    return size > 0;
}

/* When the client's bytes are to stop passing; UINT64_MAX while there is no cause. A stop lets the
   session finish by itself first, since one that is cut off keeps the stop waiting for minutes. */
static uint64_t find_cut_off_time(Gate *gate, const Moment *moment)
{
    const Config *config = moment->link->plan->config;
    const Envelope envelope = gate_envelope(gate, moment->link, span_of(""));
    if (!config->number[KEY_EnforceDecisions] ||
        envelope_judge(moment->link, &envelope).decision.verdict != VERDICT_REJECT)
        gate->tunnel.grace_ends = 0;
    else if (!gate->tunnel.grace_ends)
        gate->tunnel.grace_ends = moment->now + config->number[KEY_SmtpGateTunnelGrace];
    return min_u64(moment->stop_by ? moment->stop_by : UINT64_MAX,
                   gate->tunnel.grace_ends ? gate->tunnel.grace_ends : UINT64_MAX);
}

void gate_run_tunnel(Gate *gate, const Moment *moment)
{
    Dialogue *dialogue = gate->dialogue;
    Tunnel *tunnel = &gate->tunnel;
    if (!tunnel->is_cut_off) {
        tunnel->cut_off_at = find_cut_off_time(gate, moment);
        tunnel->is_cut_off = moment->now >= tunnel->cut_off_at;
    }
    /* Kept and passed on later, they could end a message whose sender has given up. */
    if (tunnel->is_cut_off)
        dialogue->client.in.start = dialogue->client.in.end;
    const bool is_uploading = buffer_span(&dialogue->client.in).size >= BUFFER_SIZE;
    const bool sent = pass_through(&dialogue->client, &dialogue->backend);
    const bool received = pass_through(&dialogue->backend, &dialogue->client);
    if (sent || received) {
        tunnel->moved_at = moment->now;
        backend_replies_note_tunnel(&moment->link->activity->backend, moment->now);
        gate_enter(gate, GATE_TUNNEL, moment);
    }
    const bool is_idle = moment->now >= tunnel->moved_at + TUNNEL_IDLE;
    /* A reply marks the end of an upload. */
    dialogue->in_bulk = (dialogue->in_bulk || is_uploading) && !received && !is_idle;
    dialogue->over = dialogue->client.finished;
}

uint64_t gate_tunnel_next_run(const Gate *gate)
{
    const Tunnel *tunnel = &gate->tunnel;
    const uint64_t idle_at = gate->dialogue->in_bulk ? tunnel->moved_at + TUNNEL_IDLE : UINT64_MAX;
    return tunnel->is_cut_off ? idle_at : min_u64(idle_at, tunnel->cut_off_at);
}
