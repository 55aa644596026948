/* Finds Exchange's last change of level in the Application log. */
#pragma once

#include "monitor/rules/exchange_status.h"

#include <windows.h>

/* No call looks further back than this many records. */
enum { EVENT_READER_MOST = 200000 };

/* Starts zeroed. A record is known by number and time, as clearing the log reuses numbers. */
typedef struct {
    DWORD newest_number;
    DWORD newest_time;
    ExchangeLevelEvent event; /* kept even after the log has dropped it */
} EventReader;

/* Reads, newest first, only the records that the last call did not see. Returns a Win32 error
   code; after an error the reader is as it was. Can block. */
DWORD event_reader_update(EventReader *reader);
