#include "monitor/probes/probes.h"

#include "config/win32/system.h"

/* The folder with one trailing backslash, which a UNC path must have. */
static Wide folder_of(const char *path)
{
    Wide folder;
    DWORD size = GetFullPathNameW(wide(path).text, PATH_SIZE - 1, folder.text, NULL);
    if (size >= PATH_SIZE - 1)
        size = 0;
    while (size > 0 && folder.text[size - 1] == L'\\')
        size--;
    folder.text[size] = size > 0 ? L'\\' : L'\0';
    folder.text[size + 1] = L'\0';
    return folder;
}

/* False at the top. */
static bool go_up(Wide *folder)
{
    size_t size = wcslen(folder->text);
    if (size > 0)
        size--;
    while (size > 0 && folder->text[size - 1] != L'\\')
        size--;
    folder->text[size] = L'\0';
    return size > 2;
}

static DWORD measure(const Wide *folder, Reading *reading)
{
    /* Under a quota both figures are the quota's, so that they agree with each other. */
    ULARGE_INTEGER available, total;
    if (!GetDiskFreeSpaceExW(folder->text, &available, &total, NULL))
        return GetLastError();
    if (total.QuadPart == 0)
        return ERROR_NOT_READY;
    *reading = (Reading){READING_TAKEN, excess(total.QuadPart, available.QuadPart), total.QuadPart};
    return ERROR_SUCCESS;
}

static bool is_missing(DWORD error)
{
    return error == ERROR_PATH_NOT_FOUND || error == ERROR_FILE_NOT_FOUND ||
           error == ERROR_DIRECTORY;
}

Reading probe_disk(const char *path, Text *note)
{
    Reading reading = {.state = READING_FAILED};
    Wide folder = folder_of(path);
    DWORD error = measure(&folder, &reading);
    const bool missing = is_missing(error);
    while (is_missing(error) && go_up(&folder))
        error = measure(&folder, &reading);
    /* A mail server's queue folder is often closed to other accounts; its volume's root is not. */
    Wide root;
    if (error == ERROR_ACCESS_DENIED && GetVolumePathNameW(folder.text, root.text, PATH_SIZE))
        error = measure(&root, &reading);

    if (error) {
        text_format(note, "cannot measure %s: ", path);
        text_add_error(note, error);
    } else if (missing) {
        text_format(note, "%s does not exist, so ", path);
        text_add_wide(note, folder.text);
        text_add(note, " is measured, which may be the wrong disk");
    }
    return reading;
}

void probe_volume(const char *path, Text *root)
{
    Wide volume;
    if (!GetVolumePathNameW(folder_of(path).text, volume.text, PATH_SIZE)) {
        text_add(root, path);
        return;
    }
    text_add_wide(root, volume.text);
    if (span_ends(span_of(root->data), span_of("\\")))
        text_truncate(root, root->size - 1);
}
