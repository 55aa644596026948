/* Who may ask what over HTTP, and the answers. No route changes a setting. */
#pragma once

#include "monitor/page/page.h"
#include "service/http/decide.h"

#define HTTP_PLAIN_TEXT "text/plain; charset=utf-8"

typedef enum { METHOD_GET, METHOD_HEAD, METHOD_OPTIONS, METHOD_POST, METHOD_OTHER } HttpMethod;

typedef enum {
    HTTP_OK = 200,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_BAD_METHOD = 405,
    HTTP_TOO_LARGE = 431,
    HTTP_UNAVAILABLE = 503
} HttpStatus;

typedef struct {
    HttpMethod method;
    Span target;
    Endpoint local;
    Address remote;
    Span host;             /* the header's value; empty if there is none */
    const char *own_names; /* this computer's, parted by commas */
    bool is_from_browser; /* it has a header that a web page cannot keep its browser from sending */
} HttpRequest;

/* A reply that is long or slow to make. It is written away from the loop, from a report
   of its own, so that it delays no decision. */
typedef struct {
    const char *content_type;
    size_t size_most;
    void (*write)(const Report *report, Text *body);
    /* In place of `write`, for one that needs the record, and so waits for the disk. */
    void (*write_page)(const Page *page, Text *body);
} HttpDocument;

typedef struct {
    HttpStatus status;
    const char *allow;            /* with HTTP_BAD_METHOD, the methods that the route takes */
    const HttpDocument *document; /* if not NULL, the body is still to be written */
    uint32_t hold_ms;             /* if not 0, wait, then give `query` to http_decide_again */
    bool is_in_doubt;             /* as in HttpRuling */
    HttpQuery query;
    char line[128]; /* the body */
} HttpAnswer;

void http_answer(const CoreLink *core, const HttpRequest *request, uint64_t now,
                 HttpAnswer *answer);
/* The reason phrase of a status line. */
const char *http_reason(HttpStatus status);
