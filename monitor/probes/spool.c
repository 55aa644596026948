/* Counts the files of a spool folder. */
#include "monitor/probes/probes.h"

#include "config/base/path.h"
#include "config/win32/system.h"
#include "monitor/probes/rights.h"

#include <wchar.h>

/* Exported by ntdll.dll, and in none of MinGW's headers. */
LONG NTAPI RtlGetLastNtStatus(void);
#define NT_DELETE_PENDING ((LONG)0xC0000056)

enum { DEPTH_MOST = 16 };

/* One for the whole walk, since the probe's thread has a small stack. */
typedef struct {
    const SpoolFilter *filter;
    uint64_t most;
    SpoolProgress *progress;
    Text *note;
    Text path;
    WIN32_FIND_DATAW entry;
    bool has_files, has_subfolders, has_doubt;
} Walk;

static void describe_failure(Walk *walk, DWORD error)
{
    text_format(walk->note, "cannot count the files in %s: ", walk->path.data);
    text_add_error(walk->note, error);
    if (rights_are_lacking(error))
        rights_advise(walk->path.data, walk->note);
}

/* Out of line, so that its buffer is not on the stack at each depth. */
__attribute__((noinline)) static DWORD open_search(Walk *walk, HANDLE *search)
{
    const size_t size = walk->path.size;
    text_add(&walk->path, "\\*");
    const Wide pattern = wide(walk->path.data);
    const bool cut = walk->path.cut;
    text_truncate(&walk->path, size);
    if (cut)
        return ERROR_FILENAME_EXCED_RANGE;
    /* Always *: given a pattern, Windows would match it with the 8.3 names too. */
    *search = FindFirstFileExW(pattern.text, FindExInfoBasic, &walk->entry, FindExSearchNameMatch,
                               NULL, FIND_FIRST_EX_LARGE_FETCH);
    if (*search != INVALID_HANDLE_VALUE)
        return NO_ERROR;
    const DWORD error = GetLastError();
    /* Windows reports these two as something else. */
    if (error == ERROR_ACCESS_DENIED && RtlGetLastNtStatus() == NT_DELETE_PENDING)
        return ERROR_PATH_NOT_FOUND;
    if (error == ERROR_PATH_NOT_FOUND && wcslen(pattern.text) >= MAX_PATH)
        return ERROR_FILENAME_EXCED_RANGE;
    return error;
}

/* Not a link, which can lead anywhere or in a circle, nor one of Windows' own, such as the bin. */
static bool is_subfolder(const WIN32_FIND_DATAW *entry)
{
    const DWORD windows_own = FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_SYSTEM;
    return !(entry->dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) &&
           (entry->dwFileAttributes & windows_own) != windows_own &&
           wcscmp(entry->cFileName, L".") != 0 && wcscmp(entry->cFileName, L"..") != 0;
}

__attribute__((noinline)) static void count_file(Walk *walk)
{
    char buffer[PATH_SIZE + 3 * MAX_PATH];
    Text name = TEXT_ON(buffer);
    text_add_span(&name, path_trim(span_of(walk->path.data)));
    text_add(&name, "\\");
    const size_t folder_size = name.size;
    text_add_wide(&name, walk->entry.cFileName);
    walk->has_files = true;
    if (!spool_name_matches(walk->filter->patterns, span_of(name.data)))
        return;
    SpoolProgress *progress = walk->progress;
    if (progress->tally)
        tally_list_file(progress->tally, span_skip(span_of(name.data), folder_size));
    /* Some servers write to a file at each try, and some file systems keep no time of creation. */
    const uint64_t written = filetime_to_unix_ms(walk->entry.ftLastWriteTime),
                   made = filetime_to_unix_ms(walk->entry.ftCreationTime),
                   came = made > 0 ? min_u64(made, written) : written;
    progress->oldest = progress->files++ == 0 ? came : min_u64(progress->oldest, came);
}

static DWORD count_folder(Walk *walk, unsigned depth);

/* One that cannot be read costs only its own files, and the first such is named in the note. */
/* NOLINTNEXTLINE(misc-no-recursion): DEPTH_MOST bounds it */
static void count_subfolder(Walk *walk, unsigned depth)
{
    const size_t size = walk->path.size;
    if (!span_ends(span_of(walk->path.data), span_of("\\")))
        text_add(&walk->path, "\\");
    text_add_wide(&walk->path, walk->entry.cFileName);
    const DWORD error = depth > DEPTH_MOST ? ERROR_FILENAME_EXCED_RANGE : count_folder(walk, depth);
    /* Wine gives ERROR_INVALID_NAME for a folder that goes while it is being opened. */
    const bool vanished = error == ERROR_INVALID_NAME || error == ERROR_PATH_NOT_FOUND ||
                          error == ERROR_DELETE_PENDING || error == ERROR_DIRECTORY;
    if (error && !vanished && !walk->has_doubt) {
        walk->has_doubt = true;
        describe_failure(walk, error);
    }
    text_truncate(&walk->path, size);
}

/* Counts in walk->path, and returns a Win32 error code. */
/* NOLINTNEXTLINE(misc-no-recursion): DEPTH_MOST bounds it */
static DWORD count_folder(Walk *walk, unsigned depth)
{
    HANDLE search;
    DWORD error = open_search(walk, &search);
    if (error)
        /* An empty root folder has not even "." to find. */
        return error == ERROR_FILE_NOT_FOUND || error == ERROR_NO_MORE_FILES ? NO_ERROR : error;
    while (!error && walk->progress->files < walk->most) {
        walk->progress->steps++;
        if (!(walk->entry.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)) {
            count_file(walk);
        } else if (is_subfolder(&walk->entry)) {
            walk->has_subfolders = true;
            if (walk->filter->subfolders == SUBFOLDERS_COUNTED)
                count_subfolder(walk, depth + 1);
        }
        error = FindNextFileW(search, &walk->entry) ? NO_ERROR : GetLastError();
    }
    FindClose(search);
    return error == ERROR_NO_MORE_FILES || error == ERROR_FILE_NOT_FOUND ? NO_ERROR : error;
}

Reading probe_spool(const char *folder, const SpoolFilter *filter, uint64_t most,
                    SpoolProgress *progress, Text *note)
{
    char buffer[PATH_SIZE];
    Walk walk = {.filter = filter,
                 .most = most,
                 .progress = progress,
                 .note = note,
                 .path = TEXT_ON(buffer)};
    text_add(&walk.path, folder);
    progress->files = progress->oldest = 0;
    const DWORD error = count_folder(&walk, 0);
    if (error) {
        text_truncate(note, 0);
        describe_failure(&walk, error);
        return (Reading){.state = READING_FAILED};
    }
    if (filter->subfolders == SUBFOLDERS_UNSAID && walk.has_subfolders && !walk.has_files)
        text_format(note,
                    "%s holds only subfolders, which are not counted. Set "
                    "SubmissionQueueSubfolders to true if mail waits in them, or else to false",
                    folder);
    return (Reading){READING_TAKEN, progress->files, 0};
}
