/* One incident of a record: an episode, with any restarts during it and the warning before it. */
#pragma once

#include "monitor/trace/history.h"

#define INCIDENT_LAST UINT64_MAX

/* All zeros at first, but for `wanted` and history.now. Times are Unix ms. */
typedef struct {
    uint64_t wanted; /* a time during the incident, or INCIDENT_LAST */
    Episode episode; /* its peak is Normal if none was found */
    bool is_open;    /* it was not over at the last row */
    uint64_t warned; /* when its early warning came; 0 if none did */

    History history;
    Episode joined; /* the parts that restarts have ended, of the one that is open */
    uint64_t last_warning;
} Incident;

/* Takes each row of the record, and then NULL. */
void incident_search(Incident *incident, const TraceRow *row);
/* The stretch of the record that tells of it. */
uint64_t incident_start(const Incident *incident);
uint64_t incident_end(const Incident *incident);
