#include "tests/unit/rig.h"

#include <stdlib.h>

static void append(Buffer *buffer, Span bytes)
{
    if (buffer_room(buffer) < bytes.size) {
        buffer_compact(buffer);
        buffer->capacity = 2 * (buffer->end + bytes.size);
        char *data = realloc(buffer->data, buffer->capacity);
        if (!data)
            abort();
        buffer->data = data;
    }
    buffer_add(buffer, bytes);
}

static Wire *wire_of(Rig *rig, Side side)
{
    return side == SIDE_CLIENT ? &rig->dialogue.client : &rig->dialogue.backend;
}

static Span piece_of(Rig *rig, const Buffer *buffer)
{
    Span piece = buffer_span(buffer);
    if (rig->pace == PACE_BYTE)
        piece.size = min_u64(piece.size, 1);
    if (rig->pace == PACE_RANDOM) {
        const uint64_t most = UINT64_C(1) << random_between(&rig->random, 0, 12);
        piece.size = min_u64(piece.size, random_between(&rig->random, 1, most));
    }
    return piece;
}

static bool move_bytes(Rig *rig, Side side)
{
    RigEnd *end = &rig->ends[side];
    Wire *wire = wire_of(rig, side);
    const Span output = piece_of(rig, &wire->out);
    append(&end->received, output);
    wire->out.start += output.size;
    buffer_compact(&wire->out);
    buffer_compact(&wire->in);
    const size_t sent = buffer_add(&wire->in, piece_of(rig, &end->unsent));
    end->unsent.start += sent;
    wire->ended = end->hung_up && buffer_is_empty(&end->unsent);
    return sent > 0 || output.size > 0;
}

static void close_machine(Rig *rig)
{
    if (rig->is_open && rig->front_end == FRONT_END_GATE)
        gate_close(&rig->gate, &rig->link);
    if (rig->is_open && rig->front_end == FRONT_END_MILTER)
        milter_close(&rig->milter, &rig->link);
    rig->is_open = false;
}

static void settle(Rig *rig)
{
    rig->link.plan = rig->core.snapshot.plan;
    for (int idle = 0; idle < 2;) {
        const bool client_moved = move_bytes(rig, SIDE_CLIENT);
        idle = move_bytes(rig, SIDE_BACKEND) || client_moved ? 0 : idle + 1;
        if (rig->is_open && rig->front_end == FRONT_END_GATE)
            gate_run(&rig->gate, &rig->moment);
        if (rig->is_open && rig->gate.phase == GATE_IDENTIFIED) {
            gate_resume(&rig->gate, &rig->moment);
            idle = 0;
        }
        if (rig->is_open && rig->front_end == FRONT_END_MILTER)
            milter_run(&rig->milter, &rig->moment);
        if (rig->dialogue.over)
            close_machine(rig);
    }
}

static Buffer small_buffer(void)
{
    return (Buffer){.data = malloc(1), .capacity = 1};
}

void rig_init(Rig *rig, const Plan *plan, Pace pace, uint64_t seed)
{
    *rig = (Rig){.pace = pace, .random = {seed}};
    stand_in_start(&rig->core, plan);
    admission_forget_servers();
    rig->link = mail_link_of(&rig->core.link);
    rig->moment = (Moment){.link = &rig->link, .now = DAY};
    for (Side side = 0; side < SIDE_COUNT; side++) {
        RigEnd *end = &rig->ends[side];
        end->unsent = small_buffer();
        end->received = small_buffer();
        *wire_of(rig, side) = (Wire){.in = {.data = end->in, .capacity = BUFFER_SIZE},
                                     .out = {.data = end->out, .capacity = BUFFER_SIZE}};
    }
}

void rig_free(Rig *rig)
{
    close_machine(rig);
    ledger_free(&rig->core.ledger);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        free(rig->ends[side].unsent.data);
        free(rig->ends[side].received.data);
    }
}

void rig_open(Rig *rig, FrontEnd front_end, const Endpoint *client)
{
    Endpoint local;
    endpoint_parse(span_of(address_is_v4(&client->address) ? "192.0.2.25:25" : "[2001:db8::25]:25"),
                   &local);
    rig->front_end = front_end;
    rig->is_open = true;
    if (front_end != FRONT_END_GATE)
        milter_open(&rig->milter, &rig->dialogue, &rig->moment);
    else if (!gate_await_header(&rig->gate, &rig->dialogue, client, &local, &rig->moment))
        gate_open(&rig->gate, &rig->dialogue, client, &local, &rig->moment);
    settle(rig);
}

void rig_send(Rig *rig, Side side, Span bytes)
{
    append(&rig->ends[side].unsent, bytes);
    settle(rig);
}

void rig_hang_up(Rig *rig, Side side)
{
    rig->ends[side].hung_up = true;
    settle(rig);
}

void rig_wait(Rig *rig, uint64_t ms)
{
    const uint64_t until = rig->moment.now + ms;
    while (rig->is_open && rig->dialogue.deadline <= until) {
        rig->moment.now = rig->dialogue.deadline;
        settle(rig);
        /* The service would spin on such a deadline. */
        if (rig->is_open && rig->dialogue.deadline <= rig->moment.now)
            abort();
    }
    rig->moment.now = until;
}

void rig_decide(Rig *rig, Level refuses_at, uint32_t delay_ms)
{
    rig->core.snapshot.state.refuses_at = refuses_at;
    rig->core.snapshot.state.delay_ms = delay_ms;
    settle(rig);
}

void rig_stop(Rig *rig, uint64_t drain_ms)
{
    rig->moment.stop_by = rig->moment.now + drain_ms;
    settle(rig);
}

void rig_wake(Rig *rig)
{
    settle(rig);
}
