/* A pipe client that shares no code with the product.
     pipecat NAME                 joins standard input and output to the pipe
     pipecat NAME crowd N TEXT    N clients each send TEXT and never read; until input ends
     pipecat NAME vanish N TEXT   N clients in turn send TEXT and leave at once
     pipecat NAME squat           owns the name, and answers nobody, until input ends */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

static char path[MAX_PATH];
static HANDLE pipe;

static HANDLE connect_pipe(void)
{
    for (int tries = 0; tries < 1000; tries++) {
        HANDLE opened =
            CreateFileA(path, 0x12019b, 0, NULL, OPEN_EXISTING, FILE_FLAG_OVERLAPPED, NULL);
        if (opened != INVALID_HANDLE_VALUE)
            return opened;
        if (GetLastError() != ERROR_PIPE_BUSY)
            break;
        WaitNamedPipeA(path, 20);
    }
    ExitProcess(3);
}

static DWORD transfer(HANDLE handle, BOOL writing, char *data, DWORD size)
{
    OVERLAPPED overlapped = {.hEvent = CreateEventA(NULL, TRUE, FALSE, NULL)};
    DWORD done = 0;
    const BOOL at_once = writing ? WriteFile(handle, data, size, NULL, &overlapped)
                                 : ReadFile(handle, data, size, NULL, &overlapped);
    if (at_once || GetLastError() == ERROR_IO_PENDING)
        GetOverlappedResult(handle, &overlapped, &done, TRUE);
    CloseHandle(overlapped.hEvent);
    return done;
}

static DWORD WINAPI copy_replies(void *unused)
{
    char data[8192];
    (void)unused;
    for (DWORD size; (size = transfer(pipe, FALSE, data, sizeof data)) > 0;)
        WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), data, size, &size, NULL);
    ExitProcess(0);
}

static int join(void)
{
    char data[8192];
    DWORD size;
    pipe = connect_pipe();
    CreateThread(NULL, 0, copy_replies, NULL, 0, NULL);
    while (ReadFile(GetStdHandle(STD_INPUT_HANDLE), data, sizeof data, &size, NULL) && size > 0)
        transfer(pipe, TRUE, data, size);
    return 0;
}

int main(int count, char **words)
{
    snprintf(path, sizeof path, "\\\\.\\pipe\\%s", words[1]);
    if (count == 2)
        return join();
    if (strcmp(words[2], "squat") == 0 && CreateNamedPipeA(path, PIPE_ACCESS_DUPLEX, 0, 1, 4096,
                                                           4096, 0, NULL) == INVALID_HANDLE_VALUE)
        return 1;
    for (long left = count == 5 ? strtol(words[3], NULL, 10) : 0; left > 0; left--) {
        HANDLE client = connect_pipe();
        if (*words[4])
            transfer(client, TRUE, words[4], (DWORD)strlen(words[4]));
        if (strcmp(words[2], "vanish") == 0)
            CloseHandle(client);
    }
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF)
        ;
    return 0;
}
