/* ConfigIo on real files and the system's code pages. */
#include "config/win32/system.h"

#include <stdlib.h>

static FileResult failed(DWORD error, Text *why)
{
    if (error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND)
        return FILE_MISSING;
    text_add_error(why, error);
    return FILE_FAILED;
}

static FileResult read_open_file(HANDLE file, char **data, size_t *size, Text *why)
{
    LARGE_INTEGER length;
    if (!GetFileSizeEx(file, &length))
        return failed(GetLastError(), why);
    if ((uint64_t)length.QuadPart > CONFIG_SIZE_MOST)
        return FILE_TOO_BIG;
    *data = malloc((size_t)length.QuadPart + 1);
    if (!*data)
        return failed(ERROR_NOT_ENOUGH_MEMORY, why);
    DWORD got;
    if (!ReadFile(file, *data, length.LowPart, &got, NULL)) {
        const DWORD error = GetLastError();
        free(*data);
        return failed(error, why);
    }
    *size = got;
    return FILE_READ;
}

static FileResult read_file(const char *path, char **data, size_t *size, Text *why)
{
    /* Share everything: an editor must be able to save while we read. */
    HANDLE file = CreateFileW(wide(path).text, GENERIC_READ,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return failed(GetLastError(), why);
    const FileResult result = read_open_file(file, data, size, why);
    CloseHandle(file);
    return result;
}

static int decode(unsigned code_page, const char *bytes, int size)
{
    wchar_t unit;
    return MultiByteToWideChar(code_page, MB_ERR_INVALID_CHARS, bytes, size, &unit, 1) ? unit : -1;
}

static void expand(const char *path, Text *expanded)
{
    Wide result;
    const DWORD size = ExpandEnvironmentStringsW(wide(path).text, result.text, PATH_SIZE);
    if (size > 1 && size <= PATH_SIZE)
        text_add_wide(expanded, result.text);
    else
        text_add(expanded, path);
}

const ConfigIo system_config_io = {read_file, decode, expand};
