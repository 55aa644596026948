#include "service/mailer/win32/mailer.h"

#include "config/win32/system.h"

#include <string.h>

enum { QUIT_MS = 2000 };

static bool fail(Mailer *mailer, const char *what, const char *detail)
{
    Text failure = TEXT_ON(mailer->failure);
    text_format(&failure, "%s%s", what, *detail ? ": " : "");
    text_add_line(&failure, span_trim(span_of(detail)), CURL_ERROR_SIZE);
    return false;
}

static bool fail_with(Mailer *mailer, CURLcode result)
{
    static const struct {
        CURLcode result;
        const char *words;
    } known[] = {
        {CURLE_COULDNT_RESOLVE_HOST, "cannot find the host"},
        {CURLE_COULDNT_CONNECT, "cannot connect"},
        {CURLE_OPERATION_TIMEDOUT, "no reply came in time"},
        {CURLE_RECV_ERROR, "the server hung up, or the connection broke"},
        {CURLE_WEIRD_SERVER_REPLY, "the server does not speak SMTP"},
        {CURLE_USE_SSL_FAILED, "the server offers no TLS, which a login or a CA file needs"},
        {CURLE_PEER_FAILED_VERIFICATION,
         "the server's certificate is not trusted, or has another name"},
        {CURLE_SSL_CACERT_BADFILE, "the CA file cannot be read"},
    };
    mailer->result = result;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].result == result)
            return fail(mailer, known[i].words, mailer->detail);
    return fail(mailer, curl_easy_strerror(result), mailer->detail);
}

static MailerReplyState take_reply(Mailer *mailer, Span input)
{
    const MailerReplyState state = mailer_reply_read(&mailer->partial, &input);
    if (state == MAILER_REPLY_WHOLE)
        mailer->reply = mailer->partial;
    if (state != MAILER_REPLY_PARTIAL)
        mailer->partial = (MailerReply){0};
    if (state == MAILER_REPLY_WHOLE && mailer->on_reply)
        mailer->on_reply(mailer);
    return state;
}

/* libcurl gives only a reply's code. Its trace has the server's words, and what they answer. */
static int on_trace(CURL *curl, curl_infotype kind, char *data, size_t size, void *context)
{
    Mailer *mailer = context;
    Span line = {data, size};
    (void)curl;
    if (kind == CURLINFO_HEADER_IN && !span_is(span_of(mailer->command), "QUIT")) {
        take_reply(mailer, line);
    } else if (kind == CURLINFO_HEADER_OUT) {
        Text command = TEXT_ON(mailer->command);
        mailer->is_logging_in =
            span_starts(line, "AUTH ") || (mailer->is_logging_in && !span_starts(line, "MAIL "));
        text_add_span(&command, span_cut(&line, "\r\n"));
    }
    return 0;
}

/* The URL's path is the name for EHLO. Many servers refuse one with no dot, as a computer outside a
 * domain has. */
static void add_url(const MailerServer *server, MailerTls tls, Text *url)
{
    Wide computer;
    DWORD size = PATH_SIZE;
    const bool is_v6 = strchr(server->host, ':');
    text_format(url, "%s://%s%s%s:%u/",
                tls != TLS_NEVER && server->port == MAILER_IMPLICIT_TLS_PORT ? "smtps" : "smtp",
                is_v6 ? "[" : "", server->host, is_v6 ? "]" : "", server->port);
    const bool has_name =
        GetComputerNameExW(ComputerNameDnsFullyQualified, computer.text, &size) && size > 0;
    text_add_wide(url, has_name ? computer.text : L"localhost");
    text_add(url, has_name && wcschr(computer.text, L'.') ? "" : ".localdomain");
}

bool mailer_prepare(Mailer *mailer, const MailerServer *server, MailerTls tls, uint64_t timeout_ms)
{
    static const long uses[] = {[TLS_NEVER] = CURLUSESSL_NONE,
                                [TLS_IF_OFFERED] = CURLUSESSL_TRY,
                                [TLS_VERIFIED] = CURLUSESSL_ALL};
    char buffer[PATH_SIZE];
    Text url = TEXT_ON(buffer);
    add_url(server, tls, &url);
    *mailer = (Mailer){.curl = curl_easy_init(), .deadline = GetTickCount64() + timeout_ms};
    CURL *curl = mailer->curl;
    /* A private CA often has no revocation list. */
    const bool is_ready =
        curl && !curl_easy_setopt(curl, CURLOPT_URL, url.data) &&
        !curl_easy_setopt(curl, CURLOPT_USE_SSL, uses[tls]) &&
        !curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, tls == TLS_VERIFIED ? 1L : 0L) &&
        !curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, tls == TLS_VERIFIED ? 2L : 0L) &&
        !curl_easy_setopt(curl, CURLOPT_SSL_OPTIONS, (long)CURLSSLOPT_REVOKE_BEST_EFFORT) &&
        !curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)timeout_ms) &&
        !curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, mailer->detail) &&
        !curl_easy_setopt(curl, CURLOPT_DEBUGFUNCTION, on_trace) &&
        !curl_easy_setopt(curl, CURLOPT_DEBUGDATA, mailer) &&
        !curl_easy_setopt(curl, CURLOPT_VERBOSE, 1L);
    fail_with(mailer, CURLE_OUT_OF_MEMORY);
    return is_ready;
}

bool mailer_perform(Mailer *mailer)
{
    *mailer->failure = '\0';
    mailer->result = curl_easy_perform(mailer->curl);
    return mailer->result == CURLE_OK || fail_with(mailer, mailer->result);
}

bool mailer_open(Mailer *mailer)
{
    mailer->is_open =
        !curl_easy_setopt(mailer->curl, CURLOPT_CONNECT_ONLY, 1L) && mailer_perform(mailer);
    return mailer->is_open;
}

static CURLcode await_input(const Mailer *mailer)
{
    curl_socket_t socket;
    const CURLcode result = curl_easy_getinfo(mailer->curl, CURLINFO_ACTIVESOCKET, &socket);
    const uint64_t left = excess_u64(mailer->deadline, GetTickCount64());
    TIMEVAL wait = {(long)(left / SECOND), (long)(left % SECOND * 1000)};
    return result                                                     ? result
           : select(0, &(fd_set){1, {socket}}, NULL, NULL, &wait) > 0 ? CURLE_OK
                                                                      : CURLE_OPERATION_TIMEDOUT;
}

static bool read_reply(Mailer *mailer)
{
    MailerReplyState state = MAILER_REPLY_PARTIAL;
    while (state == MAILER_REPLY_PARTIAL) {
        char input[512];
        size_t size = 0;
        CURLcode result = GetTickCount64() < mailer->deadline
                              ? curl_easy_recv(mailer->curl, input, sizeof input, &size)
                              : CURLE_OPERATION_TIMEDOUT;
        result = result == CURLE_AGAIN ? await_input(mailer)
                 : result || size > 0  ? result
                                       : CURLE_RECV_ERROR;
        if (result)
            return fail_with(mailer, result);
        state = take_reply(mailer, (Span){input, size});
    }
    return state == MAILER_REPLY_WHOLE || fail_with(mailer, CURLE_WEIRD_SERVER_REPLY);
}

bool mailer_ask(Mailer *mailer, const char *format, ...)
{
    Text line = TEXT_ON(mailer->command);
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&line, format, arguments);
    va_end(arguments);
    const bool has_break = strpbrk(line.data, "\r\n") != NULL;
    text_add(&line, "\r\n");
    if (has_break || line.cut)
        return fail(mailer, "a command is too long, or has a line break", "");
    /* The server has answered all before this line, so the socket has room for it. */
    size_t sent = 0;
    const CURLcode result = curl_easy_send(mailer->curl, line.data, line.size, &sent);
    return result || sent < line.size ? fail_with(mailer, result ? result : CURLE_SEND_ERROR)
                                      : read_reply(mailer);
}

void mailer_close(Mailer *mailer)
{
    mailer->deadline = min_u64(mailer->deadline, GetTickCount64() + QUIT_MS);
    if (mailer->is_open && !*mailer->failure && mailer->reply.code / 100 != 3 &&
        mailer->reply.code != 421)
        mailer_ask(mailer, "QUIT");
    mailer->is_open = false;
    curl_easy_cleanup(mailer->curl);
    mailer->curl = NULL;
}
