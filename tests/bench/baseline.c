/* The least that could do each job, to measure the product against.
     baseline echo NAME            a pipe that sends back what it gets
     baseline poll FOLDER PERCENT  reads a disk every 2 s, and says when it passes PERCENT
     baseline milter PORT          a milter that says continue
     baseline reader PORT          the same, but it is sent each message, and drops it
     baseline relay PORT BACKEND   a relay of bytes
   Each prints "ready". A connection is served with blocking calls, by threads that were started
   beforehand. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <winsock2.h>

/* How many connections can be served at once. */
enum { SERVERS = 12 };

static u_short backend_port;
static SOCKET listener;

static void say(const char *line)
{
    puts(line);
    fflush(stdout);
}

static int echo(const char *name)
{
    char data[4096];
    snprintf(data, sizeof data, "\\\\.\\pipe\\%s", name);
    HANDLE pipe = CreateNamedPipeA(data, PIPE_ACCESS_DUPLEX, 0, 1, 4096, 4096, 0, NULL);
    say("ready");
    while (ConnectNamedPipe(pipe, NULL) || GetLastError() == ERROR_PIPE_CONNECTED) {
        for (DWORD size; ReadFile(pipe, data, sizeof data, &size, NULL);)
            WriteFile(pipe, data, size, &size, NULL);
        DisconnectNamedPipe(pipe);
    }
    return 1;
}

static int poll_disk(const char *folder, unsigned percent)
{
    ULARGE_INTEGER available, total;
    say("ready");
    for (bool was_over = false; GetDiskFreeSpaceExA(folder, &available, &total, NULL);
         Sleep(2000)) {
        const bool is_over =
            100 * (total.QuadPart - available.QuadPart) / total.QuadPart >= percent;
        if (is_over != was_over)
            say(is_over ? "over" : "under");
        was_over = is_over;
    }
    return 1;
}

static struct sockaddr_in loopback(u_short port)
{
    return (struct sockaddr_in){AF_INET, htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static void send_at_once(SOCKET socket)
{
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, (const char *)&(BOOL){TRUE}, sizeof(BOOL));
}

/* One thread accepts at a time: under Wine, an accept fails now and then if several wait at once.
 */
static SOCKET next_client(void)
{
    static SRWLOCK turn = SRWLOCK_INIT;
    AcquireSRWLockExclusive(&turn);
    const SOCKET client = accept(listener, NULL, NULL);
    ReleaseSRWLockExclusive(&turn);
    if (client == INVALID_SOCKET)
        exit(1);
    send_at_once(client);
    return client;
}

/* A reader asks for the same steps as the product does, and the other for no part of a message. */
static void say_continue(SOCKET server, bool is_reader)
{
    char data[128 * 1024];
    int size = 0;
    for (int got; (got = recv(server, data + size, (int)sizeof data - size, 0)) > 0;) {
        size += got;
        for (int length;
             size >= 5 &&
             size >= (length = 4 + ((BYTE)data[1] << 16 | (BYTE)data[2] << 8 | (BYTE)data[3]));) {
            if (data[4] == 'O')
                send(server,
                     is_reader ? "\0\0\0\15O\0\0\0\6\0\0\0\0\0\x08\x81\xc2"
                               : "\0\0\0\15O\0\0\0\6\0\0\0\0\0\0\1\x7a",
                     17, 0);
            else if (!strchr("ABDKLQR", data[4]))
                send(server, "\0\0\0\1c", 5, 0);
            size -= length;
            memmove(data, data + length, (size_t)size);
        }
    }
    closesocket(server);
}

static DWORD WINAPI milter(void *unused)
{
    (void)unused;
    for (;;)
        say_continue(next_client(), false);
    return 0;
}

static DWORD WINAPI reader(void *unused)
{
    (void)unused;
    for (;;)
        say_continue(next_client(), true);
    return 0;
}

static void copy(SOCKET from, SOCKET to)
{
    char data[64 * 1024];
    for (int size; (size = recv(from, data, sizeof data, 0)) > 0;)
        send(to, data, size, 0);
    shutdown(to, SD_SEND);
}

/* Two threads serve a connection, one for each direction, and meet at its start and its end. */
typedef struct {
    SOCKET client;
    SOCKET backend;
    HANDLE begun;
    HANDLE ended;
} Pair;

static DWORD WINAPI relay_replies(void *context)
{
    const Pair *pair = context;
    while (WaitForSingleObject(pair->begun, INFINITE) == WAIT_OBJECT_0) {
        copy(pair->backend, pair->client);
        SetEvent(pair->ended);
    }
    return 0;
}

static DWORD WINAPI relay(void *unused)
{
    const struct sockaddr_in address = loopback(backend_port);
    Pair pair = {.begun = CreateEventW(NULL, FALSE, FALSE, NULL),
                 .ended = CreateEventW(NULL, FALSE, FALSE, NULL)};
    (void)unused;
    if (!pair.begun || !pair.ended || !CreateThread(NULL, 0, relay_replies, &pair, 0, NULL))
        exit(1);
    for (;;) {
        pair.client = next_client();
        pair.backend = socket(AF_INET, SOCK_STREAM, 0);
        send_at_once(pair.backend);
        if (connect(pair.backend, (const struct sockaddr *)&address, sizeof address) == 0) {
            SetEvent(pair.begun);
            copy(pair.client, pair.backend);
            WaitForSingleObject(pair.ended, INFINITE);
        }
        closesocket(pair.client);
        closesocket(pair.backend);
    }
    return 0;
}

static int serve(u_short port, LPTHREAD_START_ROUTINE server)
{
    WSAStartup(MAKEWORD(2, 2), &(WSADATA){0});
    const struct sockaddr_in address = loopback(port);
    listener = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(listener, (const struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, SOMAXCONN) != 0)
        return 1;
    for (int i = 1; i < SERVERS; i++)
        if (!CreateThread(NULL, 0, server, NULL, 0, NULL))
            return 1;
    say("ready");
    return (int)server(NULL);
}

static u_short number(const char *word)
{
    return (u_short)strtoul(word, NULL, 10);
}

int main(int count, char **words)
{
    if (count == 3 && strcmp(words[1], "echo") == 0)
        return echo(words[2]);
    if (count == 4 && strcmp(words[1], "poll") == 0)
        return poll_disk(words[2], number(words[3]));
    if (count == 3 && strcmp(words[1], "milter") == 0)
        return serve(number(words[2]), milter);
    if (count == 3 && strcmp(words[1], "reader") == 0)
        return serve(number(words[2]), reader);
    if (count != 4 || strcmp(words[1], "relay") != 0)
        return 2;
    backend_port = number(words[3]);
    return serve(number(words[2]), relay);
}
