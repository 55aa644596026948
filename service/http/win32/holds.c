#include "service/http/win32/holds.h"

static struct {
    const CoreLink *core;
    Link waiting;
    size_t unsent;
} holds = {.waiting = {&holds.waiting, &holds.waiting}};

static void on_sent(HttpReply *reply)
{
    (void)reply;
    holds.unsent--;
}

static void release(Timer *timer)
{
    HttpReply *reply = CONTAINER_OF(timer, HttpReply, timer);
    Text body = TEXT_ON(reply->answer.line);
    timer_cancel(timer);
    list_remove(&reply->link);
    http_write_decision(http_decide_again(holds.core, &reply->answer.query), &body);
    http_reply_send(reply);
}

void http_hold(const CoreLink *core, HttpReply *reply)
{
    holds.core = core;
    holds.unsent++;
    reply->on_sent = on_sent;
    reply->timer.fire = release;
    list_move_last(&holds.waiting, &reply->link);
    timer_after(&reply->timer, reply->answer.hold_ms);
}

void http_holds_release(void)
{
    LIST_EACH (link, &holds.waiting)
        release(&CONTAINER_OF(link, HttpReply, link)->timer);
}

void http_holds_review(void)
{
    LIST_EACH (link, &holds.waiting) {
        HttpReply *reply = CONTAINER_OF(link, HttpReply, link);
        if (reply->answer.is_in_doubt && !http_is_in_doubt(holds.core, &reply->answer.query))
            release(&reply->timer);
    }
}

bool http_holds_are_over(void)
{
    return holds.unsent == 0;
}
