#include "service/bpctl/ask.h"
#include "service/bpctl/output.h"

enum { POLL_MS = 100, WAIT_MS = 120000 };

static const char *field(const BpReply *reply, const char *receiver, const char *name)
{
    char buffer[64];
    Text scoped = TEXT_ON(buffer);
    text_format(&scoped, "%s.%s", receiver, name);
    return bp_get(reply, scoped.data);
}

static bool has_state(const BpReply *reply, const char *receiver, const char *state)
{
    return strcmp(field(reply, receiver, "state"), state) == 0;
}

static bool is_pending(const BpReply *reply)
{
    EACH_VALUE (receiver, reply, "receiver")
        if (has_state(reply, receiver, "pending"))
            return true;
    return false;
}

static const char *answer_of(const BpReply *reply, const char *receiver)
{
    return has_state(reply, receiver, "pending") ? "no answer came in 2 min"
                                                 : field(reply, receiver, "answer");
}

static void json_answers(const BpReply *reply, bool is_sent)
{
    json_open(NULL, '{');
    json_literal("sent", is_sent ? "true" : "false");
    json_open("receivers", '[');
    EACH_VALUE (receiver, reply, "receiver") {
        json_open(NULL, '{');
        json_string("name", receiver);
        json_literal("sent", has_state(reply, receiver, "sent") ? "true" : "false");
        json_string("answer", answer_of(reply, receiver));
        json_close('}');
    }
    json_close(']');
    json_close('}');
}

static Exit run_alert(const Arguments *arguments)
{
    if (!arguments->options[OPTION_TEST])
        return misuse(arguments, "give --test to send a test alert");
    BpRequest request;
    BpReply reply;
    bp_request(&request, "alert");
    bp_add(&request, "test", "true");
    Exit code = ask(arguments, &request, &reply);
    for (int waited = 0; code == EXIT_FINE && is_pending(&reply) && waited < WAIT_MS;
         waited += POLL_MS) {
        Sleep(POLL_MS);
        code = ask_verb(arguments, "alert", &reply);
    }
    if (code != EXIT_FINE)
        return code;
    bool is_sent = bp_next(&reply, "receiver", NULL) != NULL;
    if (!is_sent)
        complain("no receiver is set up: set AlertWebhook, or AlertMailRelay, AlertMailFrom "
                 "and AlertMailTo");
    EACH_VALUE (receiver, &reply, "receiver") {
        const bool has_it = has_state(&reply, receiver, "sent");
        is_sent &= has_it;
        if (!arguments->options[OPTION_JSON])
            out("%s: %s: %s\n", receiver, has_it ? "sent" : "FAILED", answer_of(&reply, receiver));
    }
    if (arguments->options[OPTION_JSON])
        json_answers(&reply, is_sent);
    return is_sent ? EXIT_FINE : EXIT_NO;
}

const Command command_alert = {"alert",
                               run_alert,
                               0,
                               0,
                               WITH(TEST) | WITH(JSON),
                               "--test [--json]",
                               "Has the service send a test alert, and prints each answer.",
                               "bpctl alert --test\n"
                               "webhook: sent: HTTP 200\n"
                               "mail: sent: 250 2.0.0 Ok: queued as 4F2A81C0"};
