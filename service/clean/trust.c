#include "service/clean/trust.h"

#include "config/families.h"

#include <aclapi.h>
#include <sddl.h>
#include <string.h>

/* What lets someone replace a file in a folder, or give himself the right to. */
#define REPLACING (FILE_DELETE_CHILD | DELETE | WRITE_DAC | WRITE_OWNER | GENERIC_ALL)
#define WRITING (REPLACING | FILE_WRITE_DATA | FILE_APPEND_DATA | GENERIC_WRITE)

typedef bool SidTest(PSID sid);

static bool is_one_of(PSID sid, const WELL_KNOWN_SID_TYPE *types, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (IsWellKnownSid(sid, types[i]))
            return true;
    return false;
}

static bool is_domain_group(PSID sid, DWORD group)
{
    return *GetSidSubAuthorityCount(sid) == 5 &&
           *GetSidSubAuthority(sid, 0) == SECURITY_NT_NON_UNIQUE &&
           *GetSidSubAuthority(sid, 4) == group;
}

static bool is_ordinary(PSID sid)
{
    static const WELL_KNOWN_SID_TYPE groups[] = {
        WinWorldSid,         WinBuiltinUsersSid, WinAuthenticatedUserSid, WinInteractiveSid,
        WinBuiltinGuestsSid, WinNetworkSid,      WinAnonymousSid};
    return is_one_of(sid, groups, COUNT_OF(groups)) || is_domain_group(sid, DOMAIN_GROUP_RID_USERS);
}

static bool is_own_account(PSID sid)
{
    HANDLE token;
    union {
        TOKEN_USER user;
        char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
    } own;
    DWORD size;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return false;
    const bool is_own = GetTokenInformation(token, TokenUser, &own, sizeof own, &size) &&
                        EqualSid(sid, own.user.User.Sid);
    CloseHandle(token);
    return is_own;
}

static bool is_no_administrator(PSID sid)
{
    static const WELL_KNOWN_SID_TYPE trusted[] = {WinLocalSystemSid, WinBuiltinAdministratorsSid,
                                                  WinCreatorOwnerSid};
    wchar_t *text = NULL;
    ConvertSidToStringSidW(sid, &text);
    const bool is_installer =
        text &&
        wcscmp(text, L"S-1-5-80-956008885-3418522649-1831038044-1853292631-2271478464") == 0;
    LocalFree(text);
    return !is_installer && !is_one_of(sid, trusted, COUNT_OF(trusted)) &&
           !is_domain_group(sid, DOMAIN_GROUP_RID_ADMINS) &&
           !is_domain_group(sid, DOMAIN_GROUP_RID_ENTERPRISE_ADMINS) &&
           !is_domain_group(sid, DOMAIN_USER_RID_ADMIN) && !is_own_account(sid);
}

/* Entries that deny are not weighed, which errs on the safe side. */
static bool grants(PACL list, DWORD rights, SidTest *test)
{
    void *entry;
    for (DWORD i = 0; list && i < list->AceCount && GetAce(list, i, &entry); i++) {
        ACCESS_ALLOWED_ACE *ace = entry;
        if (ace->Header.AceType == ACCESS_ALLOWED_ACE_TYPE &&
            !(ace->Header.AceFlags & INHERIT_ONLY_ACE) && ace->Mask & rights &&
            test(&ace->SidStart))
            return true;
    }
    return !list;
}

static bool handle_grants(HANDLE handle, DWORD rights, SidTest *test)
{
    PSECURITY_DESCRIPTOR descriptor;
    PSID owner;
    PACL list;
    if (GetSecurityInfo(handle, SE_FILE_OBJECT,
                        OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner, NULL, &list,
                        NULL, &descriptor) != ERROR_SUCCESS)
        return true;
    const bool is_granted = (owner && test(owner)) || grants(list, rights, test);
    LocalFree(descriptor);
    return is_granted;
}

bool trust_users_can_write(HANDLE handle)
{
    return handle_grants(handle, WRITING, is_ordinary);
}

static bool path_grants(const char *path, DWORD rights, SidTest *test)
{
    HANDLE handle = CreateFileW(wide(path).text, READ_CONTROL,
                                FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                                OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (handle == INVALID_HANDLE_VALUE)
        return true;
    const bool is_granted = handle_grants(handle, rights, test);
    CloseHandle(handle);
    return is_granted;
}

static bool gives_orders(const Config *config, size_t file)
{
    for (Key key = key_of_clean(0, 0); key <= key_of_clean(CLEANS_MOST - 1, CLEAN_FIELD_COUNT - 1);
         key++)
        if (config->name[key] && config_is_set(config, key) && config->origin[key].file == file)
            return true;
    return file == 0;
}

bool trust_config(const Config *config, Text *why)
{
    for (size_t i = 0; i < config->file_count; i++) {
        const char *path = config->files[i].path;
        /* Exchange's own accounts may change its config, which gives no orders. */
        SidTest *test = gives_orders(config, i) ? is_no_administrator : is_ordinary;
        Path folder;
        Text text = TEXT_ON(folder.text);
        const char *slash = strrchr(path, '\\');
        text_add_span(&text, (Span){path, slash ? (size_t)(slash - path) + 1 : 0});
        const bool is_file_open = !config->files[i].missing && path_grants(path, WRITING, test);
        if (!is_file_open && (config->files[i].missing ||
                              !path_grants(folder.text, REPLACING & ~(DWORD)DELETE, test)))
            continue;
        text_format(
            why,
            "Nothing is cleaned, since others than administrators can change %s. With icacls, make "
            "Administrators its owner and take away the others' right to write.",
            is_file_open ? path : folder.text);
        return false;
    }
    return true;
}
