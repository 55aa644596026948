#include "service/core/journal.h"

#include "config/win32/system.h"
#include "monitor/trace/win32/journal_file.h"
#include "service/core/faults.h"
#include "service/io/worker.h"

enum { NOTED_MOST = 32, QUEUED_MOST = 64 };

typedef struct {
    EntryKind kind;
    char resource[RESOURCE_NAME_SIZE]; /* of ENTRY_MOVED */
    char note[JOURNAL_LINE_SIZE];
} Noted;

static struct {
    const char *folder;
    const Snapshot *snapshot;
    Path path;
    size_t noted_count;
    Noted noted[NOTED_MOST];
    /* Entries are numbered. Those after `written`, up to `last`, wait in `lines`. */
    uint64_t written, last;
    char lines[QUEUED_MOST][JOURNAL_LINE_SIZE];
    Worker worker;
    uint64_t writing; /* the last that the worker is to write */
    DWORD error;
} journal;

static DWORD put_line(HANDLE file, uint64_t slot, const char *line)
{
    OVERLAPPED at = {.Offset = (DWORD)(slot * JOURNAL_LINE_SIZE)};
    DWORD size = 0;
    return !WriteFile(file, line, JOURNAL_LINE_SIZE, &size, &at) ? GetLastError()
           : size < JOURNAL_LINE_SIZE                            ? ERROR_DISK_FULL
                                                                 : ERROR_SUCCESS;
}

/* Blank lines claim all of the file's room now, while there is some. */
static DWORD reserve(HANDLE file)
{
    char blank[JOURNAL_LINE_SIZE];
    journal_blank_line(blank);
    DWORD error = ERROR_SUCCESS;
    for (uint64_t slot = GetFileSize(file, NULL) / JOURNAL_LINE_SIZE;
         slot < JOURNAL_SLOTS && !error; slot++)
        error = put_line(file, slot, blank);
    return error;
}

static void write_lines(Worker *worker)
{
    (void)worker;
    CreateDirectoryW(wide(journal.folder).text, NULL);
    HANDLE file = CreateFileW(wide(journal.path.text).text, GENERIC_WRITE,
                              FILE_SHARE_READ | FILE_SHARE_DELETE, NULL, OPEN_ALWAYS, 0, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        journal.error = GetLastError();
        return;
    }
    journal.error = reserve(file);
    for (uint64_t number = journal.written + 1; number <= journal.writing && !journal.error;
         number++)
        journal.error =
            put_line(file, (number - 1) % JOURNAL_SLOTS, journal.lines[number % QUEUED_MOST]);
    FlushFileBuffers(file);
    CloseHandle(file);
}

static void submit(void)
{
    if (journal.worker.busy || journal.written == journal.last)
        return;
    journal.writing = journal.last;
    worker_submit(&journal.worker);
}

static void on_written(Worker *worker)
{
    (void)worker;
    char buffer[NOTE_SIZE];
    Text sentence = TEXT_ON(buffer);
    if (journal.error) {
        text_format(&sentence, "The journal %s cannot be written: ", journal.path.text);
        text_add_error(&sentence, journal.error);
    } else {
        journal.written = journal.writing;
        submit();
    }
    faults_set(FAULT_JOURNAL, sentence.data);
}

bool journal_start(const char *state_folder, const Snapshot *snapshot)
{
    journal.snapshot = snapshot;
    if (!state_folder)
        return true;
    journal.folder = state_folder;
    Text path = TEXT_ON(journal.path.text);
    text_format(&path, "%s\\" JOURNAL_FILE_NAME, state_folder);
    char buffer[NOTE_SIZE];
    Text why = TEXT_ON(buffer);
    JournalFile file = {0};
    journal_file_open(&file, state_folder, &why);
    if (file.journal && file.journal->count > 0) {
        const JournalEntry *last = &file.journal->entries[file.journal->count - 1];
        journal.written = journal.last = last->number;
        if (last->kind != ENTRY_STOP)
            journal_note(ENTRY_CRASH,
                         "The service was ended or crashed, or the computer lost power.");
    }
    journal_file_close(&file);
    journal_note(ENTRY_START, "");
    journal.worker = (Worker){.run = write_lines, .done = on_written};
    return worker_start(&journal.worker);
}

bool journal_is_idle(void)
{
    return !journal.worker.busy;
}

void journal_note_about(EntryKind kind, const char *resource, const char *note)
{
    if (!journal.folder || journal.noted_count == NOTED_MOST)
        return;
    Noted *noted = &journal.noted[journal.noted_count++];
    noted->kind = kind;
    Text name = TEXT_ON(noted->resource);
    text_add(&name, resource);
    Text text = TEXT_ON(noted->note);
    text_add(&text, note);
}

void journal_note(EntryKind kind, const char *note)
{
    journal_note_about(kind, "", note);
}

void journal_flush(uint64_t time, Recorded *recorded, bool takes_counts)
{
    const Snapshot *snapshot = journal.snapshot;
    char buffer[RESOURCES_MOST * RESOURCE_NAME_SIZE];
    Text causes = TEXT_ON(buffer);
    trace_add_causes(&causes, snapshot->plan, &snapshot->state);
    for (const Noted *it = journal.noted;
         it < journal.noted + journal.noted_count && journal.last - journal.written < QUEUED_MOST;
         it++) {
        JournalEntry entry = {++journal.last,   time,
                              it->kind,         snapshot->state.override,
                              *recorded,        span_of(*it->resource ? it->resource : causes.data),
                              span_of(it->note)};
        Recorded *without = takes_counts ? recorded : &entry.recorded;
        without->refused_messages = without->delayed_messages = 0;
        journal_write_line(&entry, journal.lines[entry.number % QUEUED_MOST]);
    }
    journal.noted_count = 0;
    submit();
}
