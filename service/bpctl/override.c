#include "config/value.h"
#include "service/bpctl/ask.h"
#include "service/bpctl/output.h"

typedef struct {
    uint64_t ms; /* 0 cancels */
    uint64_t floor;
} Terms;

static Exit read_terms(const Arguments *arguments, Terms *terms)
{
    static const KeyInfo size = {.type = TYPE_SIZE, .least = 0, .most = NO_LIMIT};
    const char *length = arguments->options[OPTION_FOR];
    const char *floor = arguments->options[OPTION_UNTIL_FREE];
    char buffers[2][256];
    Text canonical = TEXT_ON(buffers[0]);
    Text expected = TEXT_ON(buffers[1]);
    if (!length == !arguments->options[OPTION_CANCEL])
        return misuse(arguments, "give either --for and a length of time, or --cancel");
    if (length &&
        (!span_to_duration(span_of(length), &terms->ms) || terms->ms < SECOND || terms->ms > DAY))
        return misuse(arguments, "--for takes a length of time from 1s to 24h, such as 30m or 2h");
    if (!length && (floor || arguments->options[OPTION_REASON]))
        return misuse(arguments, "--until-free and --reason go with --for");
    if (floor &&
        !value_parse(&size, span_trim(span_of(floor)), &terms->floor, &canonical, &expected))
        return misuse(arguments, "--until-free takes %s", expected.data);
    return EXIT_FINE;
}

static void print_outcome(const Arguments *arguments, const Terms *terms, const BpReply *reply)
{
    const uint64_t floor = reply_number(reply, "until_free");
    if (terms->ms == 0) {
        out("%s\n",
            *bp_get(reply, "ended") ? "The override has ended." : "No override is in force.");
        return;
    }
    const Report *status = ask_report_quietly(arguments, REPORT_STATUS, NULL);
    out("%s for %s, ",
        status && status->has_exchange ? "BackPressure, but not Exchange, accepts all mail"
                                       : "All mail is accepted",
        duration_phrase(terms->ms).text);
    if (floor > 0)
        out("or until a refusing disk is down to %s free", size_phrase(floor, ROUND_DOWN).text);
    else
        out("whatever runs short");
    out(". To end that sooner: bpctl override --cancel\n");
    if (floor == 0)
        out("Nothing now stops a disk from filling. For a floor, run it again without "
            "--until-free.\n");
    else if (!arguments->options[OPTION_UNTIL_FREE])
        out("That floor keeps the disk from filling. --until-free SIZE sets another, and "
            "--until-free 0 removes it.\n");
}

static void json_outcome(const Terms *terms, const BpReply *reply)
{
    static const char *const floors[] = {"until_free", "suggested_free"};
    json_open(NULL, '{');
    json_number("remaining_ms", terms->ms);
    json_literal("ended", *bp_get(reply, "ended") ? "true" : "false");
    for (size_t i = 0; i < COUNT_OF(floors); i++)
        if (reply_number(reply, floors[i]) > 0)
            json_number(floors[i], reply_number(reply, floors[i]));
    json_close('}');
}

static Exit run_override(const Arguments *arguments)
{
    Terms terms = {0};
    Exit code = read_terms(arguments, &terms);
    if (code != EXIT_FINE)
        return code;
    BpRequest request;
    BpReply reply;
    bp_request(&request, "override");
    bp_add_number(&request, "seconds", terms.ms / SECOND);
    if (arguments->options[OPTION_UNTIL_FREE])
        bp_add_number(&request, "until_free", terms.floor);
    request_add_account(&request);
    bp_add(&request, "reason", arguments->options[OPTION_REASON]);
    code = ask(arguments, &request, &reply);
    if (code == EXIT_FINE && arguments->options[OPTION_JSON])
        json_outcome(&terms, &reply);
    else if (code == EXIT_FINE)
        print_outcome(arguments, &terms, &reply);
    return code;
}

const Command command_override = {
    "override",
    run_override,
    0,
    0,
    WITH(FOR) | WITH(CANCEL) | WITH(REASON) | WITH(UNTIL_FREE) | WITH(JSON),
    "--for 30m [--until-free 1GB] [--reason TEXT] [--json] | --cancel",
    "Accepts all mail for a time, of 24 h at most, and ends before a disk is full.",
    "bpctl override --for 30m --until-free 1GB --reason \"moving the logs\"\n"
    "All mail is accepted for 30 min, or until a refusing disk is down to 1 GB free. To end that "
    "sooner: bpctl override --cancel"};
