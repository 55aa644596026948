/* Linked with the service's own code by the linker's --wrap, to do what Windows does and Wine does
   not. Each variable turns one thing on:
     LOOKUPS_HANG_WHILE=FILE  an account DEAD\anything is Everyone, but hangs while the file exists
     CLOSED=FOLDER            that folder and all in it cannot be measured or listed, and what is in
                              it cannot be seen. Its volume's GUID path, if it has one, is open
     LINK=FOLDER              that folder is a junction that cannot be followed
     QUOTA_MB=N               the account has a quota, all but 1 MB of it used
     READINGS_LOG=FILE        each folder whose free space is asked for is added to the file
     OPENINGS_LOG=FILE        likewise each file that is opened
     IP_LISTEN_FILE=FILE      the HTTP driver's list of addresses is the one in the file
     SERVER_2016=1            there is no GetDiskSpaceInformationW */
#include "wrap.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <winsock2.h>

#include <http.h>

WRAP(LookupAccountNameW, look_up);
WRAP(GetDiskFreeSpaceExW, free_space);
WRAP(GetFileAttributesW, attributes_of);
WRAP(FindFirstFileExW, find_first);
WRAP(GetVolumeNameForVolumeMountPointW, volume_name);
WRAP(CreateFileW, open_file);
WRAP(GetProcAddress, find_function);
WRAP(HttpQueryServiceConfiguration, query_http);

enum { MB = 1 << 20 };

static const wchar_t guid_path[] = L"\\\\?\\Volume{00000000-0000-0000-0000-000000000001}\\";
static const wchar_t guid_root[] = L"D:\\";

static BOOL WINAPI look_up(LPCWSTR system, LPCWSTR name, PSID sid, LPDWORD size, LPWSTR domain,
                           LPDWORD domain_size, PSID_NAME_USE use)
{
    const wchar_t *flag = _wgetenv(L"LOOKUPS_HANG_WHILE");
    if (!flag || wcsncmp(name, L"DEAD\\", 5) != 0)
        return real_LookupAccountNameW(system, name, sid, size, domain, domain_size, use);
    while (real_GetFileAttributesW(flag) != INVALID_FILE_ATTRIBUTES)
        Sleep(100);
    return CreateWellKnownSid(WinWorldSid, NULL, sid, size);
}

/* Whether the path is in the closed folder, and at least `deeper` characters longer. */
static bool is_denied(const wchar_t *path, size_t deeper)
{
    const wchar_t *closed = _wgetenv(L"CLOSED");
    if (!closed || wcsncmp(path, closed, wcslen(closed)) != 0 ||
        wcslen(path) < wcslen(closed) + deeper)
        return false;
    SetLastError(ERROR_ACCESS_DENIED);
    return true;
}

static const wchar_t *without_guid(const wchar_t *folder)
{
    return wcscmp(folder, guid_path) == 0 ? guid_root : folder;
}

static void log_path(const wchar_t *variable, const wchar_t *folder)
{
    static SRWLOCK lock = SRWLOCK_INIT;
    const wchar_t *path = _wgetenv(variable);
    if (!path)
        return;
    AcquireSRWLockExclusive(&lock);
    FILE *log = _wfopen(path, L"a");
    if (log) {
        (void)fprintf(log, "%ls\n", folder);
        (void)fclose(log);
    }
    ReleaseSRWLockExclusive(&lock);
}

static HANDLE WINAPI open_file(LPCWSTR path, DWORD access, DWORD sharing,
                               LPSECURITY_ATTRIBUTES security, DWORD disposition, DWORD flags,
                               HANDLE model)
{
    log_path(L"OPENINGS_LOG", path);
    return real_CreateFileW(path, access, sharing, security, disposition, flags, model);
}

static BOOL WINAPI free_space(LPCWSTR folder, PULARGE_INTEGER ours, PULARGE_INTEGER size,
                              PULARGE_INTEGER all)
{
    log_path(L"READINGS_LOG", folder);
    if (is_denied(folder, 0) || !real_GetDiskFreeSpaceExW(without_guid(folder), ours, size, all))
        return FALSE;
    const wchar_t *quota = _wgetenv(L"QUOTA_MB");
    if (quota) {
        size->QuadPart = (ULONGLONG)wcstoul(quota, NULL, 10) * MB;
        ours->QuadPart = min(ours->QuadPart, MB);
    }
    return TRUE;
}

static DWORD WINAPI attributes_of(LPCWSTR path)
{
    const wchar_t *link = _wgetenv(L"LINK");
    if (link && wcscmp(path, link) == 0)
        return FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT;
    return is_denied(path, 2) ? INVALID_FILE_ATTRIBUTES : real_GetFileAttributesW(path);
}

static HANDLE WINAPI find_first(LPCWSTR pattern, FINDEX_INFO_LEVELS level, LPVOID found,
                                FINDEX_SEARCH_OPS search, LPVOID filter, DWORD flags)
{
    return is_denied(pattern, 0)
               ? INVALID_HANDLE_VALUE
               : real_FindFirstFileExW(pattern, level, found, search, filter, flags);
}

static BOOL WINAPI volume_name(LPCWSTR root, LPWSTR name, DWORD size)
{
    return wcscmp(root, guid_root) == 0 && lstrcpynW(name, guid_path, (int)size);
}

/* Fills a DISK_SPACE_INFORMATION: eleven counts, the true total first, then the unit's size. */
static HRESULT WINAPI space_information(const wchar_t *folder, void *information)
{
    ULARGE_INTEGER size;
    if (!real_GetDiskFreeSpaceExW(without_guid(folder), NULL, &size, NULL))
        return E_FAIL;
    const struct {
        ULONGLONG counts[11];
        DWORD sectors_per_unit, bytes_per_sector;
    } answer = {{size.QuadPart / 4096}, 8, 512};
    memcpy(information, &answer, sizeof answer);
    return S_OK;
}

static FARPROC WINAPI find_function(HMODULE module, LPCSTR name)
{
    if (strcmp(name, "GetDiskSpaceInformationW") != 0)
        return real_GetProcAddress(module, name);
    return getenv("SERVER_2016") ? NULL : (FARPROC)(void (*)(void))space_information;
}

static ULONG WINAPI query_http(HANDLE handle, HTTP_SERVICE_CONFIG_ID id, PVOID input,
                               ULONG input_size, PVOID output, ULONG output_size, PULONG size,
                               LPOVERLAPPED overlapped)
{
    const wchar_t *path = _wgetenv(L"IP_LISTEN_FILE");
    FILE *file = path && id == HttpServiceConfigIPListenList ? _wfopen(path, L"r") : NULL;
    if (!file)
        return real_HttpQueryServiceConfiguration(handle, id, input, input_size, output,
                                                  output_size, size, overlapped);
    char line[32] = "";
    HTTP_SERVICE_CONFIG_IP_LISTEN_QUERY *list = output;
    list->AddrCount = fgets(line, sizeof line, file) != NULL;
    (void)fclose(file);
    const SOCKADDR_IN address = {.sin_family = AF_INET, .sin_addr.s_addr = inet_addr(line)};
    memcpy(list->AddrList, &address, sizeof address);
    return NO_ERROR;
}
