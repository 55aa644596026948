/* A service that does nothing, and loads no library that it does not need. */
#include <windows.h>

static void WINAPI on_control(DWORD control)
{
    (void)control;
}

static void WINAPI empty_service(DWORD count, char **words)
{
    (void)count;
    SetServiceStatus(RegisterServiceCtrlHandlerA(words[0], on_control),
                     &(SERVICE_STATUS){.dwServiceType = SERVICE_WIN32_OWN_PROCESS,
                                       .dwCurrentState = SERVICE_RUNNING});
    Sleep(INFINITE);
}

int main(void)
{
    return !StartServiceCtrlDispatcherA((SERVICE_TABLE_ENTRYA[]){{"", empty_service}, {0}});
}
