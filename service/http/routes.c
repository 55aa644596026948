#include "service/http/routes.h"

#include "monitor/wording/report_formats.h"
#include "service/http/host.h"
#include "service/http/listening.h"

typedef struct {
    const CoreLink *core;
    Span query;
    bool is_from_browser;
    uint64_t now;
    HttpAnswer *answer;
    Text *body;
} Call;

static void decide(const Call *call)
{
    http_query_parse(call->query, &call->answer->query);
    /* A web page is answered, and must not be able to count mail against anyone. */
    call->answer->query.is_hearsay = call->is_from_browser;
    const HttpRuling ruling = http_decide(call->core, &call->answer->query, call->now);
    call->answer->is_in_doubt = ruling.is_in_doubt;
    if (ruling.is_held)
        call->answer->hold_ms = ruling.decision.delay_ms;
    else
        http_write_decision(ruling.decision, call->body);
}

static void fail(const Call *call, HttpStatus status, const char *line)
{
    call->answer->status = status;
    text_format(call->body, "%s\n", line);
}

static void accepted(const Call *call)
{
    if (call->is_from_browser) {
        fail(call, HTTP_FORBIDDEN, "this route is for a mail server, not a browser");
        return;
    }
    http_query_parse(call->query, &call->answer->query);
    char files[HTTP_FILES_SIZE];
    http_accept(call->core, &call->answer->query, http_query_files(call->query, files), call->now);
    text_add(call->body, "ok\n");
}

/* A balancer applies the decision by sending mail elsewhere, whoever else does. */
static void judge_health(const Call *call, Level failing, const char *refusal)
{
    http_query_parse(call->query, &call->answer->query);
    if (call->answer->query.steers)
        contact_note(&call->core->activity->contacts[ENFORCER_BALANCER], failing == LEVEL_HIGH);
    const Outcome outcome = outcome_of(call->core->snapshot, call->now);
    const bool is_meant = link_config(call->core)->number[KEY_EnforceDecisions];
    if (outcome.flow == FLOW_BLOCKED)
        fail(call, HTTP_UNAVAILABLE, "no mail can pass the gate");
    else if (outcome.meets[failing == LEVEL_HIGH ? SENDER_TRUSTED : SENDER_INTERNET] ==
                 VERDICT_REJECT ||
             (is_meant && flow_level(outcome.wanted) >= failing))
        fail(call, HTTP_UNAVAILABLE, refusal);
    else
        text_add(call->body, "ok\n");
}

static void health(const Call *call)
{
    judge_health(call, LEVEL_HIGH, "all mail is refused");
}

static void internet_health(const Call *call)
{
    judge_health(call, LEVEL_MEDIUM, "Internet mail is refused");
}

static void write_status(const Report *report, Text *body)
{
    report_write_json(report, REPORT_STATUS, body);
}

typedef enum {
    BALANCERS,   /* as READERS, but by any Host, since a balancer sends its own choice */
    READERS,     /* loopback and HttpAllow, by GET, HEAD or OPTIONS */
    MAIL_SERVER, /* loopback, by GET alone, since each request counts as a message */
    REPORTERS    /* loopback, by POST alone, which no link or fetched URL sends */
} Audience;

static bool is_for_loopback(Audience audience)
{
    return audience == MAIL_SERVER || audience == REPORTERS;
}

static bool takes_method(Audience audience, HttpMethod method)
{
    if (is_for_loopback(audience))
        return method == (audience == REPORTERS ? METHOD_POST : METHOD_GET);
    return method == METHOD_GET || method == METHOD_HEAD || method == METHOD_OPTIONS;
}

typedef struct {
    const char *path;
    Audience audience;
    void (*answer)(const Call *call); /* on the loop, so it must be quick; NULL for a document */
    HttpDocument document;
} Route;

/* The comment above a row is what the manual says that it gives. */
static const Route routes[] = {
    /* The status page */
    {"/", READERS,
     .document = {"text/html; charset=utf-8", PAGE_SIZE_MOST, .write_page = page_write}},
    /* 200 `ok`. It counts a message */
    {"/accepted", REPORTERS, .answer = accepted},
    /* 200 and one line: `accept`, `delay MILLISECONDS` or `reject 452 4.3.1 Insufficient system
       resources` */
    {"/decide", MAIL_SERVER, .answer = decide},
    /* 200 `ok`, or 503 while all mail is refused or none can pass the gate */
    {"/health", BALANCERS, .answer = health},
    /* The same, and 503 while Internet mail is refused */
    {"/health/internet", BALANCERS, .answer = internet_health},
    /* What `bpctl metrics` prints */
    {"/metrics", READERS,
     .document = {"text/plain; version=0.0.4; charset=utf-8", METRICS_SIZE,
                  .write = report_write_metrics}},
    /* What `bpctl status --json` prints */
    {"/status", READERS, .document = {"application/json", REPORT_JSON_SIZE, .write = write_status}},
};

static const Route *route_for(Span path)
{
    if (path.size > 1 && path.data[path.size - 1] == '/')
        path.size--;
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        if (span_is(path, routes[i].path))
            return &routes[i];
    return NULL;
}

static void list_routes(const Call *call)
{
    call->answer->status = HTTP_NOT_FOUND;
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        text_format(call->body, "%s%s", i == 0 ? "the routes are " : ", ", routes[i].path);
    text_add(call->body, "\n");
}

/* Windows listens on every address whatever HttpListen says, so both ends are checked here. */
static bool is_served(const Config *config, const HttpRequest *request)
{
    Endpoint listener;
    if (!endpoint_parse(span_of(config->text[KEY_HttpListen]), &listener))
        return false;
    return address_is_loopback(&request->remote) ||
           (listener.port == request->local.port &&
            http_address_covers(&listener.address, &request->local.address) &&
            networks_contain(config->text[KEY_HttpAllow], &request->remote));
}

void http_answer(const CoreLink *core, const HttpRequest *request, uint64_t now, HttpAnswer *answer)
{
    *answer = (HttpAnswer){.status = HTTP_OK};
    Text body = TEXT_ON(answer->line);
    const HttpTarget target = http_target_parse(request->target);
    const Call call = {core, target.query, request->is_from_browser, now, answer, &body};
    const Route *route = route_for(target.path);
    if (!is_served(link_config(core), request)) {
        fail(&call, HTTP_FORBIDDEN, "this address is not served; see HttpListen and HttpAllow");
    } else if (!(route && route->audience == BALANCERS) &&
               !http_host_is_ours(request->host, request->own_names,
                                  link_config(core)->text[KEY_HttpHosts])) {
        fail(&call, HTTP_FORBIDDEN,
             "this host name is not served; ask by address, or add the name to HttpHosts");
    } else if (!route) {
        list_routes(&call);
    } else if (is_for_loopback(route->audience) && !address_is_loopback(&request->remote)) {
        fail(&call, HTTP_FORBIDDEN, "this route is for loopback only");
    } else if (!takes_method(route->audience, request->method)) {
        answer->allow = route->audience == REPORTERS     ? "POST"
                        : route->audience == MAIL_SERVER ? "GET"
                                                         : "GET, HEAD, OPTIONS";
        fail(&call, HTTP_BAD_METHOD, route->audience == REPORTERS ? "use POST" : "use GET");
    } else if (route->answer) {
        route->answer(&call);
    } else {
        answer->document = &route->document;
    }
}

const char *http_reason(HttpStatus status)
{
    switch (status) {
    case HTTP_OK:
        return "OK";
    case HTTP_FORBIDDEN:
        return "Forbidden";
    case HTTP_NOT_FOUND:
        return "Not Found";
    case HTTP_BAD_METHOD:
        return "Method Not Allowed";
    case HTTP_TOO_LARGE:
        return "Request Header Fields Too Large";
    case HTTP_UNAVAILABLE:
        break;
    }
    return "Service Unavailable";
}
