/* The keeper's service. */
#include "msi/setup.h"

#include "config/installation.h"

#include <sddl.h>

/* Administrators and SYSTEM may do anything. The main service may start it and ask its state. */
#define KEEPER_SECURITY L"D:(A;;GA;;;SY)(A;;GA;;;BA)(A;;RPLC;;;" SERVICE_SID L")(A;;CCLC;;;IU)"

static bool configure(SC_HANDLE keeper)
{
    wchar_t words[] = L"Removes the old logs that BackPressure's config allows, and notes what "
                      L"each folder holds.";
    wchar_t needed[] = L"SeChangeNotifyPrivilege\0SeBackupPrivilege\0";
    PSECURITY_DESCRIPTOR descriptor;
    if (!ConvertStringSecurityDescriptorToSecurityDescriptorW(KEEPER_SECURITY, SDDL_REVISION_1,
                                                              &descriptor, NULL))
        return false;
    const bool is_closed = SetServiceObjectSecurity(keeper, DACL_SECURITY_INFORMATION, descriptor);
    LocalFree(descriptor);
    /* Every Windows that we support knows the level of privileges; Wine does not. */
    return is_closed &&
           ChangeServiceConfig2W(keeper, SERVICE_CONFIG_DESCRIPTION,
                                 &(SERVICE_DESCRIPTIONW){words}) &&
           (ChangeServiceConfig2W(keeper, SERVICE_CONFIG_REQUIRED_PRIVILEGES_INFO,
                                  &(SERVICE_REQUIRED_PRIVILEGES_INFOW){needed}) ||
            GetLastError() == ERROR_INVALID_LEVEL);
}

bool install_keeper(const char *folder, Text *problem)
{
    Path command;
    Text text = TEXT_ON(command.text);
    text_format(&text, "\"%sbpkeeper.exe\"", folder);
    SC_HANDLE manager = OpenSCManagerW(NULL, NULL, SC_MANAGER_CREATE_SERVICE | SC_MANAGER_CONNECT);
    SC_HANDLE keeper = manager ? OpenServiceW(manager, KEEPER_NAME, SERVICE_ALL_ACCESS) : NULL;
    if (manager && !keeper) {
        keeper =
            CreateServiceW(manager, KEEPER_NAME, L"BackPressure Keeper", SERVICE_ALL_ACCESS,
                           SERVICE_WIN32_OWN_PROCESS, SERVICE_DEMAND_START, SERVICE_ERROR_NORMAL,
                           wide(command.text).text, NULL, NULL, NULL, NULL, NULL);
        if (keeper)
            note_addition(folder, ADDED_KEEPER);
    }
    const bool is_done =
        (keeper && configure(keeper)) || step_failed(problem, "set up the keeper", GetLastError());
    if (keeper)
        CloseServiceHandle(keeper);
    if (manager)
        CloseServiceHandle(manager);
    return is_done;
}

void remove_keeper(void)
{
    SC_HANDLE manager = OpenSCManagerW(NULL, NULL, SC_MANAGER_CONNECT);
    SC_HANDLE keeper = manager ? OpenServiceW(manager, KEEPER_NAME, DELETE) : NULL;
    if (keeper) {
        DeleteService(keeper);
        CloseServiceHandle(keeper);
    }
    if (manager)
        CloseServiceHandle(manager);
}
