/* The service's health, for a monitoring system. */
#include "service/bpctl/check_format.h"

typedef struct {
    const char *name;
    Exit (*print)(const CheckResult *result);
} Format;

/* The first is the default. */
static const Format formats[] = {
    {"nagios", check_print_nagios},
    {"prtg", check_print_prtg},
    {"checkmk", check_print_checkmk},
};

/* NULL if --format names none. */
static const Format *format_asked(const Arguments *arguments)
{
    const char *name = arguments->options[OPTION_FORMAT];
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (!name || span_is(span_of(name), formats[i].name))
            return &formats[i];
    return NULL;
}

static Exit print(const Arguments *arguments, Health health, Text *causes, const Report *status)
{
    const Format *format = format_asked(arguments);
    for (size_t i = 0; i < causes->size; i++)
        if (is_control(causes->data[i]))
            causes->data[i] = ' ';
    return (format ? format : formats)->print(&(CheckResult){health, causes->data, status});
}

Exit check_unknown(const Arguments *arguments, const char *why)
{
    char buffer[SENTENCE_SIZE];
    Text causes = TEXT_ON(buffer);
    text_add(&causes, why);
    return print(arguments, HEALTH_UNKNOWN, &causes, NULL);
}

static Exit refuse_format(const Arguments *arguments)
{
    char buffer[128];
    Text names = TEXT_ON(buffer);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        text_join(&names, ", ", formats[i].name);
    return misuse(arguments, "unknown format %s; give one of %s", arguments->options[OPTION_FORMAT],
                  names.data);
}

static Exit run_check(const Arguments *arguments)
{
    if (!format_asked(arguments))
        return refuse_format(arguments);
    BpResult result;
    const Report *report = ask_report_quietly(arguments, REPORT_STATUS, &result);
    if (!report)
        return check_unknown(arguments, unreachable_reason(arguments, result));
    char buffer[32 * KB];
    Text causes = TEXT_ON(buffer);
    EACH_LINE (finding, report->findings)
        text_format(&causes, "%s%.*s", causes.size > 0 ? "; " : "", SPAN_ARGS(finding));
    text_mark_cut(&causes, "...");
    return print(arguments, report->health, &causes, report);
}

const Command command_check = {
    "check",
    run_check,
    0,
    0,
    WITH(FORMAT),
    "[--format nagios|prtg|checkmk]",
    "A plugin for PRTG, Checkmk or Nagios (exit code 0 OK, 1 WARNING, 2 CRITICAL, 3 UNKNOWN).",
    "bpctl check\n"
    "BACKPRESSURE OK - level Normal | DatabaseDisk=20%;48;50;0;100 ..."};
