/* Plays any bytes as a script in the language of tests/dialogues. What a script expects, and any
   line that makes no sense, is skipped. */
#pragma once

#include "tests/fuzz/fuzz.h"
#include "tests/unit/rig.h"

/* Judges what the two ends received during one line of the script. */
typedef void Judge(const Snapshot *snapshot, Span client, Span backend);

/* Two machines play it, one given its bytes whole and one in random pieces. They must agree, and
   leave nothing held or in the ledger. */
void script_play(FrontEnd front_end, Span script, Judge *judge);
