/* One trial of the gate's backend. It plays a sender to the gate's own state machine, so the
   backend gets the introduction that it would for real mail, then EHLO and QUIT. It allocates
   nothing, and so works when memory is short. Its functions and handlers are called on the main
   loop. */
#pragma once

#include "service/io/peer.h"
#include "service/smtp/gate.h"

/* The name that it gives in EHLO, by which an admin knows it in the server's log. */
#define BACKEND_PROBE_NAME "watch.backpressure.localhost"

typedef enum {
    BACKEND_PROBE_IDLE,
    BACKEND_PROBE_CONNECTING,
    BACKEND_PROBE_GREETING,
    BACKEND_PROBE_EHLO,
    BACKEND_PROBE_HELO, /* for a server that does not know EHLO */
    BACKEND_PROBE_QUIT,
    BACKEND_PROBE_CLOSING,
} BackendProbeStep;

typedef struct {
    /* Called at most once a trial. `fault` is NULL if mail can pass, and otherwise completes the
       sentence "The mail server ...". It lasts only for the call. */
    void (*judged)(const char *fault);
    /* Called when the trial has ended, and the probe is idle again. */
    void (*ended)(void);

    BackendProbeStep step;
    const CoreLink *core;
    Endpoint backend;
    uint64_t end_by;
    Timer timer;
    Peer peer;
    Gate gate;
    Dialogue dialogue;
    char commands[BUFFER_SIZE];
    char replies[BUFFER_SIZE];
} BackendProbe;

/* The probe must be idle, with its two handlers set. A backend that has said too little by
   `end_by` is not judged. */
void backend_probe_start(BackendProbe *probe, const CoreLink *core, const Endpoint *backend,
                         uint64_t end_by);
/* Ends any trial soon, with no further judgement. */
void backend_probe_abandon(BackendProbe *probe);
