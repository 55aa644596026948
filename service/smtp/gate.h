/* The SMTP gate, as a pure state machine. It passes on one command at a time and waits for the
   backend's reply, however the client pipelines. So replies are in order, and the gate's state
   follows from what the backend really said. */
#pragma once

#include "service/smtp/admission.h"
#include "service/smtp/syntax.h"
#include "service/smtp/wire.h"

typedef enum {
    /* The backend's turn. */
    GATE_GREETING,
    GATE_XCLIENT_GREETING, /* the first three replies under XClient */
    GATE_XCLIENT_HELLO,
    GATE_XCLIENT_REPLY,
    GATE_REPLY,
    /* The client's. */
    GATE_COMMAND,
    GATE_LONG_LINE, /* dropping the rest of it */
    GATE_AUTH_LINE,
    GATE_DATA,
    GATE_CHUNK,
    GATE_UNWANTED_CHUNK,
    /* Neither's. */
    GATE_HELD,
    GATE_TUNNEL,
} GatePhase;

typedef struct {
    Dialogue *dialogue;
    Endpoint client;
    GatePhase phase;
    Verb verb; /* the command under way */
    Admission admission;

    bool greeted;      /* the backend is working */
    const char *fault; /* if it is not: how */
    bool mid_reply;    /* the client has had part of a reply */
    bool last_words;   /* the session ends with this reply */

    bool authenticated;
    bool can_chunk; /* the backend offers CHUNKING */
    bool refused;   /* the last MAIL was, by us */
    bool in_transaction;
    bool has_recipient;

    bool ends_message; /* the reply awaited is the one to the whole message */
    const char *owed;  /* our own reply, once the line or chunk has been dropped */
    uint64_t left;     /* of a chunk, or of the room for an AUTH line */
    DataTail tail;
    uint64_t message_size; /* so far */
    uint64_t close_at;     /* of a tunnel, while exchange is refused; else 0 */
} Gate;

/* `local` is the address that the client connected to. What goes to the backend may be buffered
   until it is connected; if that fails, set its wire's `ended`. */
void gate_open(Gate *gate, Dialogue *dialogue, const Endpoint *client, const Endpoint *local,
               const Moment *moment);
/* Does all that can be done with the bytes and the room that there are. A tunnel must also be run
   when the decisions change. */
void gate_run(Gate *gate, const Moment *moment);
/* Call once, however the session ended. */
void gate_close(Gate *gate, Monitor *monitor);

#define GATE_BUSY_REPLY "421 4.3.2 Too many sessions, try again later\r\n"
