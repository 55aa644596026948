#include "service/http/win32/record.h"

#include "config/win32/listing.h"
#include "monitor/trace/win32/journal_file.h"

#include <stdlib.h>

typedef struct {
    PageWeek week;
    TraceVisit visit;
    ListedFile file; /* the last that was read */
    uint64_t line;   /* of the last row taken from it */
    JournalFile journal;
} Record;

static void on_entry(void *context, const TraceRow *row)
{
    page_week_add(&((Record *)context)->week, row);
}

static void give_entries(Record *record, const TraceRow *until)
{
    journal_file_give(&record->journal, &record->week.history, until, &record->visit.reader.catalog,
                      on_entry, record);
}

static void on_row(void *context, const TraceRow *row)
{
    Record *record = context;
    if (record->visit.reader.line <= record->line)
        return;
    record->line = record->visit.reader.line;
    give_entries(record, row);
    page_week_add(&record->week, row);
}

static void on_message(void *context, const char *message, bool is_error)
{
    Record *record = context;
    /* The recorder leaves an empty file on a full disk. */
    if (is_error && record->file.size > 0)
        page_week_add_damage(&record->week, message);
}

static void read_file(Record *record, const char *folder, const ListedFile *file)
{
    if (wcscmp(file->name, record->file.name) != 0)
        record->line = 0;
    record->file = *file;
    char buffer[PATH_SIZE];
    Text path = TEXT_ON(buffer);
    text_format(&path, "%s\\", folder);
    text_add_wide(&path, file->name);
    (void)trace_file_read(path.data, &record->visit);
}

/* The recorder's names have a number of fixed width. A copy of one must not count twice. */
static bool is_recorders(const ListedFile *file)
{
    return wcslen(file->name) == wcslen(L"trace-00000000.csv") && iswdigit(file->name[6]);
}

const PageWeek *http_record_catch_up(const char *folder, uint64_t now)
{
    static Record *record;
    if (!record)
        record = calloc(1, sizeof *record);
    if (!record)
        return NULL;
    record->visit.on_row = on_row;
    record->visit.context = record;
    record->visit.on_message = on_message;
    record->visit.reads_on = true;
    record->week.history.now = now;
    if (!*folder)
        return &record->week;
    char buffer[PAGE_NOTE_MOST];
    Text why = TEXT_ON(buffer);
    journal_file_open_beside(&record->journal, folder, &why);
    FileListing listing;
    if (listing_read(folder, TRACE_FILE_PATTERN, &listing) == ERROR_SUCCESS) {
        for (const ListedFile *file = listing.files; file < listing.files + listing.count; file++)
            if (is_recorders(file) && wcscmp(file->name, record->file.name) >= 0)
                read_file(record, folder, file);
        free(listing.files);
    }
    give_entries(record, NULL);
    journal_file_close(&record->journal);
    if (why.size > 0)
        page_week_add_damage(&record->week, why.data);
    return &record->week;
}
