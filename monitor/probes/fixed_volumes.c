#include "monitor/probes/fixed_volumes.h"

#include "config/base/path.h"
#include "monitor/probes/probes.h"

#include <wchar.h>

/* A page file cannot be opened, but its folder's listing has its size. */
static uint64_t page_file_size(const char *root)
{
    char buffer[PATH_SIZE];
    Text path = TEXT_ON(buffer);
    text_format(&path, "%s\\pagefile.sys", root);
    Wide windows = {L""};
    GetSystemWindowsDirectoryW(windows.text, PATH_SIZE);
    const bool is_system = !root[2] && towupper(windows.text[0]) == (wint_t)root[0];
    WIN32_FIND_DATAW entry;
    HANDLE search = is_system ? INVALID_HANDLE_VALUE : FindFirstFileW(wide(buffer).text, &entry);
    if (search == INVALID_HANDLE_VALUE)
        return 0;
    FindClose(search);
    return (uint64_t)entry.nFileSizeHigh << 32 | entry.nFileSizeLow;
}

/* `path` ends with a backslash. */
static void add_if_fixed(FixedVolumes *fixed, const wchar_t *path)
{
    if (fixed->count == FIXED_VOLUMES_MOST || GetDriveTypeW(path) != DRIVE_FIXED)
        return;
    FixedVolume *volume = &fixed->all[fixed->count];
    char buffer[PATH_SIZE];
    Text root = TEXT_ON(volume->root), note = TEXT_ON(buffer);
    text_add_wide(&root, path);
    const Reading reading = probe_disk(root.data, &note);
    if (reading.state != READING_TAKEN || root.cut)
        return;
    text_truncate(&root, path_trim(span_of(root.data)).size);
    volume->size = reading.size;
    volume->free = reading_free(reading);
    volume->page_file = page_file_size(root.data);
    volume->is_steady = false;
    fixed->count++;
}

static void add_mount_point(FixedVolumes *fixed, const wchar_t *volume_name)
{
    Wide paths;
    DWORD size;
    if (!GetVolumePathNamesForVolumeNameW(volume_name, paths.text, PATH_SIZE, &size) ||
        !*paths.text)
        return;
    for (const wchar_t *path = paths.text; *path; path += wcslen(path) + 1)
        if (wcslen(path) <= wcslen(L"C:\\"))
            return;
    add_if_fixed(fixed, paths.text);
}

void probe_fixed_volumes(FixedVolumes *fixed)
{
    fixed->count = 0;
    for (wchar_t root[] = L"A:\\"; root[0] <= L'Z'; root[0]++)
        add_if_fixed(fixed, root);
    wchar_t name[MAX_PATH];
    HANDLE search = FindFirstVolumeW(name, MAX_PATH);
    if (search == INVALID_HANDLE_VALUE)
        return;
    do
        add_mount_point(fixed, name);
    while (FindNextVolumeW(search, name, MAX_PATH));
    FindVolumeClose(search);
}

void probe_other_volumes(Plan *plan)
{
    static FixedVolumes fixed;
    probe_fixed_volumes(&fixed);
    plan_watch_volumes(plan, &fixed, probe_volume);
}
