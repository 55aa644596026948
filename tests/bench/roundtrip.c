/* roundtrip NAME NAME: prints the median microseconds of a decide request on each pipe. It takes
   them in turns, so that both meet the same load on the machine. */
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

enum { PIPES = 2, TURNS = 40, TRIPS = 100 };

static double now(void)
{
    LARGE_INTEGER counter, frequency;
    QueryPerformanceCounter(&counter);
    QueryPerformanceFrequency(&frequency);
    return 1e6 * (double)counter.QuadPart / (double)frequency.QuadPart;
}

static double trip(HANDLE pipe)
{
    static const char request[] = "decide source=internet\n";
    char reply[512];
    DWORD size;
    const double began = now();
    if (!WriteFile(pipe, request, sizeof request - 1, &size, NULL) ||
        !ReadFile(pipe, reply, sizeof reply, &size, NULL))
        ExitProcess(1);
    return now() - began;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int count, char **words)
{
    static double times[PIPES][TURNS * TRIPS];
    HANDLE pipes[PIPES];
    if (count != PIPES + 1)
        return 2;
    for (int i = 0; i < PIPES; i++) {
        char path[MAX_PATH];
        snprintf(path, sizeof path, "\\\\.\\pipe\\%s", words[i + 1]);
        pipes[i] =
            CreateFileA(path, GENERIC_READ | FILE_WRITE_DATA, 0, NULL, OPEN_EXISTING, 0, NULL);
    }
    for (int turn = 0; turn < TURNS; turn++)
        for (int i = 0; i < PIPES; i++)
            for (int n = 0; n < TRIPS; n++)
                times[i][turn * TRIPS + n] = trip(pipes[i]);
    for (int i = 0; i < PIPES; i++) {
        qsort(times[i], (size_t)TURNS * TRIPS, sizeof(double), compare);
        printf("%.1f\n", times[i][TURNS * TRIPS / 2]);
    }
    return 0;
}
