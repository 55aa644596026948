/* Speaks SMTP as a sender whom the service refuses, and judges what the mail server does. */
#include "service/mailer/win32/mailer.h"

#include "config/win32/system.h"
#include "service/bpctl/ask.h"
#include "service/bpctl/manual.h"
#include "service/bpctl/output.h"

#include <bcrypt.h>
#include <inttypes.h>

/* The service's drill outlasts the conversation, so that a slow server still meets it. */
enum { CONVERSATION_SECONDS = 30, DRILL_SECONDS = CONVERSATION_SECONDS + 10 };

typedef enum { STAGE_GREETING, STAGE_HELLO, STAGE_MAIL, STAGE_RCPT, STAGE_DATA } Stage;
static const char *const stage_names[] = {"greeting", "EHLO", "MAIL", "RCPT", "DATA"};

typedef enum {
    RESULT_GUARDED,
    RESULT_NEVER_ASKED,
    RESULT_IGNORED,
    RESULT_BOUNCED,
    RESULT_OTHER_REFUSAL,
    RESULT_NO_ANSWER,
    RESULT_EXCHANGE,
} Result;

static const struct {
    const char *name;
    const char *headline;
} results[] = {
    [RESULT_GUARDED] = {"guarded", "is guarded"},
    [RESULT_NEVER_ASKED] = {"never_asked", "is not guarded"},
    [RESULT_IGNORED] = {"ignored", "is not guarded"},
    [RESULT_BOUNCED] = {"bounced", "is not guarded safely"},
    [RESULT_OTHER_REFUSAL] = {"other_refusal", "is not shown to be guarded"},
    [RESULT_NO_ANSWER] = {"no_answer", "is not shown to be guarded"},
    [RESULT_EXCHANGE] = {"exchange", "is guarded by Exchange itself, which a drill cannot test"},
};

typedef struct {
    const Arguments *arguments;
    const char *recipient; /* or NULL */
    char server[300];      /* HOST:PORT */
    char token[17];
    char sender[128];
    char met_by[32];  /* the front end that refused the sender; "" if none has */
    bool met_earlier; /* before the last command, so the server has once let the sender go on */
    Stage stage;      /* the last one reached */
    MailerReply reply;
    Mailer mailer;
    MailerTls tls;
    uint64_t deadline; /* by GetTickCount64 */
    bool answered;
    bool has_passed;
} Run;

static void copy_field(char *to, size_t size, const BpReply *reply, const char *name)
{
    Text text = text_on(to, size);
    text_add(&text, bp_get(reply, name));
}

/* Starts the drill or with "0" ends it; NULL only asks who has met it. */
static Exit tell_service(Run *run, const char *seconds)
{
    static BpReply reply;
    BpRequest request;
    bp_request(&request, "drill");
    bp_add(&request, "token", run->token);
    bp_add(&request, "domain", run->arguments->options[OPTION_DOMAIN]);
    bp_add(&request, "seconds", seconds);
    bp_add(&request, "passed", run->has_passed ? "true" : NULL);
    const Exit code = ask(run->arguments, &request, &reply);
    copy_field(run->sender, sizeof run->sender, &reply, "sender");
    copy_field(run->met_by, sizeof run->met_by, &reply, "met_by");
    return code;
}

/* Goes through the greeting and EHLO. True if the server answered, even with a refusal. */
static bool open_session(Run *run, const MailerServer *server)
{
    Mailer *mailer = &run->mailer;
    const bool is_open = mailer_prepare(mailer, server, run->tls,
                                        max_u64(excess_u64(run->deadline, GetTickCount64()), 1)) &&
                         mailer_open(mailer);
    run->stage = *mailer->command ? STAGE_HELLO : STAGE_GREETING;
    return is_open || mailer->reply.code >= 300;
}

static bool take_stage(Run *run, const MailerServer *server)
{
    switch (run->stage) {
    case STAGE_GREETING:
        return open_session(run, server);
    case STAGE_MAIL:
        return mailer_ask(&run->mailer, "MAIL FROM:<%s>", run->sender);
    case STAGE_RCPT:
        return mailer_ask(&run->mailer, "RCPT TO:<%s>", run->recipient);
    default:
        return mailer_ask(&run->mailer, "DATA");
    }
}

/* Goes on until the server refuses, and never past the reply to DATA. */
static Exit converse(Run *run, const MailerServer *server)
{
    const Stage last = run->recipient ? STAGE_DATA : STAGE_MAIL;
    Exit code = EXIT_FINE;
    for (run->stage = STAGE_GREETING; code == EXIT_FINE; run->stage++) {
        run->met_earlier = run->met_by[0] != '\0';
        run->answered = take_stage(run, server);
        if (!run->answered || run->mailer.reply.code / 100 != 2 || run->stage == last)
            break;
        code = tell_service(run, NULL);
    }
    run->reply = run->mailer.reply;
    mailer_close(&run->mailer);
    return code;
}

/* Clear text comes first, since the gate cannot see a sender inside TLS. */
static Exit converse_in_either(Run *run, const MailerServer *server)
{
    run->deadline = GetTickCount64() + CONVERSATION_SECONDS * SECOND;
    run->tls = server->port == MAILER_IMPLICIT_TLS_PORT ? TLS_IF_OFFERED : TLS_NEVER;
    Exit code = converse(run, server);
    if (code == EXIT_FINE && run->tls == TLS_NEVER && run->answered &&
        (run->reply.code == 530 || strstr(run->reply.text, "STARTTLS"))) {
        const Run in_clear = *run;
        run->tls = TLS_IF_OFFERED;
        code = converse(run, server);
        if (!run->answered)
            *run = in_clear;
    }
    return code == EXIT_FINE ? tell_service(run, "0") : code;
}

static Result judge(const Run *run)
{
    const bool met = run->met_by[0] != '\0';
    if (!run->answered || (run->stage < STAGE_MAIL && run->reply.code < 400))
        return RESULT_NO_ANSWER;
    if (run->reply.code < 400)
        return met ? RESULT_IGNORED : RESULT_NEVER_ASKED;
    /* A server may keep our refusal for a later command. But it may also ignore ours and then
       greylist the sender, so a later refusal counts only if it has our words. */
    if (!met || (run->met_earlier && !strstr(run->reply.text, "Insufficient system resources")))
        return RESULT_OTHER_REFUSAL;
    return run->reply.code < 500 ? RESULT_GUARDED : RESULT_BOUNCED;
}

static void say_what_happened(const Run *run, Text *text)
{
    if (run->met_by[0])
        text_format(text, "The %s front end refused the drill's sender. ", run->met_by);
    else
        text_add(text, "No front end was asked about the drill's sender. ");
    if (!run->answered)
        text_format(text, "At %s%s, %s", run->stage == STAGE_GREETING ? "the " : "",
                    stage_names[run->stage], run->mailer.failure);
    else if (run->stage == STAGE_GREETING)
        text_format(text, "The greeting was: %s", run->reply.text);
    else
        text_format(text, "The reply to %s was: %s", stage_names[run->stage], run->reply.text);
}

static void add_cause(Text *causes, const char *sentence)
{
    text_join(causes, "\n", sentence);
}

static void explain_not_asking(const Run *run, const Report *status, Text *causes)
{
    const bool has_milter = status->front_ends[FRONT_END_MILTER].listening;
    const bool has_gate = status->front_ends[FRONT_END_GATE].listening;
    const MailServer *server = mail_server_find(span_of(status->server));
    if (server && mail_server_cannot_ask(server) && !has_milter && !has_gate) {
        text_format(
            causes,
            "%s has no way to ask BackPressure, which only watches, cleans and alerts here.",
            server->name);
        return;
    }
    if (!run->recipient)
        add_cause(causes, "A server that asks only at DATA, as hMailServer does, needs --to and "
                          "one of its own mailboxes.");
    if (has_milter)
        add_cause(causes, "The milter is listening, but this port does not use it. Point the "
                          "server's milter setting at MilterListen, and restart the server.");
    if (has_gate)
        add_cause(causes, "The gate is listening, but this port is not the gate's. Senders, and "
                          "the drill, must connect to SmtpGateListen.");
    if (status->front_ends[FRONT_END_HTTP].listening)
        add_cause(causes, "HTTP is listening, but no script or plug-in asked it. Check that it is "
                          "installed and turned on, and that its address is HttpListen.");
    else if (!has_milter && !has_gate)
        add_cause(causes, "No front end is listening. Set HttpListen, MilterListen or "
                          "SmtpGateListen; bpctl setup prints the steps for your server.");
}

static void explain_other_refusal(const Run *run, Text *causes)
{
    if (run->met_by[0])
        add_cause(causes, "The server asked, let the sender go on, and then refused for a reason "
                          "of its own. Its connector may be ignoring the answer.");
    else if (run->stage < STAGE_MAIL)
        add_cause(causes, "The session was turned away before a sender could be named. Check "
                          "that the mail server is running and takes mail from this computer.");
    else if (run->reply.code == 530)
        add_cause(
            causes,
            "This port wants a login, which the drill does not have, or its TLS failed. Drill the "
            "port that takes Internet mail, usually 25.");
    else
        add_cause(causes, "The server refused for a reason of its own, without asking. If it "
                          "wants a sender's domain that exists, give one with --domain. If it "
                          "refused the recipient, give one of its own mailboxes with --to.");
}

/* Adds a line for each. */
static void find_causes(const Run *run, Result result, const Report *status, Text *causes)
{
    switch (result) {
    case RESULT_GUARDED:
    case RESULT_EXCHANGE:
        return;
    case RESULT_NEVER_ASKED:
        explain_not_asking(run, status, causes);
        break;
    case RESULT_IGNORED:
        add_cause(causes, "The server asks, but ignores the answer or stops waiting for it. Look "
                          "in its log for an error from the script, plug-in or milter.");
        if (!run->recipient)
            add_cause(causes, "A server that keeps its refusal until RCPT or DATA needs --to and "
                              "one of its own mailboxes.");
        break;
    case RESULT_BOUNCED:
        add_cause(causes, "The server turns our refusal into a permanent one, so mail would "
                          "bounce. Make its connector answer with a 4xx code.");
        break;
    case RESULT_OTHER_REFUSAL:
        explain_other_refusal(run, causes);
        break;
    case RESULT_NO_ANSWER:
        add_cause(causes, "Check that the mail server is running, and that --smtp names a port "
                          "where it speaks SMTP without a PROXY header.");
        break;
    }
    if (*status->faults)
        text_format(causes, "\n%s", status->warnings);
}

static void print_json(const Run *run, Result result, const Report *status, Span causes)
{
    json_open(NULL, '{');
    json_literal("guarded", result == RESULT_GUARDED ? "true" : "false");
    json_string("result", results[result].name);
    json_string("server", run->server);
    json_string("sender", run->sender);
    if (run->met_by[0])
        json_string("front_end", run->met_by);
    json_string("stage", stage_names[run->stage]);
    json_string(run->answered ? "reply" : "error",
                run->answered ? run->reply.text : run->mailer.failure);
    json_literal("enforce", status->enforce ? "true" : "false");
    json_literal("override", status->has_override ? "true" : "false");
    json_open("causes", '[');
    while (causes.size > 0)
        json_span(NULL, span_cut(&causes, "\n"));
    json_close(']');
    json_close('}');
}

static void print_text(const Run *run, Result result, const Report *status, Span causes)
{
    char buffer[1024];
    Text happened = TEXT_ON(buffer);
    say_what_happened(run, &happened);
    out("%s %s.\n%s\n", run->server, results[result].headline, happened.data);
    if (causes.size > 0)
        out("Likely causes:\n");
    while (causes.size > 0) {
        const Span cause = span_cut(&causes, "\n");
        out("  %.*s\n", SPAN_ARGS(cause));
    }
    if (result != RESULT_GUARDED && result != RESULT_EXCHANGE)
        out("The manual has more: %s\n", manual_page("drill").text);
    if (result == RESULT_EXCHANGE) {
        out_lines(status->exchange_summary, "", "");
        out_lines(status->mail, "", "");
    } else if (!status->enforce) {
        out("Watching only: EnforceDecisions is false, so no real mail is delayed or refused "
            "yet.\n");
    }
    if (status->has_override)
        out("An override is in force, so no real mail is delayed or refused until it ends.\n");
}

static Exit report(Run *run)
{
    static char buffer[16384];
    Result result = judge(run);
    run->has_passed = result == RESULT_GUARDED;
    Exit code = run->has_passed ? tell_service(run, "0") : EXIT_FINE;
    const Report *status =
        code == EXIT_FINE ? ask_report(run->arguments, REPORT_STATUS, &code) : NULL;
    if (!status)
        return code;
    if (status->guard == GUARD_EXCHANGE && !run->met_by[0] && run->answered)
        result = RESULT_EXCHANGE;
    Text causes = TEXT_ON(buffer);
    find_causes(run, result, status, &causes);
    (run->arguments->options[OPTION_JSON] ? print_json : print_text)(run, result, status,
                                                                     span_of(causes.data));
    return run->has_passed || (result == RESULT_EXCHANGE && status->flow == FLOW_OPEN) ? EXIT_FINE
                                                                                       : EXIT_NO;
}

/* Port 25 unless the text has one. An IPv6 address may come without its brackets. */
static void add_server(Span host, Text *server)
{
    Address address;
    const bool is_bare_v6 = span_has(host, ':') && address_parse(host, &address);
    text_format(server, is_bare_v6 ? "[%.*s]" : "%.*s", SPAN_ARGS(host));
    if (!span_has(host, ':') || span_ends(span_of(server->data), span_of("]")))
        text_add(server, ":25");
}

static Exit run_drill(const Arguments *arguments)
{
    Run run = {.arguments = arguments, .recipient = arguments->options[OPTION_TO]};
    const char *smtp =
        arguments->options[OPTION_SMTP] ? arguments->options[OPTION_SMTP] : arguments->operands[0];
    Text name = TEXT_ON(run.server);
    add_server(span_trim(span_of(smtp ? smtp : "127.0.0.1")), &name);
    MailerServer server;
    if (!mailer_server_parse(span_of(run.server), &server))
        return misuse(arguments,
                      "give the server as HOST or HOST:PORT, such as mail.example.com:587");
    if (run.recipient && !mailer_mailbox_is_plain(span_of(run.recipient)))
        return misuse(arguments, "--to takes a bare address, such as postmaster@example.com");
    uint64_t random;
    const NTSTATUS error =
        BCryptGenRandom(NULL, (UCHAR *)&random, sizeof random, BCRYPT_USE_SYSTEM_PREFERRED_RNG);
    if (!BCRYPT_SUCCESS(error)) {
        complain("Windows gave no random number (status 0x%08lX)", (unsigned long)error);
        return EXIT_NO;
    }
    Text token = TEXT_ON(run.token);
    text_format(&token, "%016" PRIx64, random);
    char digits[8];
    Text seconds = TEXT_ON(digits);
    text_format(&seconds, "%d", DRILL_SECONDS);
    Exit code = tell_service(&run, seconds.data);
    if (code == EXIT_FINE)
        code = converse_in_either(&run, &server);
    return code == EXIT_FINE ? report(&run) : code;
}

const Command command_drill = {
    "drill",
    run_drill,
    0,
    1,
    WITH(SMTP) | WITH(TO) | WITH(DOMAIN) | WITH(JSON),
    "[--smtp HOST[:PORT]] [--to ADDRESS] [--domain DOMAIN] [--json]",
    "Proves that a mail server obeys the service, without sending or refusing real mail.",
    "bpctl drill\n"
    "127.0.0.1:25 is guarded.\n"
    "The milter front end refused the drill's sender. The reply to MAIL was: 452 4.3.1 "
    "Insufficient system resources\n"
    "\n"
    "hMailServer refuses at DATA, so give --to and one of its mailboxes. Nothing is delivered."};
