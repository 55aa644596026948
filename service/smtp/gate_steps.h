/* Shared by the gate's files. Each step returns true if it did something, so that another may. */
#pragma once

#include "service/smtp/gate.h"

#define STOPPING_REPLY "421 4.3.2 Service shutting down, try again later\r\n"
#define BACKEND_GONE_REPLY "421 4.4.1 The mail server is not answering, try again later\r\n"

/* A step may assume this much room in the client's output, and must leave it: a session can then
   always be ended with a reply. */
enum { OWN_REPLY_MOST = 128 };

/* Enters a phase, or stays in it, and starts its time-out afresh. */
void gate_enter(Gate *gate, GatePhase phase, const Moment *moment);
/* Ends the session with that reply, where the client could understand one. */
bool gate_abort(Gate *gate, const char *reply);
/* The message was stored or given up. */
void gate_end_transaction(Gate *gate, const MailLink *link);

/* Of a message from that reverse path in this session. It borrows from both. */
Envelope gate_envelope(const Gate *gate, const MailLink *link, Span path);

/* All that a run does in GATE_HEADER. */
void gate_take_header(Gate *gate, const Moment *moment);
bool gate_step_client(Gate *gate, const Moment *moment);
bool gate_step_backend(Gate *gate, const Moment *moment);
/* All that a run does in GATE_TUNNEL, and when it must run next though no byte has moved. */
void gate_run_tunnel(Gate *gate, const Moment *moment);
uint64_t gate_tunnel_next_run(const Gate *gate);
/* Tells the backend who the client is, or prepares to. */
void gate_introduce(Gate *gate, const Moment *moment);
