/* The access lists of the install folder and of the state folder in it. */
#include "msi/setup.h"

#include "config/installation.h"

#include <aclapi.h>
#include <sddl.h>
#include <stdlib.h>
#include <string.h>

/* Administrators own it, they and SYSTEM may do anything, and users may read and run. */
#define CLOSED_TO_USERS L"O:BAD:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)(A;OICI;0x1200a9;;;BU)"

static const wchar_t install_security[] = CLOSED_TO_USERS L"(A;OICI;0x1200a9;;;" SERVICE_SID L")";

/* For a file that was there first: it loses its owner and its own entries, and inherits ours. */
static const wchar_t file_security[] = L"O:BAD:(A;;FA;;;BA)";

/* The service may modify. The last entry takes from LocalService, which owns what the service
   writes and which other services share, an owner's right to change the rest. */
static const wchar_t state_security[] =
    CLOSED_TO_USERS L"(A;OICI;0x1301bf;;;" SERVICE_SID L")(A;OICI;0x1200a9;;;OW)";

static bool inherits(PSECURITY_DESCRIPTOR descriptor)
{
    SECURITY_DESCRIPTOR_CONTROL control = 0;
    DWORD revision;
    GetSecurityDescriptorControl(descriptor, &control, &revision);
    return !(control & SE_DACL_PROTECTED);
}

/* Sets the owner and the access list from SDDL. Returns a Win32 error code. */
static DWORD set_security(const char *path, const wchar_t *security)
{
    PSECURITY_DESCRIPTOR descriptor;
    if (!ConvertStringSecurityDescriptorToSecurityDescriptorW(security, SDDL_REVISION_1,
                                                              &descriptor, NULL))
        return GetLastError();
    PACL rights = NULL;
    PSID owner = NULL;
    BOOL present, defaulted;
    GetSecurityDescriptorDacl(descriptor, &present, &rights, &defaulted);
    GetSecurityDescriptorOwner(descriptor, &owner, &defaulted);
    const SECURITY_INFORMATION parts = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION |
                                       (inherits(descriptor) ? UNPROTECTED_DACL_SECURITY_INFORMATION
                                                             : PROTECTED_DACL_SECURITY_INFORMATION);
    Wide name = wide(path);
    const DWORD error =
        SetNamedSecurityInfoW(name.text, SE_FILE_OBJECT, parts, owner, NULL, rights, NULL);
    LocalFree(descriptor);
    return error;
}

static bool has_own_access_list(const char *folder)
{
    PSECURITY_DESCRIPTOR descriptor;
    if (GetNamedSecurityInfoW(wide(folder).text, SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, NULL,
                              NULL, NULL, NULL, &descriptor) != ERROR_SUCCESS)
        return false;
    const bool own = !inherits(descriptor);
    LocalFree(descriptor);
    return own;
}

typedef bool (*EntryCheck)(const char *folder, const char *name, DWORD attributes, Text *problem);

/* Stops at the first entry for which `check` fails. */
static bool for_each_entry(const char *folder, EntryCheck check, Text *problem)
{
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(wide(path_in(folder, "*").text).text, &entry);
    if (search == INVALID_HANDLE_VALUE)
        return step_failed(problem, "list the install folder", GetLastError());
    bool good = true;
    do {
        char buffer[PATH_SIZE];
        Text name = TEXT_ON(buffer);
        text_add_wide(&name, entry.cFileName);
        if (!span_is(span_of(buffer), ".") && !span_is(span_of(buffer), ".."))
            good = check(folder, buffer, entry.dwFileAttributes, problem);
    } while (good && FindNextFileW(search, &entry));
    FindClose(search);
    return good;
}

/* A new access list reaches all below the folder, and could lock a mail server out of its queue.
   And a program that someone else put here would go on the system PATH. */
static bool is_not_foreign(const char *folder, const char *name, DWORD attributes, Text *problem)
{
    static const char *const ours[] = {STATE_FOLDER_NAME,  KEEPER_FOLDER_NAME, "bpkeeper.exe",
                                       "backpressure.exe", "bpctl.exe",        "bpevents.dll"};
    const Span span = span_of(name);
    const bool document = !(attributes & FILE_ATTRIBUTE_DIRECTORY) &&
                          !span_ends(span, span_of(".exe")) && !span_ends(span, span_of(".dll"));
    if (!(attributes & FILE_ATTRIBUTE_REPARSE_POINT) &&
        (document || span_index(span, ours, COUNT_OF(ours)) >= 0))
        return true;
    text_format(problem, "INSTALLFOLDER must be a folder for BackPressure alone, but %s holds %s.",
                folder, name);
    return false;
}

static bool protect_file(const char *folder, const char *name, DWORD attributes, Text *problem)
{
    /* The secrets have a stricter list of their own. */
    if (attributes & FILE_ATTRIBUTE_DIRECTORY || strstr(name, SECRETS_ENDING))
        return true;
    const DWORD error = set_security(path_in(folder, name).text, file_security);
    return !error || step_failed(problem, "set the rights of a file in the install folder", error);
}

bool protect_folder(const char *folder, bool installed, Text *problem)
{
    if (installed && has_own_access_list(folder))
        return true;
    if (span_ends(span_of(folder), span_of(":\\"))) {
        text_format(problem, "INSTALLFOLDER must be a folder for BackPressure alone, not %s",
                    folder);
        return false;
    }
    if (!for_each_entry(folder, is_not_foreign, problem))
        return false;
    const DWORD error = set_security(folder, install_security);
    return error ? step_failed(problem, "set the install folder's rights", error)
                 : for_each_entry(folder, protect_file, problem);
}

bool create_state_folder(const char *folder, Text *problem)
{
    const Path path = path_in(folder, STATE_FOLDER_NAME);
    CreateDirectoryW(wide(path.text).text, NULL);
    const DWORD error = set_security(path.text, state_security);
    return !error || step_failed(problem, "create the state folder", error);
}

bool create_keeper_folder(const char *folder, Text *problem)
{
    const Path path = path_in(folder, KEEPER_FOLDER_NAME);
    CreateDirectoryW(wide(path.text).text, NULL);
    static char spaces[KEEPER_RESERVE_SIZE];
    memset(spaces, ' ', sizeof spaces);
    const Path reserve = path_in(folder, KEEPER_FOLDER_NAME "\\" KEEPER_RESERVE_NAME);
    DWORD error = set_security(path.text, KEEPER_FOLDER_SECURITY);
    if (!error && file_stamp(reserve.text) == 0)
        error = file_overwrite(reserve.text, (Span){spaces, sizeof spaces});
    return !error || step_failed(problem, "create the keeper's folder", error);
}

/* Lines in the reserve may be the only record of removed files. */
static bool holds_no_record(const char *path)
{
    char buffer[256], *data;
    size_t size;
    Text why = TEXT_ON(buffer);
    if (system_config_io.read(path, &data, &size, &why) != FILE_READ)
        return false;
    const bool is_blank = size == 0 || *data == ' ';
    free(data);
    return is_blank;
}

static bool remove_keeper_file(const char *folder, const char *name, DWORD attributes,
                               Text *problem)
{
    (void)attributes, (void)problem;
    if (span_starts(span_of(name), "census-") || span_is(span_of(name), PASS_FILE_NAME) ||
        (span_is(span_of(name), KEEPER_RESERVE_NAME) &&
         holds_no_record(path_in(folder, name).text)))
        DeleteFileW(wide(path_in(folder, name).text).text);
    return true;
}

void remove_keeper_files(const char *folder)
{
    char buffer[PATH_SIZE];
    Text problem = TEXT_ON(buffer);
    for_each_entry(path_in(folder, KEEPER_FOLDER_NAME "\\").text, remove_keeper_file, &problem);
    RemoveDirectoryW(wide(path_in(folder, KEEPER_FOLDER_NAME).text).text);
}

void remove_state(const char *folder)
{
    static const char *const names[] = {LEVEL_FILE_NAME,    LAST_GOOD_FILE_NAME, VOLUMES_FILE_NAME,
                                        CONTACTS_FILE_NAME, ALERTS_FILE_NAME,    BLOCKS_FILE_NAME,
                                        STEADY_FILE_NAME,   WARNINGS_FILE_NAME,  USUAL_FILE_NAME,
                                        WAITING_FILE_NAME};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        DeleteFileW(
            wide(path_in(path_in(folder, STATE_FOLDER_NAME "\\").text, names[i]).text).text);
    RemoveDirectoryW(wide(path_in(folder, STATE_FOLDER_NAME).text).text);
}
