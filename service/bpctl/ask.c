#include "service/bpctl/ask.h"

#include "config/win32/system.h"
#include "monitor/wording/report_formats.h"
#include "service/bpctl/output.h"

#define SECURITY_WIN32
#include <security.h>

BpClient *client_for(const Arguments *arguments)
{
    static BpClient client;
    const char *pipe = arguments->options[OPTION_PIPE];
    if (client.timeout_ms == 0)
        bp_init(&client, wide(pipe ? pipe : "BackPressure").text, ANSWER_MS);
    return &client;
}

const char *unreachable_reason(const Arguments *arguments, BpResult result)
{
    if (result == BP_ERROR)
        return "the service could not understand the request";
    if (result == BP_TIMED_OUT)
        return "the service did not answer in time; look in the Application log, or restart it";
    return arguments->options[OPTION_PIPE]
               ? "the service is not running on that pipe; check the name after --pipe"
               : "the service is not running; start it with: sc.exe start BackPressure";
}

Exit ask(const Arguments *arguments, BpRequest *request, BpReply *reply)
{
    const BpResult result = bp_call(client_for(arguments), request, reply);
    if (result == BP_OK)
        return EXIT_FINE;
    if (result != BP_ERROR) {
        complain("%s", unreachable_reason(arguments, result));
        return EXIT_UNREACHABLE;
    }
    const char *code = bp_get(reply, "error");
    if (strcmp(code, "syntax") == 0 || strcmp(code, "too_long") == 0)
        return misuse(arguments, "%s", bp_get(reply, "message"));
    EACH_VALUE (message, reply, "message")
        complain("%s", message);
    return EXIT_NO;
}

Exit ask_verb(const Arguments *arguments, const char *verb, BpReply *reply)
{
    BpRequest request;
    bp_request(&request, verb);
    return ask(arguments, &request, reply);
}

void request_add_account(BpRequest *request)
{
    Wide account;
    ULONG size = PATH_SIZE;
    char buffer[256];
    Text name = TEXT_ON(buffer);
    if (GetUserNameExW(NameSamCompatible, account.text, &size))
        text_add_wide(&name, account.text);
    bp_add(request, "by", name.data);
}

uint64_t reply_number(const BpReply *reply, const char *name)
{
    uint64_t number;
    return span_to_number(span_of(bp_get(reply, name)), &number) ? number : 0;
}

BpResult ask_quietly(const Arguments *arguments, const char *verb, BpReply *reply)
{
    BpRequest request;
    bp_request(&request, verb);
    return bp_call(client_for(arguments), &request, reply);
}

static Report the_report;

static void read_reply(const BpReply *reply)
{
    for (const char *field = reply->fields; field < reply->fields + reply->size;
         field += strlen(field) + 1)
        report_read_field(&the_report, span_of(field));
}

const Report *report_of(const BpReply *reply)
{
    report_clear(&the_report);
    read_reply(reply);
    return &the_report;
}

const Report *ask_report_quietly(const Arguments *arguments, ReportPart parts, BpResult *result)
{
    static BpReply reply;
    BpResult last = BP_OK;
    report_clear(&the_report);
    for (ReportPart part = REPORT_STATUS; part <= REPORT_EXPLANATION && last == BP_OK; part++) {
        if (!(parts & part))
            continue;
        BpRequest request;
        bp_request(&request, part == REPORT_STATUS ? "status" : "explain");
        bp_add(&request, "names", parts & REPORT_NAMES ? "true" : NULL);
        last = bp_call(client_for(arguments), &request, &reply);
        if (last == BP_OK)
            read_reply(&reply);
    }
    if (result)
        *result = last;
    return last == BP_OK ? &the_report : NULL;
}

const Report *ask_report(const Arguments *arguments, ReportPart parts, Exit *code)
{
    BpResult result;
    const Report *report = ask_report_quietly(arguments, parts, &result);
    if (!report)
        complain("%s", unreachable_reason(arguments, result));
    else if (report->cut)
        complain("the service could not send the whole of its reply; some of it is missing here");
    *code = report ? EXIT_FINE : EXIT_UNREACHABLE;
    return report;
}

void print_report_json(const Report *report, ReportPart part)
{
    static char buffer[REPORT_JSON_SIZE];
    Text text = TEXT_ON(buffer);
    report_write_json(report, part, &text);
    out_span((Span){text.data, text.size});
}
