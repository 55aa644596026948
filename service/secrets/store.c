#include "service/secrets/store.h"

#include "config/installation.h"

#include <sddl.h>
#include <stdlib.h>
#include <string.h>
#include <wincrypt.h>

#define HEADING "BackPressure secrets 1\r\n"
/* Any local user could decrypt the file, so this list is what keeps them out. DPAPI keeps a copy
   that leaves the computer, as in a backup, from being read. */
#define SECURITY L"O:BAD:P(A;;FA;;;SY)(A;;FA;;;BA)(A;;FR;;;" SERVICE_SID L")"

Span secrets_find(const Secrets *secrets, Key key)
{
    for (Span rest = span_of(secrets->lines); rest.size > 0;) {
        Span line = span_cut(&rest, "\n");
        if (span_is(span_cut(&line, "="), key_table[key].name))
            return line;
    }
    return span_of("");
}

void secrets_put(Secrets *secrets, Key key, Span value)
{
    const Secrets old = *secrets;
    Text lines = TEXT_ON(secrets->lines);
    for (Span rest = span_of(old.lines); rest.size > 0;) {
        Span line = span_cut(&rest, "\n");
        const Span name = span_cut(&line, "=");
        if (!span_is(name, key_table[key].name))
            text_format(&lines, "%.*s=%.*s\n", SPAN_ARGS(name), SPAN_ARGS(line));
    }
    if (value.size > 0)
        text_format(&lines, "%s=%.*s\n", key_table[key].name, SPAN_ARGS(value));
}

static Path path_of(const char *config_path)
{
    Path path;
    Text text = TEXT_ON(path.text);
    text_format(&text, "%s" SECRETS_ENDING, config_path);
    return path;
}

static bool decrypt(char *data, size_t size, Secrets *secrets)
{
    Span rest = {data, size};
    if (!span_take(&rest, HEADING))
        return false;
    DATA_BLOB sealed = {(DWORD)rest.size, (BYTE *)data + strlen(HEADING)}, plain;
    if (!CryptUnprotectData(&sealed, NULL, NULL, NULL, NULL, CRYPTPROTECT_UI_FORBIDDEN, &plain))
        return false;
    Text lines = TEXT_ON(secrets->lines);
    text_add_span(&lines, (Span){(const char *)plain.pbData, plain.cbData});
    LocalFree(plain.pbData);
    return true;
}

bool secrets_load(const char *config_path, Secrets *secrets, Text *why)
{
    const Path path = path_of(config_path);
    char buffer[256];
    Text cause = TEXT_ON(buffer);
    char *data = NULL;
    size_t size;
    const FileResult result = system_config_io.read(path.text, &data, &size, &cause);
    const bool is_read =
        result == FILE_MISSING || (result == FILE_READ && decrypt(data, size, secrets));
    if (result == FILE_MISSING)
        *secrets->lines = '\0';
    else if (result == FILE_FAILED)
        text_format(why, "%s cannot be read: %s", path.text, cause.data);
    else if (!is_read)
        text_format(why,
                    "%s is damaged, or from another computer; delete it, and set the secrets again",
                    path.text);
    if (result == FILE_READ)
        free(data);
    return is_read;
}

static DWORD write_closed(const char *path, const DATA_BLOB *sealed)
{
    static char content[2 * sizeof(Secrets)];
    SECURITY_ATTRIBUTES security = {.nLength = sizeof security};
    if (sizeof HEADING + sealed->cbData > sizeof content)
        return ERROR_FILE_TOO_LARGE;
    if (!ConvertStringSecurityDescriptorToSecurityDescriptorW(SECURITY, SDDL_REVISION_1,
                                                              &security.lpSecurityDescriptor, NULL))
        return GetLastError();
    memcpy(content, HEADING, sizeof HEADING);
    memcpy(content + strlen(HEADING), sealed->pbData, sealed->cbData);
    const DWORD error =
        file_replace_with(path, (Span){content, strlen(HEADING) + sealed->cbData}, &security);
    LocalFree(security.lpSecurityDescriptor);
    return error;
}

bool secrets_save(const char *config_path, const Secrets *secrets, Text *why)
{
    const Path path = path_of(config_path);
    Secrets copy = *secrets;
    DATA_BLOB plain = {(DWORD)strlen(copy.lines), (BYTE *)copy.lines}, sealed = {0};
    DWORD error = ERROR_SUCCESS;
    if (plain.cbData == 0)
        error = DeleteFileW(wide(path.text).text) || GetLastError() == ERROR_FILE_NOT_FOUND
                    ? ERROR_SUCCESS
                    : GetLastError();
    else if (CryptProtectData(&plain, L"BackPressure", NULL, NULL, NULL,
                              CRYPTPROTECT_LOCAL_MACHINE | CRYPTPROTECT_UI_FORBIDDEN, &sealed))
        error = write_closed(path.text, &sealed);
    else
        error = GetLastError();
    LocalFree(sealed.pbData);
    if (error) {
        text_format(why, "%s cannot be written: ", path.text);
        text_add_error(why, error);
    }
    return !error;
}
