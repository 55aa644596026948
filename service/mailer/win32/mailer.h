/* A blocking SMTP client, on libcurl. It keeps nothing outside its Mailer, so any thread may have
 * one. */
#pragma once

#include "config/base/mail_names.h"
#include "service/mailer/reply.h"

#include <curl/curl.h>

enum { MAILER_IMPLICIT_TLS_PORT = 465 };

/* On that port, TLS is there from the start, but for TLS_NEVER. Only TLS_VERIFIED checks the
 * certificate. */
typedef enum { TLS_NEVER, TLS_IF_OFFERED, TLS_VERIFIED } MailerTls;

typedef struct Mailer Mailer;
struct Mailer {
    CURL *curl;
    CURLcode result;
    uint64_t deadline;                /* by GetTickCount64 */
    char command[512];                /* the last one; "" before the greeting */
    bool is_logging_in;               /* so `command` may hold the password */
    bool is_open;                     /* for mailer_ask */
    MailerReply reply, partial;       /* the last whole one, and the next */
    void (*on_reply)(Mailer *mailer); /* may be NULL */
    char failure[384];                /* why a call returned false */
    char detail[CURL_ERROR_SIZE];
};

/* Readies a transfer that is to end within `timeout_ms`. Call mailer_close whatever it returns. */
bool mailer_prepare(Mailer *mailer, const MailerServer *server, MailerTls tls, uint64_t timeout_ms);
/* Carries out the transfer that the caller's further options describe. */
bool mailer_perform(Mailer *mailer);
/* In place of that: goes as far as EHLO and TLS, and leaves the commands to the caller. */
bool mailer_open(Mailer *mailer);
/* Sends a command, adding its CRLF, and reads the reply. True if a reply came, whatever its code.
   A command that is too long or has a line break is not sent. */
bool mailer_ask(Mailer *mailer, const char *format, ...) PRINTF_LIKE(2, 3);
/* Says QUIT if the server is waiting for a command. After a 354 it only hangs up, so the server
   drops the message. */
void mailer_close(Mailer *mailer);
