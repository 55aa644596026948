#include "monitor/space/win32/walk.h"

#include "config/base/path.h"
#include "config/win32/folder.h"
#include "monitor/space/id_set.h"

#include <stdlib.h>
#include <string.h>

enum { LONG_PATH_MOST = 32767, PROGRESS_EVERY_MS = 250 };

/* A folder that has been seen and not yet read. Its name is kept as Windows gave it, since not
   every name survives a trip through UTF-8. */
typedef struct Pending {
    struct Pending *next;
    size_t folder;
    size_t
        parent_length; /* the last seen is read first, so Walk.path still starts with its parent */
    wchar_t name[];
} Pending;

/* A file that is not yet counted. */
typedef struct {
    wchar_t name[MAX_PATH];
    uint64_t bytes, changed;
} Held;

typedef struct {
    SpaceTree *tree;
    size_t folder; /* being read */
    bool has_memory, is_cancelled;
    bool has_ids; /* they tell files apart, as on NTFS */
    IdSet ids;
    Held newest; /* in the folder so far; its name is empty if there is none */
    Pending *pending;
    bool (*progress)(const SpaceTree *tree);
    uint64_t progress_due;
    /* Of the folder being read, after \\?\. A path too long to open still fits, and fails there. */
    wchar_t path[LONG_PATH_MOST + 2 * MAX_PATH];
    size_t length;
} Walk;

bool space_use_backup_privilege(void)
{
    HANDLE token;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_ADJUST_PRIVILEGES, &token))
        return false;
    TOKEN_PRIVILEGES wanted = {1, {{.Attributes = SE_PRIVILEGE_ENABLED}}};
    /* AdjustTokenPrivileges succeeds for a privilege that is not held, and sets the last error. */
    const bool is_held =
        LookupPrivilegeValueW(NULL, L"SeBackupPrivilege", &wanted.Privileges[0].Luid) &&
        AdjustTokenPrivileges(token, FALSE, &wanted, 0, NULL, NULL) &&
        GetLastError() != ERROR_NOT_ALL_ASSIGNED;
    CloseHandle(token);
    return is_held;
}

static void extend_path(Walk *walk, const wchar_t *more)
{
    const size_t length = wcslen(more);
    memcpy(walk->path + walk->length, more, (length + 1) * sizeof *more);
    walk->length += length;
}

static void copy_name(wchar_t *name, const FILE_ID_BOTH_DIR_INFO *entry)
{
    const size_t length = min_u64(entry->FileNameLength / sizeof(wchar_t), MAX_PATH - 1);
    memcpy(name, entry->FileName, length * sizeof(wchar_t));
    name[length] = L'\0';
}

/* A listing has the size and date that a file had when it was last closed. Opening one for its
   attributes alone hinders no other program. */
static void refresh(Walk *walk, Held *file)
{
    const size_t length = walk->length;
    extend_path(walk, file->name);
    HANDLE handle = CreateFileW(
        walk->path, FILE_READ_ATTRIBUTES, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
        NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    walk->length = length;
    if (handle == INVALID_HANDLE_VALUE)
        return;
    FILE_STANDARD_INFO sizes;
    FILETIME written;
    if (GetFileInformationByHandleEx(handle, FileStandardInfo, &sizes, sizeof sizes))
        file->bytes = (uint64_t)sizes.AllocationSize.QuadPart;
    if (GetFileTime(handle, NULL, NULL, &written))
        file->changed = filetime_to_unix_ms(written);
    CloseHandle(handle);
}

/* Opening every file would take many times as long. Those that are kept open are the large ones and
   the newest in a folder. */
static void count_held(Walk *walk, Held *file, bool may_be_open)
{
    char buffer[3 * MAX_PATH];
    Text name = TEXT_ON(buffer);
    if (!*file->name)
        return;
    if (may_be_open || file->bytes >= SPACE_LARGE_FILE)
        refresh(walk, file);
    text_add_wide(&name, file->name);
    space_add_file(walk->tree, walk->folder, (Span){name.data, name.size}, file->bytes,
                   file->changed);
    *file->name = L'\0';
}

static void take_file(Walk *walk, const FILE_ID_BOTH_DIR_INFO *entry, Span name)
{
    const uint64_t bytes = (uint64_t)entry->AllocationSize.QuadPart;
    const uint64_t changed = large_time_to_unix_ms(entry->LastWriteTime);
    /* The top 16 bits count how often the file's number has been used. */
    if (walk->has_ids &&
        !id_set_add(&walk->ids, (uint64_t)entry->FileId.QuadPart & (UINT64_MAX >> 16)))
        return;
    const bool is_newest = !*walk->newest.name || changed > walk->newest.changed;
    if (!is_newest && bytes < SPACE_LARGE_FILE) {
        space_add_file(walk->tree, walk->folder, name, bytes, changed);
        return;
    }
    Held large;
    Held *file = is_newest ? &walk->newest : &large;
    if (is_newest)
        count_held(walk, file, false);
    copy_name(file->name, entry);
    file->bytes = bytes;
    file->changed = changed;
    if (!is_newest)
        count_held(walk, file, true);
}

/* False if memory runs out. */
static bool take_folder(Walk *walk, const FILE_ID_BOTH_DIR_INFO *entry, Span name)
{
    SpaceTree *tree = walk->tree;
    if (!space_add_folder(tree, walk->folder, name))
        return false;
    if (entry->FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) {
        tree->folders[tree->count - 1].is_link = true;
        return true;
    }
    Pending *pending = malloc(sizeof *pending + entry->FileNameLength + sizeof(wchar_t));
    if (!pending)
        return false;
    *pending = (Pending){walk->pending, tree->count - 1, walk->length};
    copy_name(pending->name, entry);
    walk->pending = pending;
    return true;
}

static void show_progress(Walk *walk)
{
    if (!walk->progress || GetTickCount64() < walk->progress_due)
        return;
    walk->is_cancelled = !walk->progress(walk->tree);
    walk->progress_due = GetTickCount64() + PROGRESS_EVERY_MS;
}

static bool take_entry(void *context, const FILE_ID_BOTH_DIR_INFO *entry, Span name)
{
    Walk *walk = context;
    if (entry->FileAttributes & FILE_ATTRIBUTE_DIRECTORY)
        walk->has_memory = take_folder(walk, entry, name);
    else
        take_file(walk, entry, name);
    show_progress(walk);
    return walk->has_memory && !walk->is_cancelled;
}

/* Reads the folder at walk->path, and notes in the tree if it cannot. False if memory runs out. */
static bool read_folder(Walk *walk, size_t folder)
{
    if (walk->length > LONG_PATH_MOST) {
        walk->tree->folders[folder].error = ERROR_FILENAME_EXCED_RANGE;
        return true;
    }
    extend_path(walk, L"\\");
    HANDLE handle = CreateFileW(walk->path, FILE_LIST_DIRECTORY,
                                FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                                OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (handle == INVALID_HANDLE_VALUE) {
        walk->tree->folders[folder].error = GetLastError();
        return true;
    }
    wchar_t system[MAX_PATH];
    if (folder == 0 &&
        GetVolumeInformationByHandleW(handle, NULL, 0, NULL, NULL, NULL, system, MAX_PATH))
        walk->has_ids = wcscmp(system, L"NTFS") == 0;
    walk->folder = folder;
    walk->has_memory = true;
    const DWORD error = folder_list(handle, take_entry, walk);
    CloseHandle(handle);
    walk->tree->folders[folder].error = error;
    count_held(walk, &walk->newest, true);
    space_end_folder(walk->tree, folder);
    return walk->has_memory;
}

/* Adds the root to the tree, and sets the path to it. Returns a Win32 error code. */
static DWORD begin_at(Walk *walk, const char *path)
{
    char buffers[2][PATH_SIZE];
    Text given = TEXT_ON(buffers[0]);
    Text full = TEXT_ON(buffers[1]);
    /* With the backslash, "D:" is the drive's root and not its current folder. */
    text_format(&given, "%s\\", path);
    path_absolute(&full, given.data);
    if (given.cut || full.cut)
        return ERROR_FILENAME_EXCED_RANGE;
    text_truncate(&full, path_trim(span_of(full.data)).size);
    Span rest = span_of(full.data);
    if (!space_add_folder(walk->tree, 0, rest))
        return ERROR_NOT_ENOUGH_MEMORY;
    extend_path(walk, L"\\\\?\\");
    if (!span_take(&rest, "\\\\?\\") && !span_take(&rest, "\\\\.\\") && span_take(&rest, "\\\\"))
        extend_path(walk, L"UNC\\");
    extend_path(walk, wide(rest.data).text);
    const DWORD attributes = GetFileAttributesW(wide(full.data).text);
    const bool is_file = !(attributes & FILE_ATTRIBUTE_DIRECTORY);
    return is_file ? ERROR_DIRECTORY : ERROR_SUCCESS;
}

/* Frees each pending folder, even after memory has run out. */
static DWORD read_all(Walk *walk)
{
    bool has_memory = read_folder(walk, 0);
    while (walk->pending) {
        Pending *next = walk->pending;
        walk->pending = next->next;
        walk->length = next->parent_length;
        extend_path(walk, next->name);
        has_memory = has_memory && (walk->is_cancelled || read_folder(walk, next->folder));
        free(next);
    }
    return walk->is_cancelled ? ERROR_CANCELLED
           : has_memory       ? walk->tree->folders[0].error
                              : ERROR_NOT_ENOUGH_MEMORY;
}

DWORD space_walk(const char *path, SpaceTree *tree, bool (*progress)(const SpaceTree *tree))
{
    Walk *walk = calloc(1, sizeof *walk);
    if (!walk)
        return ERROR_NOT_ENOUGH_MEMORY;
    walk->tree = tree;
    walk->progress = progress;
    DWORD error = begin_at(walk, path);
    if (!error)
        error = read_all(walk);
    id_set_free(&walk->ids);
    free(walk);
    return error;
}
