#include "service/http/win32/documents.h"

#include "config/win32/place.h"
#include "config/win32/system.h"
#include "service/http/win32/record.h"
#include "service/io/worker.h"

#include <stdlib.h>

enum { OPEN_MOST = 16 };

/* A thread that writes documents, one at a time. */
typedef struct {
    const CoreLink *core;
    Link waiting;
    size_t open; /* waiting, being written or being sent */
    bool has_worker;
    Worker worker;
    HttpReply *writing;
    Report *report;
} DocumentQueue;

/* The page has a queue of its own, so that a long record or a slow disk delays no other route. */
static DocumentQueue *queue_for(const HttpReply *reply)
{
    static DocumentQueue quick;
    static DocumentQueue slow;
    return reply->answer.document->write_page ? &slow : &quick;
}

static void on_sent(HttpReply *reply)
{
    free(reply->document.data);
    queue_for(reply)->open--;
}

static void write_page(DocumentQueue *queue, Text *body)
{
    char buffer[256];
    Text computer = TEXT_ON(buffer);
    place_add_name(&computer);
    Page page = {.report = queue->report,
                 .source = computer.data,
                 .now = wall_clock_ms(),
                 .offset_minutes = place_offset_minutes,
                 .refreshes = true,
                 .range = RANGE_DAY};
    page.week = http_record_catch_up(queue->report->traces, page.now);
    if (page.week)
        queue->writing->answer.document->write_page(&page, body);
    else
        body->cut = true;
}

static void write_document(Worker *worker)
{
    DocumentQueue *queue = CONTAINER_OF(worker, DocumentQueue, worker);
    HttpReply *reply = queue->writing;
    const HttpDocument *document = reply->answer.document;
    char *body = malloc(document->size_most);
    if (!body)
        return;
    reply->document = text_on(body, document->size_most);
    if (document->write_page)
        write_page(queue, &reply->document);
    else
        document->write(queue->report, &reply->document);
}

static void write_next(DocumentQueue *queue)
{
    while (!queue->worker.busy && !list_is_empty(&queue->waiting)) {
        HttpReply *reply = CONTAINER_OF(queue->waiting.next, HttpReply, link);
        const bool is_page = reply->answer.document->write_page;
        list_remove(&reply->link);
        queue->has_worker = queue->has_worker || worker_start(&queue->worker);
        queue->report = queue->has_worker ? malloc(sizeof *queue->report) : NULL;
        if (!queue->report) {
            http_reply_fail(reply, HTTP_UNAVAILABLE, "there is not enough memory");
            continue;
        }
        queue->writing = reply;
        report_make(queue->report, queue->core->snapshot, loop_now(),
                    is_page ? REPORT_WHOLE : REPORT_STATUS);
        worker_submit(&queue->worker);
    }
}

static void on_written(Worker *worker)
{
    DocumentQueue *queue = CONTAINER_OF(worker, DocumentQueue, worker);
    HttpReply *reply = queue->writing;
    free(queue->report);
    if (reply->document.data && !reply->document.cut) {
        http_reply_send(reply);
    } else {
        free(reply->document.data);
        reply->document = (Text){0};
        http_reply_fail(reply, HTTP_UNAVAILABLE, "there is no room for the reply");
    }
    write_next(queue);
}

void http_document_send(const CoreLink *core, HttpReply *reply)
{
    DocumentQueue *queue = queue_for(reply);
    if (queue->open >= OPEN_MOST) {
        http_reply_fail(reply, HTTP_UNAVAILABLE, "too many others are asking; try again");
        return;
    }
    if (!queue->core) {
        queue->core = core;
        queue->waiting = LIST_ALONE(queue->waiting);
        queue->worker = (Worker){.run = write_document, .done = on_written};
    }
    queue->open++;
    reply->on_sent = on_sent;
    list_move_last(&queue->waiting, &reply->link);
    write_next(queue);
}
