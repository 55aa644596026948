/* A Nagios plugin: one line on standard output, and the state as the exit code. */
#include "monitor/resource.h"
#include "service/bpctl/ask.h"
#include "service/bpctl/output.h"

/* In the order in which one hides another. */
typedef enum { CHECK_OK, CHECK_UNKNOWN, CHECK_WARNING, CHECK_CRITICAL } Severity;

typedef struct {
    Severity severity;
    Text text;
} Findings;

static void find(Findings *findings, Severity severity, const char *subject, const char *finding)
{
    if (severity > findings->severity)
        findings->severity = severity;
    text_join(&findings->text, "; ", subject);
    text_add(&findings->text, finding);
}

static Exit print_findings(Severity severity, const char *text, const char *performance)
{
    static const struct {
        const char *name;
        Exit code;
    } states[] = {{"OK", 0}, {"UNKNOWN", 3}, {"WARNING", 1}, {"CRITICAL", 2}};
    out("BACKPRESSURE %s - ", states[severity].name);
    /* A bar would start the performance data. */
    for (; *text; text++)
        out("%c", *text == '|' || is_control(*text) ? ' ' : *text);
    out("%s%s\n", *performance ? " | " : "", performance);
    return states[severity].code;
}

Exit check_unknown(const char *why)
{
    return print_findings(CHECK_UNKNOWN, why, "");
}

static void check_resource(const BpReply *reply, const char *name, Findings *findings)
{
    const char *level = field(reply, name, "level");
    if (field_is_true(reply, name, "unreadable")) {
        find(findings, CHECK_UNKNOWN, name, " is unreadable");
    } else if (strcmp(level, level_names[LEVEL_NORMAL]) != 0) {
        find(findings, CHECK_OK, name, " is ");
        text_add(&findings->text, level);
    } else if (field_is_true(reply, name, "medium_soon")) {
        find(findings, CHECK_WARNING, name, " reaches Medium in about ");
        text_add(&findings->text, duration_phrase(field_number(reply, name, "medium_in_ms")).text);
    }
}

static void check_service(const BpReply *reply, Findings *findings)
{
    if (*field(reply, "override", "by"))
        find(findings, CHECK_WARNING, "an override accepts all mail for ",
             duration_phrase(field_number(reply, "override", "remaining_ms")).text);
    if (!field_is_true(reply, NULL, "monitoring"))
        find(findings, CHECK_WARNING, "monitoring", " is off");
    if (*bp_get(reply, "config_error"))
        find(findings, CHECK_WARNING, "config error: ", bp_next(reply, "config_error", NULL));
    EACH_VALUE (fault, reply, "fault")
        find(findings, CHECK_WARNING, fault, " fault, see bpctl status");
}

static void add_performance(const BpReply *reply, Resource resource, Text *text)
{
    const char *name = resources[resource].name;
    const bool is_count = resources[resource].kind == KIND_COUNT;
    if (*field(reply, name, "value"))
        text_format(text, "%s=%s%s;%s;%s;0%s ", name, field(reply, name, "value"),
                    is_count ? "" : "%", field(reply, name, "medium"), field(reply, name, "high"),
                    is_count ? "" : ";100");
    if (*field(reply, name, "free"))
        text_format(text, "%sFree=%sB;;;0;%s ", name, field(reply, name, "free"),
                    field(reply, name, "size"));
}

Exit command_check(const Arguments *arguments)
{
    static const Severity severities[LEVEL_COUNT] = {CHECK_OK, CHECK_WARNING, CHECK_CRITICAL};
    BpReply reply;
    const BpResult result = ask_quietly(arguments, "status", &reply);
    if (result != BP_OK)
        return check_unknown(unreachable_reason(arguments, result));
    char buffers[2][1024];
    Findings findings = {.text = TEXT_ON(buffers[0])};
    Text performance = TEXT_ON(buffers[1]);
    const Level level = field_level(&reply, NULL);
    find(&findings, severities[level], "level ", level_names[level]);
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        check_resource(&reply, resources[resource].name, &findings);
        add_performance(&reply, resource, &performance);
    }
    check_service(&reply, &findings);
    text_format(&performance, "Delay=%sms;;;0", field(&reply, "exchange", "delay_ms"));
    return print_findings(findings.severity, findings.text.data, performance.data);
}
