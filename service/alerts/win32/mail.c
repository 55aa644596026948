/* Delivery through a mail relay. */
#include "service/mailer/win32/mailer.h"

#include "service/alerts/letter.h"
#include "service/alerts/scrub.h"
#include "service/alerts/win32/delivery.h"

#include <string.h>

enum { RECIPIENTS_MOST = sizeof((Delivery){0}.has_it) };

typedef struct {
    Mailer mailer;
    size_t count, answered;
    struct {
        size_t index; /* in AlertMailTo */
        unsigned code;
    } recipients[RECIPIENTS_MOST];
    Span unsent; /* of the letter */
    Text refusals;
    char last[sizeof((MailerReply){0}.text)]; /* the last reply that was not to a recipient */
} Posting;

static void on_reply(Mailer *mailer)
{
    Posting *posting = CONTAINER_OF(mailer, Posting, mailer);
    Span command = span_of(mailer->command);
    Text last = TEXT_ON(posting->last);
    if (span_take(&command, "RCPT TO:<") && posting->answered < posting->count) {
        const Span mailbox = span_cut(&command, ">");
        posting->recipients[posting->answered++].code = mailer->reply.code;
        if (mailer->reply.code / 100 != 2)
            text_format(&posting->refusals, "%s%.*s got %s", posting->refusals.size > 0 ? "; " : "",
                        SPAN_ARGS(mailbox), mailer->reply.text);
    } else if (mailer->is_logging_in) {
        scrub_add(&last, span_of(mailer->reply.text), mailer->command);
    } else if (!span_starts(command, "EHLO") || mailer->reply.code >= 400) {
        text_add(&last, mailer->reply.text);
    }
}

static size_t give_letter(char *room, size_t size, size_t count, void *context)
{
    Span *unsent = context;
    const size_t given = min_u64(size * count, unsent->size);
    memcpy(room, unsent->data, given);
    *unsent = span_skip(*unsent, given);
    return given;
}

/* Those who do not have the alert yet. NULL if memory runs out. */
static struct curl_slist *list_recipients(const Delivery *delivery, Posting *posting)
{
    struct curl_slist *list = NULL;
    Span rest = span_of(delivery->settings[SETTING_TO]);
    for (size_t index = 0; rest.size > 0 && index < RECIPIENTS_MOST; index++) {
        char buffer[PATH_SIZE];
        Text mailbox = TEXT_ON(buffer);
        text_add_span(&mailbox, span_cut(&rest, ","));
        if (delivery->has_it[index])
            continue;
        struct curl_slist *longer = curl_slist_append(list, mailbox.data);
        if (!longer) {
            curl_slist_free_all(list);
            return NULL;
        }
        list = longer;
        posting->recipients[posting->count++].index = index;
    }
    return list;
}

static bool transfer(const Delivery *delivery, Posting *posting, const MailerServer *relay,
                     MailerTls tls)
{
    const char *user = delivery->settings[SETTING_USER],
               *authority = delivery->settings[SETTING_CA_FILE];
    Mailer *mailer = &posting->mailer;
    posting->count = posting->answered = 0;
    posting->unsent = span_of(delivery->request.body);
    *posting->last = '\0';
    struct curl_slist *recipients = list_recipients(delivery, posting);
    /* RFC 5321 allows 5 minutes for most replies, and 10 for the one to the final dot. */
    bool is_sent = mailer_prepare(mailer, relay, tls, 30 * MINUTE);
    mailer->on_reply = on_reply;
    is_sent =
        is_sent && recipients &&
        !curl_easy_setopt(mailer->curl, CURLOPT_SERVER_RESPONSE_TIMEOUT, 600L) &&
        !curl_easy_setopt(mailer->curl, CURLOPT_MAIL_FROM, delivery->settings[SETTING_FROM]) &&
        !curl_easy_setopt(mailer->curl, CURLOPT_MAIL_RCPT, recipients) &&
        !curl_easy_setopt(mailer->curl, CURLOPT_MAIL_RCPT_ALLOWFAILS, 1L) &&
        !curl_easy_setopt(mailer->curl, CURLOPT_UPLOAD, 1L) &&
        !curl_easy_setopt(mailer->curl, CURLOPT_READFUNCTION, give_letter) &&
        !curl_easy_setopt(mailer->curl, CURLOPT_READDATA, &posting->unsent) &&
        (!*authority || !curl_easy_setopt(mailer->curl, CURLOPT_CAINFO, authority)) &&
        (!*user ||
         (!curl_easy_setopt(mailer->curl, CURLOPT_USERNAME, user) &&
          !curl_easy_setopt(mailer->curl, CURLOPT_LOGIN_OPTIONS, "AUTH=PLAIN;AUTH=LOGIN") &&
          !curl_easy_setopt(mailer->curl, CURLOPT_PASSWORD,
                            delivery->settings[SETTING_PASSWORD]))) &&
        mailer_perform(mailer);
    mailer_close(mailer);
    curl_slist_free_all(recipients);
    return is_sent;
}

/* A recipient who got a 5xx is not tried again. */
static Arrival note_recipients(Delivery *delivery, const Posting *posting)
{
    Arrival arrival = posting->refusals.size > 0 ? ARRIVED_BUT_REFUSED : ARRIVED;
    for (size_t i = 0; i < posting->count; i++) {
        const bool is_deferred = posting->recipients[i].code / 100 == 4;
        delivery->has_it[posting->recipients[i].index] = !is_deferred;
        arrival = is_deferred ? ARRIVED_BUT_DEFERRED : arrival;
    }
    return arrival;
}

bool delivery_check_login(Delivery *delivery, Text *why)
{
    const bool lacks_password =
        *delivery->settings[SETTING_USER] && !*delivery->settings[SETTING_PASSWORD];
    text_add(why, lacks_password
                      ? "AlertMailUser has no password; run: bpctl set AlertMailPassword -"
                      : "");
    return !lacks_password;
}

Arrival delivery_mail(Delivery *delivery, Text *answer)
{
    MailerServer relay;
    if (!mailer_server_parse(span_of(delivery->settings[SETTING_WHERE]), &relay)) {
        text_add(answer, "AlertMailRelay is not a host and port");
        return ARRIVED_NOWHERE;
    }
    LARGE_INTEGER serial;
    QueryPerformanceCounter(&serial);
    Text letter = TEXT_ON(delivery->request.body);
    letter_write(&delivery->alert, delivery->settings[SETTING_FROM], delivery->settings[SETTING_TO],
                 (uint64_t)serial.QuadPart, &letter);

    char buffer[NOTE_SIZE];
    Posting posting = {.refusals = TEXT_ON(buffer)};
    const MailerTls tls = *delivery->settings[SETTING_USER] || *delivery->settings[SETTING_CA_FILE]
                              ? TLS_VERIFIED
                              : TLS_IF_OFFERED;
    bool is_sent = transfer(delivery, &posting, &relay, tls);
    /* As between mail servers: with nothing to protect, TLS that is offered and broken must not
     * cost the alert. */
    if (!is_sent && tls == TLS_IF_OFFERED && posting.mailer.result == CURLE_SSL_CONNECT_ERROR)
        is_sent = transfer(delivery, &posting, &relay, TLS_NEVER);
    const bool is_refusal = posting.mailer.reply.code >= 400;
    text_add(answer, posting.refusals.data);
    text_add(answer, answer->size > 0 && *posting.last ? "; the others got " : "");
    scrub_add(answer, span_of(is_sent || is_refusal ? posting.last : posting.mailer.failure),
              delivery->settings[SETTING_PASSWORD]);
    return is_sent ? note_recipients(delivery, &posting) : ARRIVED_NOWHERE;
}
