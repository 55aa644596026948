/* What a protocol's state machine sees of a connection: bytes in, bytes out, and the time. */
#pragma once

#include "config/base/buffer.h"
#include "service/link/envelope.h"

/* The part of a session that is the same for both protocols. The owner runs the machine whenever
   a wire changes and at `deadline`. */
typedef struct {
    Wire client;  /* for the milter, the mail server */
    Wire backend; /* the gate's alone */
    uint64_t deadline;
    bool over;      /* send what the client is owed, then close */
    bool cut_short; /* the client may still be sending, and must get our last reply all the same */
    bool in_bulk;   /* larger buffers would pay */
} Dialogue;

/* Times are milliseconds on a clock that never goes back. */
typedef struct {
    const MailLink *link;
    uint64_t now;
    uint64_t stop_by; /* 0 unless the service is stopping */
} Moment;
