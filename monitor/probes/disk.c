#include "monitor/probes/probes.h"

#include "config/win32/system.h"
#include "monitor/probes/rights.h"

/* DISK_SPACE_INFORMATION, which MinGW does not declare. Sizes are in allocation units. */
typedef struct {
    ULONGLONG actual_total;
    ULONGLONG other_counts[10];
    DWORD sectors_per_unit;
    DWORD bytes_per_sector;
} SpaceInformation;

typedef HRESULT WINAPI GetSpaceInformation(const wchar_t *folder, SpaceInformation *information);

typedef struct {
    Reading reading;
    bool size_is_hidden; /* by a quota on the service's account */
} Measurement;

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

/* The volume's size whatever the caller's quota; 0 before Windows Server 2019, which cannot say. */
static uint64_t true_size(const Wide *folder)
{
    GetSpaceInformation *get = (GetSpaceInformation *)(void (*)(void))GetProcAddress(
        GetModuleHandleW(L"kernel32.dll"), "GetDiskSpaceInformationW");
    SpaceInformation space;
    if (!get || FAILED(get(folder->text, &space)))
        return 0;
    return space.actual_total * space.sectors_per_unit * space.bytes_per_sector;
}

static DWORD measure(const Wide *folder, Measurement *result)
{
    ULARGE_INTEGER our_free, our_size, all_free;
    if (!GetDiskFreeSpaceExW(folder->text, &our_free, &our_size, &all_free))
        return GetLastError();
    uint64_t size = our_size.QuadPart, free_bytes = our_free.QuadPart;
    /* A quota on the service's account says nothing of the room that the mail server has. It cuts
       the size even when the volume has less free than the quota, so the true size is always asked.
     */
    const uint64_t whole = true_size(folder);
    result->size_is_hidden = whole == 0 && free_bytes < all_free.QuadPart;
    if (whole > size || result->size_is_hidden) {
        free_bytes = all_free.QuadPart;
        size = max_u64(max_u64(whole, size), free_bytes);
    }
    if (size == 0)
        return ERROR_NOT_READY;
    result->reading = (Reading){READING_TAKEN, excess_u64(size, free_bytes), size};
    return ERROR_SUCCESS;
}

/* The root of a data volume can be closed too. Its GUID path is another way in. */
static DWORD measure_root(const Wide *root, Measurement *result)
{
    const DWORD error = measure(root, result);
    Wide guid;
    if (error != ERROR_ACCESS_DENIED ||
        !GetVolumeNameForVolumeMountPointW(root->text, guid.text, PATH_SIZE))
        return error;
    return measure(&guid, result) ? error : ERROR_SUCCESS;
}

/* Windows cannot follow a junction or mount point that is closed to us, and names the volume that
   the path starts on. So a root that is part of the path holds only if no step below it is a link.
 */
static bool is_surely_on(Wide folder, const Wide *root)
{
    const size_t root_size = wcslen(root->text);
    if (_wcsnicmp(folder.text, root->text, root_size) != 0)
        return true;
    for (; wcslen(folder.text) > root_size; go_up(&folder)) {
        /* With its backslash, the name of a link would mean the link's target. */
        Wide step = folder;
        step.text[wcslen(step.text) - 1] = L'\0';
        const DWORD attributes = GetFileAttributesW(step.text);
        if (attributes == INVALID_FILE_ATTRIBUTES || attributes & FILE_ATTRIBUTE_REPARSE_POINT)
            return false;
    }
    return true;
}

static bool is_missing(DWORD error)
{
    return error == ERROR_PATH_NOT_FOUND || error == ERROR_FILE_NOT_FOUND ||
           error == ERROR_DIRECTORY;
}

Reading probe_disk(const char *path, Text *note)
{
    Measurement result = {.reading = {.state = READING_FAILED}};
    Wide folder = folder_of(path);
    DWORD error = measure(&folder, &result);
    const bool missing = is_missing(error);
    while (is_missing(error) && go_up(&folder))
        error = measure(&folder, &result);
    /* A mail server's queue folder is often closed to other accounts. */
    Wide root;
    const bool by_root =
        error == ERROR_ACCESS_DENIED && GetVolumePathNameW(folder.text, root.text, PATH_SIZE);
    if (by_root)
        error = measure_root(&root, &result);

    if (error) {
        text_format(note, "cannot measure %s: ", path);
        text_add_error(note, error);
        if (rights_are_lacking(error))
            rights_advise(path, note);
    } else if (missing) {
        text_format(note, "%s does not exist, so ", path);
        text_add_wide(note, folder.text);
        text_add(note, " is measured, which may be the wrong disk");
    } else if (by_root && !is_surely_on(folder, &root)) {
        text_format(note, "%s is closed to the service, so ", path);
        text_add_wide(note, root.text);
        text_add(note, " is measured, which may be the wrong disk");
        rights_advise(path, note);
    } else if (result.size_is_hidden) {
        text_format(note,
                    "a disk quota hides the size of the volume of %s, so its percentage is wrong. "
                    "Give the service's account (LOCAL SERVICE by default) a quota entry with no "
                    "limit on that volume",
                    path);
    }
    return result.reading;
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

void probe_volume_identity(const char *path, Volume *volume)
{
    Text root = TEXT_ON(volume->root);
    probe_volume(path, &root);
    DWORD serial = 0;
    GetVolumeInformationW(folder_of(root.data).text, NULL, 0, &serial, NULL, NULL, NULL, 0);
    volume->serial = serial;
}
