#include "service/bpctl/ask.h"
#include "service/bpctl/output.h"

typedef struct {
    uint64_t remaining_ms;
    Span who, by, reason;
} Row;

static Row row_of(const char *value)
{
    Row row = {.reason = span_of(value)};
    span_to_number(span_cut(&row.reason, "\t"), &row.remaining_ms);
    row.who = span_cut(&row.reason, "\t");
    row.by = span_cut(&row.reason, "\t");
    return row;
}

static void print_json(const BpReply *reply)
{
    json_open(NULL, '{');
    if (*bp_get(reply, "ended"))
        json_literal("ended", bp_get(reply, "ended"));
    json_open("blocks", '[');
    EACH_VALUE (value, reply, "block") {
        const Row row = row_of(value);
        json_open(NULL, '{');
        json_span("who", row.who);
        json_number("remaining_ms", row.remaining_ms);
        json_span("by", row.by);
        json_span("reason", row.reason);
        json_close('}');
    }
    json_close(']');
    json_close('}');
}

static void print_blocks(const BpReply *reply)
{
    if (!bp_next(reply, "block", NULL))
        out("No sender is blocked by hand.\n");
    EACH_VALUE (value, reply, "block") {
        const Row row = row_of(value);
        out_plain(row.who);
        out(" is blocked for %s more, by ",
            duration_phrase((row.remaining_ms + SECOND / 2) / SECOND * SECOND).text);
        out_plain(row.by);
        out(".%s", row.reason.size > 0 ? " The reason given: " : "");
        out_plain(row.reason);
        out("\n");
    }
}

/* What would keep a block from being met. */
static void print_limits(const Arguments *arguments)
{
    const Report *status = ask_report_quietly(arguments, REPORT_STATUS, NULL);
    char buffer[WHO_MOST + 1];
    Text who = TEXT_ON(buffer);
    AddressRange network;
    who_read(span_of(arguments->operands[0]), &who);
    if (status && status->blocked == 0)
        complain("no mail server is asking BackPressure, so the block stops nobody yet. Run: "
                 "bpctl setup");
    else if (status && status->front_ends[FRONT_END_GATE].listening &&
             !network_parse(span_of(who.data), &network))
        complain("the gate cannot see a login or an envelope inside TLS. If the sender uses "
                 "STARTTLS, block its address, which bpctl senders shows");
}

static Exit run_block(const Arguments *arguments)
{
    const char *const *options = arguments->options;
    const char *who = arguments->operands[0], *length = options[OPTION_FOR];
    uint64_t ms = 0;
    if (who ? !length == !options[OPTION_CANCEL] : length || options[OPTION_CANCEL])
        return misuse(arguments, "give WHO with either --for and a length of time, or --cancel");
    if (options[OPTION_REASON] && !length)
        return misuse(arguments, "--reason goes with --for");
    if (length &&
        (!span_to_duration(span_of(length), &ms) || ms < SECOND || ms > BLOCK_LASTS_MOST_MS))
        return misuse(arguments, "--for takes a length of time from 1s to 24h, such as 2h. After "
                                 "longer, senders give up and bounce their mail");
    static BpReply reply;
    BpRequest request;
    bp_request(&request, "block");
    bp_add(&request, "who", who);
    bp_add_number(&request, "seconds", ms / SECOND);
    bp_add(&request, "reason", options[OPTION_REASON]);
    request_add_account(&request);
    const Exit code = ask(arguments, &request, &reply);
    if (code != EXIT_FINE)
        return code;
    if (options[OPTION_JSON]) {
        print_json(&reply);
    } else {
        if (options[OPTION_CANCEL])
            out(span_is(span_of(bp_get(&reply, "ended")), "true") ? "The block has ended.\n"
                                                                  : "There was no such block.\n");
        print_blocks(&reply);
        out_flush();
    }
    if (length)
        print_limits(arguments);
    return EXIT_FINE;
}

const Command command_block = {
    "block",
    run_block,
    0,
    1,
    WITH(FOR) | WITH(CANCEL) | WITH(REASON) | WITH(JSON),
    "[WHO --for 2h [--reason TEXT] | WHO --cancel] [--json]",
    "Defers the mail of a login, address, domain or network for a time, or lists such blocks.",
    "bpctl block alice@example.com --for 2h --reason \"stolen password\"\n"
    "alice@example.com is blocked for 2 h more, by MX1\\admin (S-1-5-21-...). The reason given: "
    "stolen password"};
