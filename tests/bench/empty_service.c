/* A service that does nothing, and loads no library that it does not need.
     empty_service THREADS    with that many more threads, all asleep */
#include <stdlib.h>
#include <windows.h>

static DWORD WINAPI sleep_on(void *unused)
{
    (void)unused;
    Sleep(INFINITE);
    return 0;
}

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

int main(int count, char **words)
{
    for (long left = count == 2 ? strtol(words[1], NULL, 10) : 0; left > 0; left--)
        CreateThread(NULL, 0, sleep_on, NULL, 0, NULL);
    return !StartServiceCtrlDispatcherA((SERVICE_TABLE_ENTRYA[]){{"", empty_service}, {0}});
}
