#include "service/core/faults.h"

#include "eventlog/win32/writer.h"
#include "monitor/wording/fault_words.h"
#include "service/core/journal.h"
#include "service/io/loop.h"

#include <string.h>

static struct {
    Snapshot *snapshot;
    LapseWatch lapses;
    Damper dampers[FAULT_COUNT];
    char told[FAULT_COUNT][NOTE_SIZE]; /* what the event log last heard of each */
} faults;

void faults_start(Snapshot *snapshot)
{
    faults.snapshot = snapshot;
}

/* The status is true at once; the log of a fault that comes and goes catches up later. */
static void tell(Fault fault)
{
    const char *text = faults.snapshot->faults[fault];
    char *told = faults.told[fault];
    if (strcmp(told, text) == 0 || !fault_may_tell(&faults.dampers[fault], loop_now()))
        return;
    event_write(*text ? &(Event){EVENT_FAULT, {text}} : &(Event){EVENT_FAULT_ENDED, {told}});
    if (fault != FAULT_JOURNAL)
        journal_note(*text ? ENTRY_FAULT : ENTRY_FAULT_END, *text ? text : told);
    memcpy(told, text, NOTE_SIZE);
}

void faults_set(Fault fault, const char *sentence)
{
    Text stored = TEXT_ON(faults.snapshot->faults[fault]);
    text_add(&stored, sentence);
    text_mark_cut(&stored, "...");
    tell(fault);
}

void faults_review(void)
{
    for (Lapse lapse = 0; lapse < LAPSE_COUNT; lapse++) {
        Text text = TEXT_ON(faults.snapshot->faults[FAULT_MAX_HELD + lapse]);
        fault_word_lapse(&faults.lapses, faults.snapshot, lapse, &text);
    }
    Text deferring = TEXT_ON(faults.snapshot->faults[FAULT_DEFERRING]);
    fault_word_deferring(faults.snapshot, &deferring);
    for (Fault fault = 0; fault < FAULT_COUNT; fault++)
        tell(fault);
}
