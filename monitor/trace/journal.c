#include "monitor/trace/journal.h"

#include "config/families.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const EntryKindInfo entry_kinds[ENTRY_KIND_COUNT] = {
    [ENTRY_NONE] = {"", NULL},
    [ENTRY_START] = {"start", "Service started"},
    [ENTRY_STOP] = {"stop", "Service stopped"},
    [ENTRY_CRASH] = {"crash", "The last run ended without a stop"},
    [ENTRY_GAP] = {"gap", "Readings are not being recorded"},
    [ENTRY_CONFIG] = {"config", "Config reloaded"},
    [ENTRY_CONFIG_REJECTED] = {"config_rejected", "Config rejected"},
    [ENTRY_OVERRIDE] = {"override", "Override began"},
    [ENTRY_OVERRIDE_END] = {"override_end", "Override ended"},
    [ENTRY_FAULT] = {"fault", "Fault"},
    [ENTRY_FAULT_END] = {"fault_end", "Fault ended"},
    [ENTRY_FORECAST] = {"forecast", "Early warning"},
    [ENTRY_EXCHANGE] = {"exchange", "Exchange changed"},
    [ENTRY_MOVED] = {"moved", "A folder is on another volume"},
    [ENTRY_CLEAN] = {"clean", "Cleaning"},
    [ENTRY_GROWTH] = {"growth", "Census"},
    [ENTRY_FLOOD] = {"flood", "Unusually much mail has come in"},
    [ENTRY_FLOOD_END] = {"flood_end", "No sender's mail stands out any more"},
    [ENTRY_DOUBT] = {"doubt",
                     "A busy sender is tested, since the queue may be its mail or stuck mail"},
    [ENTRY_DOUBT_END] = {"doubt_end", "That test ended"},
    [ENTRY_BLOCK] = {"block", "A sender was blocked"},
    [ENTRY_BLOCK_END] = {"block_end", "A block ended"},
    [ENTRY_STUCK] = {"stuck", "The queue is stuck"},
    [ENTRY_STUCK_END] = {"stuck_end", "The queue is no longer stuck"},
    [ENTRY_UNREADABLE] = {"unreadable", "A resource is unreadable"},
    [ENTRY_READABLE] = {"readable", "A resource can be read again"},
    [ENTRY_STATE] = {"state", NULL},
    [ENTRY_UNRECORDED] = {"unrecorded", "Not recorded"},
    [ENTRY_DAMAGE] = {"damage", "Part of the record could not be read"},
};

enum {
    CELL_NUMBER,
    CELL_TIME,
    CELL_KIND,
    CELL_LEVEL,
    CELL_REFUSING,
    CELL_DELAY,
    CELL_OVERRIDE,
    CELL_GUARD,
    CELL_MAIL,
    CELL_INTERVAL,
    CELL_REFUSED,
    CELL_DELAYED,
    CELL_CAUSES,
    CELL_NOTE,
    CELL_COUNT
};

enum { CAUSES_MOST = 100, ENDING_SIZE = 2 };

void journal_blank_line(char line[JOURNAL_LINE_SIZE])
{
    memset(line, ' ', JOURNAL_LINE_SIZE);
    line[JOURNAL_LINE_SIZE - 2] = '\r';
    line[JOURNAL_LINE_SIZE - 1] = '\n';
}

void journal_write_line(const JournalEntry *entry, char line[JOURNAL_LINE_SIZE])
{
    const Recorded *it = &entry->recorded;
    char buffer[2 * JOURNAL_LINE_SIZE + 8];
    Text text = TEXT_ON(buffer);
    Span causes = entry->causes;
    while (causes.size > CAUSES_MOST)
        span_cut(&causes, " ");
    text_format(&text,
                "%" PRIu64 ",%s,%s,%s,%s,%" PRIu64 ",%d,%s,%s,%" PRIu64 ",%" PRIu64 ",%" PRIu64
                ",%.*s,",
                entry->number, time_phrase(entry->time).text, entry_kinds[entry->kind].name,
                level_names[it->level], level_names[it->refuses_at], it->delay_ms, entry->override,
                guard_names[it->guard], flow_names[it->flow], it->interval_ms, it->refused_messages,
                it->delayed_messages, SPAN_ARGS(causes));
    const size_t start = text.size;
    const size_t most = JOURNAL_LINE_SIZE - ENDING_SIZE;
    /* Quotes are doubled, so how much of the note fits shows only once it is written. */
    size_t room = most - start;
    do {
        room -= (excess_u64(text.size, most) + 1) / 2;
        text_truncate(&text, start);
        csv_add_text(&text, entry->note, room);
    } while (text.size > most);
    if (entry->note.size >= room && text.size >= start + 8) {
        size_t end = text.size - 4;
        while (end > start + 1 && ((buffer[end] & 0xc0) == 0x80 || buffer[end - 1] == '"'))
            end--;
        text_truncate(&text, end);
        text_add(&text, "...\"");
    }
    journal_blank_line(line);
    memcpy(line, text.data, text.size);
}

static int kind_named(Span name)
{
    for (int kind = ENTRY_START; kind <= ENTRY_STATE; kind++)
        if (span_is(name, entry_kinds[kind].name))
            return kind;
    return -1;
}

static bool read_line(Span line, JournalEntry *entry)
{
    Span cells[CELL_COUNT];
    if (csv_split(line, ',', cells, CELL_COUNT) < CELL_COUNT)
        return false;
    const int kind = kind_named(cells[CELL_KIND]);
    const int level = span_index(cells[CELL_LEVEL], level_names, LEVEL_COUNT);
    const int refusing = span_index(cells[CELL_REFUSING], level_names, LEVEL_COUNT);
    const int guard = span_index(cells[CELL_GUARD], guard_names, GUARD_COUNT);
    const int flow = span_index(cells[CELL_MAIL], flow_names, FLOW_COUNT);
    if (kind < 0 || level < 0 || refusing < 0 || guard < 0 || flow < 0)
        return false;
    *entry = (JournalEntry){.kind = (EntryKind)kind,
                            .override = span_is(cells[CELL_OVERRIDE], "1"),
                            .recorded = {.level = (Level)level,
                                         .refuses_at = (Level)refusing,
                                         .guard = (Guard)guard,
                                         .flow = (Flow)flow},
                            .causes = cells[CELL_CAUSES],
                            .note = cells[CELL_NOTE]};
    Recorded *it = &entry->recorded;
    return span_to_number(cells[CELL_NUMBER], &entry->number) &&
           span_to_time(cells[CELL_TIME], &entry->time) &&
           span_to_number(cells[CELL_DELAY], &it->delay_ms) &&
           span_to_number(cells[CELL_INTERVAL], &it->interval_ms) &&
           span_to_number(cells[CELL_REFUSED], &it->refused_messages) &&
           span_to_number(cells[CELL_DELAYED], &it->delayed_messages);
}

static int by_number(const void *a, const void *b)
{
    const uint64_t first = ((const JournalEntry *)a)->number;
    const uint64_t second = ((const JournalEntry *)b)->number;
    return (first > second) - (first < second);
}

void journal_read(Span text, Journal *journal)
{
    journal->count = 0;
    journal->bad_line = 0;
    span_take(&text, "\xef\xbb\xbf");
    for (uint64_t number = 1; text.size > 0 && journal->count < JOURNAL_SLOTS; number++) {
        const Span line = span_trim(span_cut(&text, "\n"));
        if (line.size == 0)
            continue;
        if (read_line(line, &journal->entries[journal->count]))
            journal->count++;
        else if (journal->bad_line == 0)
            journal->bad_line = number;
    }
    qsort(journal->entries, journal->count, sizeof *journal->entries, by_number);
}

void journal_row_of(const JournalEntry *entry, TraceCatalog *catalog, Text *note, TraceRow *row)
{
    if (catalog->count == 0)
        catalog_start(catalog);
    csv_read_text(entry->note, note);
    *row =
        (TraceRow){.catalog = catalog,
                   .sample = {.kind = STEP_EARLY, .time = entry->time, .override = entry->override},
                   .has_record = true,
                   .recorded = entry->recorded,
                   .entry = entry->kind,
                   .note = {note->data, note->size}};
    for (Span rest = entry->causes; rest.size > 0;) {
        const Span name = span_cut(&rest, " ");
        const Rule *rule = rule_find(name);
        const size_t series = rule || disk_name_is_valid(name)
                                  ? catalog_add(catalog, name, rule ? rule->measure : MEASURE_DISK)
                                  : NO_RESOURCE;
        if (series != NO_RESOURCE)
            row->recorded.causes[series] = true;
    }
}
