#include "service/clean/keeper_folder.h"

#include "config/installation.h"

#include <sddl.h>
#include <stdlib.h>
#include <string.h>

Path keeper_path(const char *name)
{
    Path path;
    Text text = TEXT_ON(path.text);
    path_beside_program(&text, KEEPER_FOLDER_NAME);
    if (*name)
        text_format(&text, "\\%s", name);
    return path;
}

void keeper_folder_make(void)
{
    SECURITY_ATTRIBUTES security = {.nLength = sizeof security};
    if (!ConvertStringSecurityDescriptorToSecurityDescriptorW(
            KEEPER_FOLDER_SECURITY, SDDL_REVISION_1, &security.lpSecurityDescriptor, NULL))
        return;
    CreateDirectoryW(wide(keeper_path("").text).text, &security);
    LocalFree(security.lpSecurityDescriptor);
}

void keeper_read_pass(Pass *pass)
{
    char buffer[256];
    Text why = TEXT_ON(buffer);
    char *data = NULL;
    size_t size;
    const bool is_read =
        system_config_io.read(keeper_path(PASS_FILE_NAME).text, &data, &size, &why) == FILE_READ;
    pass_read(is_read ? (Span){data, size} : span_of(""), pass);
    if (is_read)
        free(data);
}

DWORD keeper_write_pass(const Pass *pass)
{
    static char buffer[PASS_FILE_SIZE];
    Text text = TEXT_ON(buffer);
    pass_write(pass, &text);
    memset(buffer + text.size, ' ', sizeof buffer - text.size);
    HANDLE file = CreateFileW(wide(keeper_path(PASS_FILE_NAME).text).text, GENERIC_WRITE,
                              FILE_SHARE_READ, NULL, OPEN_ALWAYS, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return GetLastError();
    DWORD size = 0;
    const DWORD error = !WriteFile(file, buffer, sizeof buffer, &size, NULL) ? GetLastError()
                        : size < text.size                                   ? ERROR_DISK_FULL
                                                                             : ERROR_SUCCESS;
    CloseHandle(file);
    return error;
}
