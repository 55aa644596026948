/* The service's state: the snapshot, and what clients have told it. */
#pragma once

#include "monitor/ledger.h"
#include "monitor/reports.h"
#include "monitor/snapshot.h"

typedef struct {
    Snapshot snapshot;
    Ledger ledger;
    Reports reports;
} Monitor;
