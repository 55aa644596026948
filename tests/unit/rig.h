/* Stands in for the sockets and the clock around a milter or a gate, for tests and fuzzers. */
#pragma once

#include "service/smtp/gate.h"
#include "service/smtp/milter.h"
#include "tests/unit/support.h"

/* How many bytes move between two runs of the machine. */
typedef enum { PACE_WHOLE, PACE_BYTE, PACE_RANDOM } Pace;
typedef enum { SIDE_CLIENT, SIDE_BACKEND, SIDE_COUNT } Side;

typedef struct {
    Buffer unsent;
    Buffer received; /* the test takes from the start */
    bool hung_up;
    char in[BUFFER_SIZE];
    char out[BUFFER_SIZE];
} RigEnd;

typedef struct {
    StandInCore core;
    MailLink link;
    Moment moment;
    Pace pace;
    Random random;
    FrontEnd front_end;
    bool is_open;
    Dialogue dialogue;
    Gate gate;
    Milter milter;
    RigEnd ends[SIDE_COUNT];
} Rig;

void rig_init(Rig *rig, const Plan *plan, Pace pace, uint64_t seed);
void rig_free(Rig *rig);

/* Each of these runs the machine until nothing more happens. */
void rig_open(Rig *rig, FrontEnd front_end, const Endpoint *client);
void rig_send(Rig *rig, Side side, Span bytes);
void rig_hang_up(Rig *rig, Side side);
/* Runs the machine at each deadline on the way, and at no other time. */
void rig_wait(Rig *rig, uint64_t ms);
void rig_decide(Rig *rig, Level refuses_at, uint32_t delay_ms);
/* As the service does when the settings change. */
void rig_wake(Rig *rig);
void rig_stop(Rig *rig, uint64_t drain_ms);
