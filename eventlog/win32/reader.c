#include "eventlog/win32/reader.h"

#include "config/win32/system.h"
#include "eventlog/events.h"
#include "eventlog/win32/source.h"

#include <stdlib.h>
#include <wchar.h>

/* The largest buffer that ReadEventLog takes, less the odd bytes, and so room for any record. */
enum { BATCH_SIZE = 0x7fffc };

typedef struct {
    EventReader next;
    size_t seen;
    char strings[EVENT_STRINGS_MOST][3 * EVENT_TEXT_SIZE];
    DWORD batch[BATCH_SIZE / sizeof(DWORD)];
} Scan;

/* The string at `*offset`, which moves past it. NULL if it does not end within the record. */
static const wchar_t *take_string(const EVENTLOGRECORD *record, size_t *offset)
{
    if (*offset >= record->Length)
        return NULL;
    const wchar_t *string = (const void *)((const BYTE *)record + *offset);
    const size_t room = (record->Length - *offset) / sizeof *string;
    const size_t length = wcsnlen(string, room);
    *offset += (length + 1) * sizeof *string;
    return length < room ? string : NULL;
}

static bool read_record(Scan *scan, const EVENTLOGRECORD *record)
{
    /* The upper half holds the severity and facility. */
    const uint16_t id = LOWORD(record->EventID);
    if (id != EXCHANGE_ROSE && id != EXCHANGE_FELL)
        return false;
    size_t offset = sizeof *record;
    const wchar_t *source = take_string(record, &offset);
    if (!source || _wcsicmp(source, EXCHANGE_SOURCE) != 0)
        return false;
    offset = record->DataOffset;
    const wchar_t *mark =
        record->DataLength == sizeof OUR_SOURCE ? take_string(record, &offset) : NULL;
    if (mark && wcscmp(mark, OUR_SOURCE) == 0)
        return false;
    const char *strings[EVENT_STRINGS_MOST];
    size_t count = 0;
    offset = record->StringOffset;
    for (; count < min_u64(record->NumStrings, EVENT_STRINGS_MOST); count++) {
        const wchar_t *string = take_string(record, &offset);
        if (!string)
            break;
        Text text = TEXT_ON(scan->strings[count]);
        text_add_wide(&text, string);
        strings[count] = text.data;
    }
    return exchange_read_level_event(id, record->TimeGenerated * SECOND, strings, count,
                                     &scan->next.event);
}

/* ERROR_MORE_DATA if the search must go on to older records. */
static DWORD search_batch(Scan *scan, const EventReader *last, DWORD size)
{
    DWORD at = 0;
    do {
        const EVENTLOGRECORD *record = (const void *)((const BYTE *)scan->batch + at);
        if (size - at < sizeof *record || record->Length < sizeof *record ||
            record->Length > size - at)
            return ERROR_EVENTLOG_FILE_CORRUPT;
        if (scan->seen++ == 0) {
            scan->next.newest_number = record->RecordNumber;
            scan->next.newest_time = record->TimeWritten;
        }
        const bool is_known =
            record->RecordNumber == last->newest_number && record->TimeWritten == last->newest_time;
        if (is_known || read_record(scan, record) || scan->seen == EVENT_READER_MOST)
            return ERROR_SUCCESS;
        at += record->Length;
    } while (at < size);
    return ERROR_MORE_DATA;
}

static DWORD search_log(Scan *scan, const EventReader *last)
{
    /* Opened each time: a handle dies when the log is cleared or its service restarts. */
    HANDLE log = OpenEventLogW(NULL, L"Application");
    if (!log)
        return GetLastError();
    DWORD error = ERROR_MORE_DATA;
    while (error == ERROR_MORE_DATA) {
        DWORD size, needed;
        if (!ReadEventLogW(log, EVENTLOG_SEQUENTIAL_READ | EVENTLOG_BACKWARDS_READ, 0, scan->batch,
                           sizeof scan->batch, &size, &needed)) {
            error = GetLastError();
            break;
        }
        error = search_batch(scan, last, size);
    }
    CloseEventLog(log);
    return error == ERROR_HANDLE_EOF ? ERROR_SUCCESS : error;
}

DWORD event_reader_update(EventReader *reader)
{
    /* Until Exchange takes the source, all that is under it is ours. */
    if (event_source_owner(APPLICATION_LOG_KEY EXCHANGE_SOURCE) == SOURCE_IS_OURS)
        return ERROR_SUCCESS;
    Scan *scan = malloc(sizeof *scan);
    if (!scan)
        return ERROR_NOT_ENOUGH_MEMORY;
    scan->next = *reader;
    scan->seen = 0;
    const DWORD error = search_log(scan, reader);
    if (error == ERROR_SUCCESS)
        *reader = scan->next;
    free(scan);
    return error;
}
