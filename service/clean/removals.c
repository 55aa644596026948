#include "service/clean/removals.h"

#include "config/installation.h"
#include "monitor/trace/csv.h"
#include "service/clean/keeper_folder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define HEADER                                                                                     \
    "\xef\xbb\xbf"                                                                                 \
    "Removed,Path,Bytes,Date,Rule,MovedTo\r\n"
#define FILE_MOST (64 * MB)
/* Room that is given up when the record's own volume is full and is not the one being cleaned. */
#define RESERVE_SIZE MB
#define UNWRITTEN_SIZE (4 * MB)

enum { LINE_MOST = 5 * PATH_SIZE };

static bool is_full(DWORD error)
{
    return error == ERROR_DISK_FULL || error == ERROR_HANDLE_DISK_FULL;
}

static DWORD open_file(Removals *removals)
{
    const Wide path = wide(keeper_path(REMOVALS_FILE_NAME).text);
    WIN32_FILE_ATTRIBUTE_DATA facts;
    keeper_folder_make();
    if (GetFileAttributesExW(path.text, GetFileExInfoStandard, &facts) &&
        facts.nFileSizeLow > FILE_MOST)
        MoveFileExW(path.text, wide(keeper_path("removed-before.csv").text).text,
                    MOVEFILE_REPLACE_EXISTING);
    HANDLE file = CreateFileW(path.text, FILE_APPEND_DATA | FILE_READ_ATTRIBUTES,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_ALWAYS, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_PATH_NOT_FOUND &&
                       GetFileAttributesW(wide(keeper_path("").text).text) ==
                           INVALID_FILE_ATTRIBUTES
                   ? ERROR_CANNOT_MAKE
                   : GetLastError();
    removals->file = file;
    Text *lines = &removals->unwritten;
    if (GetFileSize(file, NULL) == 0) {
        memmove(lines->data + strlen(HEADER), lines->data, lines->size + 1);
        memcpy(lines->data, HEADER, sizeof HEADER - 1);
        lines->size += strlen(HEADER);
    }
    return ERROR_SUCCESS;
}

static DWORD write_lines(Removals *removals)
{
    Text *lines = &removals->unwritten;
    DWORD error = removals->file ? ERROR_SUCCESS : open_file(removals);
    DWORD size = 0;
    if (!error && lines->size > 0 &&
        !WriteFile(removals->file, lines->data, (DWORD)lines->size, &size, NULL))
        error = GetLastError();
    memmove(lines->data, lines->data + size, lines->size - size + 1);
    lines->size -= size;
    return error ? error : lines->size > 0 ? ERROR_DISK_FULL : ERROR_SUCCESS;
}

static void flush(Removals *removals)
{
    removals->error = write_lines(removals);
    if (is_full(removals->error) && DeleteFileW(wide(keeper_path(KEEPER_RESERVE_NAME).text).text))
        removals->error = write_lines(removals);
}

bool removals_are_ready(Removals *removals)
{
    if (!removals->unwritten.data) {
        char *room = malloc(UNWRITTEN_SIZE);
        removals->error = ERROR_NOT_ENOUGH_MEMORY;
        if (!room)
            return false;
        removals->unwritten = text_on(room, UNWRITTEN_SIZE);
        flush(removals);
    }
    return !removals->error ||
           (is_full(removals->error) && removals->unwritten.size + LINE_MOST < UNWRITTEN_SIZE);
}

void removals_add(Removals *removals, const CleanFile *file, const char *rule, const char *went)
{
    Text *lines = &removals->unwritten;
    text_format(lines, "%s,", time_phrase(wall_clock_ms()).text);
    csv_add_text(lines, span_of(file->path), PATH_SIZE);
    text_format(lines, ",%" PRIu64 ",%s,%s,", file->bytes, time_phrase(file->time).text, rule);
    csv_add_text(lines, span_of(went), PATH_SIZE);
    text_add(lines, "\r\n");
    flush(removals);
}

DWORD removals_close(Removals *removals)
{
    if (!removals->unwritten.data)
        return ERROR_SUCCESS;
    flush(removals);
    const DWORD error = removals->error;
    if (removals->file)
        CloseHandle(removals->file);
    if (!error && GetFileAttributesW(wide(keeper_path(KEEPER_RESERVE_NAME).text).text) ==
                      INVALID_FILE_ATTRIBUTES) {
        memset(removals->unwritten.data, ' ', RESERVE_SIZE);
        /* Without the reserve, a later record has only the room that its run makes. */
        (void)file_replace(keeper_path(KEEPER_RESERVE_NAME).text,
                           (Span){removals->unwritten.data, RESERVE_SIZE});
    }
    free(removals->unwritten.data);
    *removals = (Removals){0};
    return error;
}
