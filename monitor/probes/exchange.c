#include "monitor/probes/exchange.h"

#include "config/base/path.h"
#include "monitor/probes/processes.h"
#include "monitor/rules/exchange_status.h"

static uint32_t read_number(const wchar_t *key, const wchar_t *name)
{
    DWORD number = 0;
    DWORD size = sizeof number;
    const LSTATUS read =
        RegGetValueW(HKEY_LOCAL_MACHINE, key, name, RRF_RT_REG_DWORD, NULL, &number, &size);
    return read == ERROR_SUCCESS ? number : 0;
}

static bool read_setup(const wchar_t *key, ExchangeInstall *install)
{
    Wide folder;
    DWORD size = sizeof folder.text;
    if (RegGetValueW(HKEY_LOCAL_MACHINE, key, L"MsiInstallPath", RRF_RT_REG_SZ, NULL, folder.text,
                     &size) != ERROR_SUCCESS)
        return false;
    Text path = TEXT_ON(install->path);
    text_add_wide(&path, folder.text);
    install->major = read_number(key, L"MsiProductMajor");
    install->minor = read_number(key, L"MsiProductMinor");
    install->build = read_number(key, L"MsiBuildMajor");
    install->revision = read_number(key, L"MsiBuildMinor");
    install->product = exchange_product(install->major, install->minor, install->build);
    return true;
}

static DWORD query_transport(SERVICE_STATUS_PROCESS *status)
{
    DWORD size;
    SC_HANDLE manager = OpenSCManagerW(NULL, NULL, SC_MANAGER_CONNECT);
    if (!manager)
        return GetLastError();
    SC_HANDLE service = OpenServiceW(manager, L"MSExchangeTransport", SERVICE_QUERY_STATUS);
    const bool known = service && QueryServiceStatusEx(service, SC_STATUS_PROCESS_INFO,
                                                       (BYTE *)status, sizeof *status, &size);
    const DWORD error = known ? ERROR_SUCCESS : GetLastError();
    if (service)
        CloseServiceHandle(service);
    CloseServiceHandle(manager);
    return error;
}

bool exchange_discover(ExchangeInstall *install)
{
    SERVICE_STATUS_PROCESS status;
    if (!read_setup(L"SOFTWARE\\Microsoft\\ExchangeServer\\v15\\Setup", install) &&
        !read_setup(L"SOFTWARE\\Microsoft\\ExchangeServer\\v14\\Setup", install))
        return false;
    /* Only a service that exists can deny access. */
    const DWORD error = query_transport(&status);
    return error == ERROR_SUCCESS || error == ERROR_ACCESS_DENIED;
}

static DWORD process_started(DWORD process_id, uint64_t *started)
{
    Processes list = {0};
    const DWORD error = processes_read(&list);
    for (const SYSTEM_PROCESS_INFORMATION *process = NULL;
         !error && (process = processes_next(&list, process));) {
        if ((ULONG_PTR)process->UniqueProcessId == process_id)
            *started = filetime_to_unix_ms(
                (FILETIME){process->CreateTime.LowPart, (DWORD)process->CreateTime.HighPart});
    }
    processes_free(&list);
    return error;
}

DWORD exchange_transport_started(uint64_t *started)
{
    SERVICE_STATUS_PROCESS status = {0};
    const DWORD error = query_transport(&status);
    *started = 0;
    if (error != ERROR_SUCCESS || status.dwCurrentState != SERVICE_RUNNING)
        return error;
    return process_started(status.dwProcessId, started);
}

bool exchange_find_config(Path *config)
{
    ExchangeInstall install;
    if (!exchange_discover(&install))
        return false;
    Text path = TEXT_ON(config->text);
    text_format(&path, "%.*s\\Bin\\" CONFIG_FILE_NAME, SPAN_ARGS(path_trim(span_of(install.path))));
    return true;
}
