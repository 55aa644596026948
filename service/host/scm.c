#include "service/host/hosts.h"

#include <windows.h>

/* A start waits 2 s for readings; a stop reports progress each second. */
enum { WAIT_HINT_MS = 15000 };

static struct {
    const HostOptions *options;
    SERVICE_STATUS_HANDLE handle;
    SRWLOCK lock;
    DWORD state;
    DWORD checkpoint;
    ExitCode code;
} host;

/* The control handler has a thread of its own, and must not undo a STOPPED. */
static void report(DWORD state)
{
    const bool pending = state == SERVICE_START_PENDING || state == SERVICE_STOP_PENDING;
    AcquireSRWLockExclusive(&host.lock);
    SERVICE_STATUS status = {
        .dwServiceType = SERVICE_WIN32_OWN_PROCESS,
        .dwCurrentState = state,
        .dwControlsAccepted =
            state == SERVICE_RUNNING
                ? SERVICE_ACCEPT_STOP | SERVICE_ACCEPT_PRESHUTDOWN | SERVICE_ACCEPT_PARAMCHANGE
                : 0,
        .dwWin32ExitCode = host.code == EXIT_CLEAN ? NO_ERROR : ERROR_SERVICE_SPECIFIC_ERROR,
        .dwServiceSpecificExitCode = host.code,
        .dwCheckPoint = pending ? ++host.checkpoint : 0,
        .dwWaitHint = pending ? WAIT_HINT_MS : 0,
    };
    if (host.state != SERVICE_STOPPED) {
        host.state = state;
        SetServiceStatus(host.handle, &status);
    }
    ReleaseSRWLockExclusive(&host.lock);
}

static void report_running(void)
{
    report(SERVICE_RUNNING);
}

static void report_stopping(void)
{
    report(SERVICE_STOP_PENDING);
}

static DWORD WINAPI on_control(DWORD control, DWORD type, void *data, void *context)
{
    (void)type, (void)data, (void)context;
    switch (control) {
    case SERVICE_CONTROL_STOP:
    /* It comes while the mail server still runs, and Windows waits longer after it. */
    case SERVICE_CONTROL_PRESHUTDOWN:
        report_stopping();
        core_post_stop();
        return NO_ERROR;
    case SERVICE_CONTROL_PARAMCHANGE:
        core_post_reload();
        return NO_ERROR;
    case SERVICE_CONTROL_INTERROGATE:
        return NO_ERROR;
    default:
        /* Any user may send the codes 128 to 255, so they get no meaning. */
        return ERROR_CALL_NOT_IMPLEMENTED;
    }
}

static void WINAPI service_main(DWORD count, wchar_t **arguments)
{
    (void)count, (void)arguments;
    host.handle = RegisterServiceCtrlHandlerExW(SERVICE_NAME, on_control, NULL);
    if (!host.handle)
        return;
    report(SERVICE_START_PENDING);
    host.code = wiring_run(host.options);
    report(SERVICE_STOPPED);
}

ExitCode host_as_service(HostOptions *options)
{
    static wchar_t name[] = SERVICE_NAME;
    const SERVICE_TABLE_ENTRYW table[] = {{name, service_main}, {NULL, NULL}};
    options->on_running = report_running;
    options->on_stopping = report_stopping;
    host.options = options;
    return StartServiceCtrlDispatcherW(table) ? host.code : EXIT_USAGE;
}
