/* WinHTTP's own time-outs are for each read, so a server that trickles never meets them. Only an
   asynchronous request can be given up at a moment of our choosing. */
#include "service/alerts/win32/web.h"

#include <stdlib.h>
#include <string.h>
#include <winhttp.h>

/* WinHTTP may use this after we have given up, so its last callback frees it. */
typedef struct {
    HANDLE step;
    uint64_t deadline;
    DWORD error, read;
    char words[sizeof((WebReply){0}.words)];
    wchar_t headers[PATH_SIZE];
    char body[];
} Call;

static void CALLBACK on_status(HINTERNET handle, DWORD_PTR context, DWORD status, void *information,
                               DWORD size)
{
    Call *call = (Call *)context; // NOLINT(performance-no-int-to-ptr): WinHTTP's type for it
    (void)handle;
    if (status == WINHTTP_CALLBACK_STATUS_HANDLE_CLOSING) {
        CloseHandle(call->step);
        free(call);
        return;
    }
    if (status == WINHTTP_CALLBACK_STATUS_REQUEST_ERROR)
        call->error = ((const WINHTTP_ASYNC_RESULT *)information)->dwError;
    else if (status == WINHTTP_CALLBACK_STATUS_READ_COMPLETE)
        call->read = size;
    else if (!(status & WINHTTP_CALLBACK_FLAG_ALL_COMPLETIONS))
        return;
    SetEvent(call->step);
}

static DWORD await(Call *call, BOOL has_started)
{
    if (!has_started)
        return GetLastError();
    return WaitForSingleObject(call->step, (DWORD)excess_u64(call->deadline, GetTickCount64())) ==
                   WAIT_OBJECT_0
               ? call->error
               : ERROR_WINHTTP_TIMEOUT;
}

/* The header is a number of seconds, or a date. */
static uint64_t read_retry_after(HINTERNET request)
{
    wchar_t value[64];
    DWORD size = sizeof value;
    SYSTEMTIME date;
    FILETIME time;
    if (!WinHttpQueryHeaders(request, WINHTTP_QUERY_RETRY_AFTER, NULL, value, &size, NULL))
        return 0;
    if (iswdigit(*value))
        return wcstoul(value, NULL, 10) * SECOND;
    return WinHttpTimeToSystemTime(value, &date) && SystemTimeToFileTime(&date, &time)
               ? excess_u64(filetime_to_unix_ms(time), wall_clock_ms())
               : 0;
}

static DWORD exchange(HINTERNET request, Call *call, WebReply *reply)
{
    const DWORD length = (DWORD)strlen(call->body);
    DWORD size = sizeof reply->status;
    DWORD error = await(call, WinHttpSendRequest(request, *call->headers ? call->headers : NULL,
                                                 (DWORD)wcslen(call->headers), call->body, length,
                                                 length, (DWORD_PTR)call));
    if (!error)
        error = await(call, WinHttpReceiveResponse(request, NULL));
    if (!error &&
        !WinHttpQueryHeaders(request, WINHTTP_QUERY_STATUS_CODE | WINHTTP_QUERY_FLAG_NUMBER, NULL,
                             &reply->status, &size, NULL))
        error = GetLastError();
    if (error || reply->status / 100 == 2)
        return error;
    reply->retry_after_ms = read_retry_after(request);
    if (!await(call, WinHttpReadData(request, call->words, sizeof call->words - 1, NULL)))
        memcpy(reply->words, call->words, call->read);
    return ERROR_SUCCESS;
}

static bool set_options(HINTERNET request, bool is_secure, DWORD timeout_ms)
{
    /* A redirect would hand the alert, and a challenge the computer's account, to another party. */
    DWORD off =
        WINHTTP_DISABLE_REDIRECTS | WINHTTP_DISABLE_COOKIES | WINHTTP_DISABLE_AUTHENTICATION;
    /* Without the last, WinHTTP fails with 12044 at a server that asks for a client certificate and
     * needs none. */
    return WinHttpSetOption(request, WINHTTP_OPTION_DISABLE_FEATURE, &off, sizeof off) &&
           WinHttpSetOption(request, WINHTTP_OPTION_RECEIVE_RESPONSE_TIMEOUT, &timeout_ms,
                            sizeof timeout_ms) &&
           (!is_secure || WinHttpSetOption(request, WINHTTP_OPTION_CLIENT_CERT_CONTEXT,
                                           WINHTTP_NO_CLIENT_CERT_CONTEXT, 0));
}

static DWORD call_on(HINTERNET handle, const WebRequest *request, uint64_t timeout_ms,
                     WebReply *reply)
{
    const size_t size = strlen(request->body) + 1;
    Call *call = calloc(1, sizeof *call + size);
    if (!call)
        return ERROR_NOT_ENOUGH_MEMORY;
    DWORD_PTR context = (DWORD_PTR)call;
    call->deadline = GetTickCount64() + timeout_ms;
    memcpy(call->headers, wide(request->headers).text, sizeof call->headers);
    memcpy(call->body, request->body, size);
    call->step = CreateEventW(NULL, FALSE, FALSE, NULL);
    if (call->step &&
        WinHttpSetOption(handle, WINHTTP_OPTION_CONTEXT_VALUE, &context, sizeof context) &&
        WinHttpSetStatusCallback(
            handle, on_status,
            WINHTTP_CALLBACK_FLAG_ALL_COMPLETIONS | WINHTTP_CALLBACK_FLAG_HANDLES,
            0) != WINHTTP_INVALID_STATUS_CALLBACK) // NOLINT(performance-no-int-to-ptr):
                                                   // inside Windows's macro
        return exchange(handle, call,
                        reply); // NOLINT(clang-analyzer-unix.Malloc): on_status frees it
    const DWORD error = GetLastError();
    if (call->step)
        CloseHandle(call->step);
    free(call);
    return error;
}

DWORD web_send(const WebRequest *request, uint64_t timeout_ms, WebReply *reply)
{
    wchar_t whole[sizeof request->url], host[PATH_SIZE], path[sizeof request->url];
    URL_COMPONENTS parts = {.dwStructSize = sizeof parts,
                            .lpszHostName = host,
                            .dwHostNameLength = COUNT_OF(host),
                            .lpszUrlPath = path, /* with the query, which has no buffer */
                            .dwUrlPathLength = COUNT_OF(path)};
    *reply = (WebReply){0};
    if (!MultiByteToWideChar(CP_UTF8, 0, request->url, -1, whole, COUNT_OF(whole)) ||
        !WinHttpCrackUrl(whole, 0, 0, &parts))
        return GetLastError();
    const bool is_secure = parts.nScheme == INTERNET_SCHEME_HTTPS;
    /* A signed URL must arrive as it was written. */
    const DWORD flags = WINHTTP_FLAG_ESCAPE_DISABLE | WINHTTP_FLAG_ESCAPE_DISABLE_QUERY |
                        (is_secure ? WINHTTP_FLAG_SECURE : 0);
    HINTERNET session = WinHttpOpen(L"BackPressure", WINHTTP_ACCESS_TYPE_DEFAULT_PROXY, NULL, NULL,
                                    WINHTTP_FLAG_ASYNC);
    HINTERNET server = session ? WinHttpConnect(session, host, parts.nPort, 0) : NULL;
    HINTERNET handle = server ? WinHttpOpenRequest(server, *request->body ? L"POST" : L"GET", path,
                                                   NULL, NULL, NULL, flags)
                              : NULL;
    const DWORD error = handle && set_options(handle, is_secure, (DWORD)(timeout_ms + SECOND))
                            ? call_on(handle, request, timeout_ms, reply)
                            : GetLastError();
    if (handle)
        WinHttpCloseHandle(handle);
    if (server)
        WinHttpCloseHandle(server);
    if (session)
        WinHttpCloseHandle(session);
    return error;
}

/* The system's message table has no words for WinHTTP's errors. */
void web_add_error(Text *text, DWORD error)
{
    static const struct {
        DWORD error;
        const char *words;
    } known[] = {
        {ERROR_WINHTTP_TIMEOUT, "no answer came in time"},
        {ERROR_WINHTTP_INVALID_URL, "the URL is malformed"},
        {ERROR_WINHTTP_NAME_NOT_RESOLVED, "cannot find the host"},
        {ERROR_WINHTTP_CANNOT_CONNECT, "cannot connect"},
        {ERROR_WINHTTP_CONNECTION_ERROR, "the connection broke"},
        {ERROR_WINHTTP_INVALID_SERVER_RESPONSE, "the answer is not HTTP"},
        {ERROR_WINHTTP_SECURE_FAILURE, "TLS failed, or the certificate is not trusted"},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].error == error) {
            text_format(text, "%s (error %lu)", known[i].words, error);
            return;
        }
    text_add(text, "the request failed: ");
    text_add_error(text, error);
}
