/* Delivery to a webhook, through WinHTTP. */
#include "service/alerts/win32/delivery.h"

#include "config/win32/system.h"

#include <stdlib.h>
#include <winhttp.h>

bool delivery_load_url(Delivery *delivery, Text *why)
{
    const char *path = delivery->settings[SETTING_WHERE];
    char buffer[WEBHOOK_URL_SIZE], cause[NOTE_SIZE];
    Text url = TEXT_ON(buffer);
    Text failure = TEXT_ON(cause);
    char *data;
    size_t size;
    const FileResult result = system_config_io.read(path, &data, &size, &failure);
    const char *fault = result == FILE_MISSING   ? "does not exist"
                        : result == FILE_TOO_BIG ? "is too long"
                                                 : "cannot be read: ";
    if (result == FILE_READ) {
        fault = webhook_read_url((Span){data, size}, &url);
        free(data);
    }
    if (fault) {
        text_format(why, "%s (AlertWebhookFile) %s%s", path, fault, failure.data);
        return false;
    }
    Text kept = TEXT_ON(delivery->url);
    text_add(&kept, url.data);
    return true;
}

/* The system's message table has no words for WinHTTP's errors. */
static void add_failure(DWORD error, Text *answer)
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
            text_format(answer, "%s (error %lu)", known[i].words, error);
            return;
        }
    text_add(answer, "the request failed: ");
    text_add_error(answer, error);
}

/* Else WinHTTP fails with 12044 at a server that asks for a client certificate and needs none. */
static bool decline_client_certificate(HINTERNET request)
{
    return WinHttpSetOption(request, WINHTTP_OPTION_CLIENT_CERT_CONTEXT,
                            WINHTTP_NO_CLIENT_CERT_CONTEXT, 0);
}

static bool exchange(HINTERNET request, const Text *body, DWORD *status)
{
    /* A redirect would hand the alert, and a challenge the computer's account, to another party. */
    DWORD off =
        WINHTTP_DISABLE_REDIRECTS | WINHTTP_DISABLE_COOKIES | WINHTTP_DISABLE_AUTHENTICATION;
    DWORD size = sizeof *status;
    return WinHttpSetOption(request, WINHTTP_OPTION_DISABLE_FEATURE, &off, sizeof off) &&
           WinHttpSendRequest(request, L"Content-Type: application/json", (DWORD)-1, body->data,
                              (DWORD)body->size, (DWORD)body->size, 0) &&
           WinHttpReceiveResponse(request, NULL) &&
           WinHttpQueryHeaders(request, WINHTTP_QUERY_STATUS_CODE | WINHTTP_QUERY_FLAG_NUMBER, NULL,
                               status, &size, NULL);
}

/* Returns a Win32 error code. */
static DWORD post(const char *url, const Text *body, DWORD *status)
{
    const Wide whole = wide(url);
    Wide host, path;
    URL_COMPONENTS parts = {.dwStructSize = sizeof parts,
                            .lpszHostName = host.text,
                            .dwHostNameLength = PATH_SIZE,
                            .lpszUrlPath = path.text, /* with the query, which has no buffer */
                            .dwUrlPathLength = PATH_SIZE};
    if (!WinHttpCrackUrl(whole.text, 0, 0, &parts))
        return GetLastError();
    /* A signed URL must arrive as it was written. */
    const DWORD flags = WINHTTP_FLAG_ESCAPE_DISABLE | WINHTTP_FLAG_ESCAPE_DISABLE_QUERY |
                        (parts.nScheme == INTERNET_SCHEME_HTTPS ? WINHTTP_FLAG_SECURE : 0);
    HINTERNET session =
        WinHttpOpen(L"BackPressure", WINHTTP_ACCESS_TYPE_DEFAULT_PROXY, NULL, NULL, 0);
    const bool is_open =
        session && WinHttpSetTimeouts(session, DELIVERY_TIMEOUT_MS, DELIVERY_TIMEOUT_MS,
                                      DELIVERY_TIMEOUT_MS, DELIVERY_TIMEOUT_MS);
    HINTERNET server = is_open ? WinHttpConnect(session, host.text, parts.nPort, 0) : NULL;
    HINTERNET request =
        server ? WinHttpOpenRequest(server, L"POST", path.text, NULL, NULL, NULL, flags) : NULL;
    const bool is_ready =
        request && (!(flags & WINHTTP_FLAG_SECURE) || decline_client_certificate(request));
    const DWORD error = is_ready && exchange(request, body, status) ? 0 : GetLastError();
    if (request)
        WinHttpCloseHandle(request);
    if (server)
        WinHttpCloseHandle(server);
    if (session)
        WinHttpCloseHandle(session);
    return error;
}

DeliveryResult delivery_post(Delivery *delivery, Text *answer)
{
    Text body = TEXT_ON(delivery->body);
    DWORD status = 0;
    webhook_write_body(&delivery->alert, delivery->url, &body);
    const DWORD error = post(delivery->url, &body, &status);
    /* Only the code: a server's own words often repeat the URL. */
    if (error == 0)
        text_format(answer, "HTTP %lu%s", status,
                    status / 100 == 3 ? ", a redirect, which is not followed" : "");
    else
        add_failure(error, answer);
    return status / 100 == 2 ? DELIVERY_DONE : DELIVERY_FAILED;
}
