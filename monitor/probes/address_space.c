/* Reads the header of the program that a process runs. */
#include "monitor/probes/address_space.h"

#include <winternl.h>

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

/* SystemProcessIdInformation and what it fills in, which MinGW does not declare. */
#define PROCESS_ID_CLASS ((SYSTEM_INFORMATION_CLASS)88)
typedef struct {
    HANDLE id;
    UNICODE_STRING path;
} ProcessPath;

/* NULL if the process is closed to us, as another account's usually is to the service. */
static HANDLE open_through_process(HANDLE process_id)
{
    Wide path;
    DWORD size = PATH_SIZE;
    HANDLE process =
        OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, HandleToULong(process_id));
    if (!process)
        return NULL;
    HANDLE file =
        QueryFullProcessImageNameW(process, 0, path.text, &size)
            ? CreateFileW(path.text, FILE_READ_DATA, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL)
            : INVALID_HANDLE_VALUE;
    CloseHandle(process);
    return file == INVALID_HANDLE_VALUE ? NULL : file;
}

/* This needs no right to the process. */
static HANDLE open_through_system(HANDLE process_id)
{
    Wide buffer;
    ProcessPath asked = {process_id, {0, sizeof buffer.text, buffer.text}};
    OBJECT_ATTRIBUTES name = {
        .Length = sizeof name, .ObjectName = &asked.path, .Attributes = OBJ_CASE_INSENSITIVE};
    IO_STATUS_BLOCK status;
    HANDLE file;
    return NT_SUCCESS(NtQuerySystemInformation(PROCESS_ID_CLASS, &asked, sizeof asked, NULL)) &&
                   NT_SUCCESS(NtOpenFile(&file, FILE_READ_DATA | SYNCHRONIZE, &name, &status,
                                         SHARE_ALL, FILE_SYNCHRONOUS_IO_NONALERT))
               ? file
               : NULL;
}

static bool read_at(HANDLE file, LONG offset, void *into, DWORD size)
{
    OVERLAPPED at = {.Offset = (DWORD)offset};
    DWORD got = 0;
    return ReadFile(file, into, size, &got, &at) && got == size;
}

uint64_t probe_address_space(HANDLE process_id)
{
    HANDLE file = open_through_process(process_id);
    file = file ? file : open_through_system(process_id);
    if (!file)
        return 0;
    IMAGE_DOS_HEADER stub;
    IMAGE_NT_HEADERS32 header;
    const bool is_read = read_at(file, 0, &stub, sizeof stub) &&
                         read_at(file, stub.e_lfanew, &header, sizeof header);
    CloseHandle(file);
    /* A .NET program has a 32-bit header even when it runs as 64-bit. */
    if (!is_read || header.Signature != IMAGE_NT_SIGNATURE ||
        header.OptionalHeader.Magic != IMAGE_NT_OPTIONAL_HDR32_MAGIC ||
        header.OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR].Size > 0)
        return 0;
    return header.FileHeader.Characteristics & IMAGE_FILE_LARGE_ADDRESS_AWARE ? 4 * GB : 2 * GB;
}
