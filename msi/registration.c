/* What the service needs from the machine: its folder, its event sources and its settings. */
#include "msi/setup.h"

#include "eventlog/events.h"
#include "eventlog/source.h"
#include "service/host/hosts.h"
#include "service/host/store.h"

#include <aclapi.h>
#include <sddl.h>

/* NT SERVICE\BackPressure. A service's SID is the SHA-1 of its name, the same on every machine. */
#define SERVICE_SID L"S-1-5-80-4007865053-3193573804-1265643578-154518147-2977847551"

/* The service may modify and users may read. The last entry takes from LocalService, which owns
   what the service writes and which other services share, an owner's right to change the rest. */
static const wchar_t state_security[] =
    L"O:BAD:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)(A;OICI;0x1301bf;;"
    L";" SERVICE_SID L")(A;OICI;0x1200a9;;;BU)(A;OICI;0x1200a9;;;OW)";

bool create_state_folder(const char *folder, Text *problem)
{
    Wide path = wide(path_in(folder, STATE_FOLDER_NAME).text);
    PSECURITY_DESCRIPTOR descriptor;
    if (!ConvertStringSecurityDescriptorToSecurityDescriptorW(state_security, SDDL_REVISION_1,
                                                              &descriptor, NULL))
        return step_failed(problem, "describe the state folder's rights", GetLastError());
    PACL rights = NULL;
    PSID owner = NULL;
    BOOL present, defaulted;
    GetSecurityDescriptorDacl(descriptor, &present, &rights, &defaulted);
    GetSecurityDescriptorOwner(descriptor, &owner, &defaulted);
    CreateDirectoryW(path.text, NULL);
    const DWORD error =
        SetNamedSecurityInfoW(path.text, SE_FILE_OBJECT,
                              OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION |
                                  PROTECTED_DACL_SECURITY_INFORMATION,
                              owner, NULL, rights, NULL);
    LocalFree(descriptor);
    return !error || step_failed(problem, "create the state folder", error);
}

void remove_state(const char *folder)
{
    DeleteFileW(wide(path_in(folder, STATE_FOLDER_NAME "\\" LEVEL_FILE_NAME).text).text);
    DeleteFileW(wide(path_in(folder, STATE_FOLDER_NAME "\\" LAST_GOOD_FILE_NAME).text).text);
    RemoveDirectoryW(wide(path_in(folder, STATE_FOLDER_NAME).text).text);
}

static const wchar_t *const source_keys[] = {APPLICATION_LOG_KEY EXCHANGE_SOURCE,
                                             APPLICATION_LOG_KEY OUR_SOURCE};

static LSTATUS register_source(const wchar_t *key, const wchar_t *file)
{
    const DWORD file_size = (DWORD)((wcslen(file) + 1) * sizeof *file);
    const DWORD one = 1, categories = CATEGORY_RESOURCE_MANAGER;
    const DWORD types = EVENTLOG_ERROR_TYPE | EVENTLOG_WARNING_TYPE | EVENTLOG_INFORMATION_TYPE;
    const struct {
        const wchar_t *name;
        DWORD type;
        const void *data;
    } values[] = {{OWNER_MARK, REG_DWORD, &one},
                  {L"EventMessageFile", REG_EXPAND_SZ, file},
                  {L"CategoryMessageFile", REG_EXPAND_SZ, file},
                  {L"CategoryCount", REG_DWORD, &categories},
                  {L"TypesSupported", REG_DWORD, &types}};
    LSTATUS status = ERROR_SUCCESS;
    for (size_t i = 0; i < COUNT_OF(values) && status == ERROR_SUCCESS; i++)
        status =
            RegSetKeyValueW(HKEY_LOCAL_MACHINE, key, values[i].name, values[i].type, values[i].data,
                            values[i].data == file ? file_size : sizeof(DWORD));
    return status;
}

bool register_event_sources(const char *folder, Text *problem)
{
    const Wide file = wide(path_in(folder, "bpevents.dll").text);
    for (size_t i = 0; i < COUNT_OF(source_keys); i++) {
        if (event_source_owner(source_keys[i]) == SOURCE_IS_TAKEN)
            continue;
        const LSTATUS status = register_source(source_keys[i], file.text);
        if (status != ERROR_SUCCESS)
            return step_failed(problem, "register the event source", (DWORD)status);
    }
    return true;
}

void unregister_event_sources(void)
{
    for (size_t i = 0; i < COUNT_OF(source_keys); i++)
        if (event_source_owner(source_keys[i]) == SOURCE_IS_OURS)
            RegDeleteKeyW(HKEY_LOCAL_MACHINE, source_keys[i]);
}

static bool change_service(SC_HANDLE service)
{
    /* The last action repeats for every later failure. */
    SC_ACTION restarts[] = {
        {SC_ACTION_RESTART, 1000}, {SC_ACTION_RESTART, 5000}, {SC_ACTION_RESTART, 30000}};
    SERVICE_FAILURE_ACTIONSW actions = {
        .dwResetPeriod = DAY / SECOND, .cActions = COUNT_OF(restarts), .lpsaActions = restarts};
    SERVICE_FAILURE_ACTIONS_FLAG on_exit_code = {TRUE};
    SERVICE_SID_INFO sid = {SERVICE_SID_TYPE_UNRESTRICTED};
    wchar_t needed[] = L"SeChangeNotifyPrivilege\0SeCreateGlobalPrivilege\0";
    SERVICE_REQUIRED_PRIVILEGES_INFOW privileges = {needed};
    const struct {
        DWORD level;
        void *value;
    } changes[] = {{SERVICE_CONFIG_FAILURE_ACTIONS, &actions},
                   {SERVICE_CONFIG_FAILURE_ACTIONS_FLAG, &on_exit_code},
                   {SERVICE_CONFIG_SERVICE_SID_INFO, &sid},
                   {SERVICE_CONFIG_REQUIRED_PRIVILEGES_INFO, &privileges}};
    /* Every Windows that we support knows all these levels; Wine does not. */
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        if (!ChangeServiceConfig2W(service, changes[i].level, changes[i].value) &&
            GetLastError() != ERROR_INVALID_LEVEL)
            return false;
    return true;
}

bool harden_service(Text *problem)
{
    SC_HANDLE manager = OpenSCManagerW(NULL, NULL, SC_MANAGER_CONNECT);
    SC_HANDLE service =
        manager ? OpenServiceW(manager, SERVICE_NAME, SERVICE_CHANGE_CONFIG | SERVICE_START) : NULL;
    const bool changed = (service && change_service(service)) ||
                         step_failed(problem, "set up the service", GetLastError());
    if (service)
        CloseServiceHandle(service);
    if (manager)
        CloseServiceHandle(manager);
    return changed;
}
