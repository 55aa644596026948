#include "service/http/win32/front_end.h"

#include "service/http/win32/documents.h"
#include "service/http/win32/holds.h"
#include "service/http/win32/listener.h"

static const CoreLink *core;
static bool stopping;

static void on_request(HttpReply *reply, const HttpRequest *request)
{
    http_answer(core, request, loop_now(), &reply->answer);
    if (reply->answer.hold_ms > 0)
        http_hold(core, reply);
    else if (reply->answer.document)
        http_document_send(core, reply);
    else
        http_reply_send(reply);
    if (stopping)
        http_holds_release();
}

static void on_step(StepKind kind, const State *before)
{
    (void)before;
    if (kind == STEP_START || kind == STEP_RELOAD)
        http_listener_update(core, on_request);
    const MailLink link = mail_link_of(core);
    if (admission_holds_are_void(&link))
        http_holds_release();
    else
        http_holds_review();
}

/* Requests are answered to the last: Windows withdraws the URL when the process ends. */
static void on_stop(uint64_t deadline)
{
    (void)deadline;
    stopping = true;
    http_holds_release();
}

const Subscriber *http_open(const CoreLink *link)
{
    static const Subscriber subscriber = {
        .on_step = on_step, .on_stop = on_stop, .is_idle = http_holds_are_over};
    core = link;
    return &subscriber;
}
