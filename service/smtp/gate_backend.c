/* The backend's turn: the introduction, and replies. */
#include "service/smtp/backend_replies.h"
#include "service/smtp/gate_extensions.h"
#include "service/smtp/gate_steps.h"

/* Such a line fits an empty output with twice OWN_REPLY_MOST to spare. RFC 5321 allows 512. */
enum { REPLY_LINE_MOST = BUFFER_SIZE - 2 * OWN_REPLY_MOST };

static void say(Gate *gate, const char *line, GatePhase phase, const Moment *moment)
{
    buffer_add(&gate->dialogue->backend.out, span_of(line));
    gate_enter(gate, phase, moment);
}

void gate_introduce(Gate *gate, const Moment *moment)
{
    const uint64_t how = moment->link->plan->config->number[KEY_SmtpGateForwardClient];
    char buffer[160];
    Text line = TEXT_ON(buffer);
    gate->sent_proxy_line = how == FORWARD_PROXY;
    if (gate->sent_proxy_line) {
        text_add(&line, address_is_v4(&gate->client.address) ? "PROXY TCP4 " : "PROXY TCP6 ");
        address_format(&line, &gate->client.address);
        text_add(&line, " ");
        address_format(&line, &gate->local.address);
        text_format(&line, " %u %u\r\n", gate->client.port, gate->local.port);
    }
    say(gate, line.data, how == FORWARD_XCLIENT ? GATE_XCLIENT_GREETING : GATE_GREETING, moment);
}

static void send_xclient(Gate *gate, const Moment *moment)
{
    char buffer[160];
    Text line = TEXT_ON(buffer);
    text_add(&line, address_is_v4(&gate->client.address) ? "XCLIENT ADDR=" : "XCLIENT ADDR=IPV6:");
    address_format(&line, &gate->client.address);
    /* We look up no names. UNAVAILABLE would say that the client has none, which a server may
       refuse for good, and a name left out would stay the gate's own and pass its checks. */
    text_format(&line, " PORT=%u NAME=[TEMPUNAVAIL]%s\r\n", gate->client.port,
                gate->takes_reverse_name ? " REVERSE_NAME=[TEMPUNAVAIL]" : "");
    say(gate, line.data, GATE_XCLIENT_REPLY, moment);
}

static bool fail(Gate *gate, const char *fault)
{
    if (!gate->greeted)
        gate->fault = fault;
    return gate_abort(gate, BACKEND_GONE_REPLY);
}

/* False for a reply that would leave gate and backend in different states. */
static bool is_expected(const Gate *gate, unsigned code)
{
    if (gate->phase == GATE_XCLIENT_HELLO || gate->phase == GATE_PROXY_CHECK)
        return code == 250;
    /* A refusal in place of the greeting may be meant for the gate or its PROXY line. */
    if (gate->phase != GATE_REPLY)
        return code == 220;
    if (gate->verb == VERB_STARTTLS)
        return code == 220 || code >= 400;
    if (gate->verb == VERB_DATA && !gate->ends_message)
        return code == 354 || code >= 400;
    return code / 100 == 3 ? gate->verb == VERB_AUTH && code == 334 : code != 220;
}

static bool fail_on_reply(Gate *gate, unsigned code, const Moment *moment)
{
    const bool is_greeting = gate->phase == GATE_GREETING || gate->phase == GATE_XCLIENT_GREETING;
    if (is_greeting && code / 100 == 4)
        admission_note_full_server(moment->link, moment->now);
    if (is_greeting) {
        Text fault = TEXT_ON(gate->fault_text);
        text_format(&fault, "greets with the refusal %u", code);
        return fail(gate, fault.data);
    }
    return fail(gate, gate->phase == GATE_XCLIENT_REPLY ? "refuses XCLIENT from the gate"
                      : gate->phase == GATE_PROXY_CHECK ? "does not take the PROXY line"
                                                        : "turns the gate away");
}

/* Follows the backend's state, and gives the next phase. */
static GatePhase after_reply(Gate *gate, unsigned code, const MailLink *link)
{
    const bool good = code / 100 == 2;
    const bool resets =
        gate->verb == VERB_RSET || gate->verb == VERB_HELO || gate->verb == VERB_EHLO;
    if (gate->ends_message || (good && resets) || (!good && gate->verb == VERB_BDAT))
        gate_end_transaction(gate, link);
    gate->in_transaction |= good && gate->verb == VERB_MAIL;
    gate->recipients += good && gate->verb == VERB_RCPT && gate->in_transaction;
    gate->can_chunk &= !(good && gate->verb == VERB_HELO);
    gate->authenticated |= code == 235 && gate->verb == VERB_AUTH;
    gate->tail = DATA_START;
    gate->left = 0;
    return code == 354                                  ? GATE_DATA
           : code == 334                                ? GATE_AUTH_LINE
           : code == 220 && gate->verb == VERB_STARTTLS ? GATE_TUNNEL
                                                        : GATE_COMMAND;
}

/* A message counts once: when it is taken, or at the first reply that leaves it no way on. */
static void count_reply(Gate *gate, const ReplyLine *reply, const Moment *moment)
{
    Activity *activity = moment->link->activity;
    gate->is_counted &= gate->verb != VERB_MAIL;
    const bool is_stopped =
        reply->code >= 400 &&
        (gate->verb == VERB_MAIL || gate->verb == VERB_DATA || gate->verb == VERB_BDAT ||
         (gate->verb == VERB_RCPT && gate->recipients == 0));
    if (gate->verb == VERB_STARTTLS && reply->code == 220)
        activity->front_ends[FRONT_END_GATE].tls_sessions++;
    if ((gate->ends_message && reply->code < 400) || (is_stopped && !gate->is_counted)) {
        const Attempt attempt = {
            .client = gate->admission.sender,
            .is_trusted = gate_envelope(gate, moment->link, span_of("")).source == SOURCE_EXCHANGE,
            .is_past_envelope = gate->recipients > 0 && gate->verb != VERB_MAIL};
        backend_replies_add(&activity->backend, &attempt, reply, moment->now);
    }
    gate->is_counted |= is_stopped;
}

static void report_acceptance(const Gate *gate, const Moment *moment)
{
    const Envelope envelope = gate_envelope(gate, moment->link, span_of(gate->mailbox));
    envelope_accept(moment->link, &envelope,
                    (AcceptedMail){.recipients = gate->recipients, .bytes = gate->message_size},
                    moment->now);
}

static void end_reply(Gate *gate, const ReplyLine *reply, const Moment *moment)
{
    const unsigned code = reply->code;
    count_reply(gate, reply, moment);
    if (gate->ends_message && code < 400)
        report_acceptance(gate, moment);
    gate->greeted = true;
    gate_enter(gate, after_reply(gate, code, moment->link), moment);
    gate->tunnel.moved_at = moment->now;
    if (gate->last_words && code != 421) {
        gate_end_transaction(gate, moment->link);
        gate_enter(gate, GATE_DRAINING, moment);
    }
    gate->dialogue->cut_short = code == 421;
    gate->dialogue->over = gate->dialogue->cut_short || (gate->verb == VERB_QUIT && code == 221);
}

typedef enum { LINE_MISSING, LINE_BAD, LINE_FOUND } Found;

static Found next_line(Span *input, ReplyLine *reply)
{
    Span line;
    const size_t size =
        smtp_line((Span){input->data, min_u64(input->size, REPLY_LINE_MOST)}, &line);
    if (size == 0)
        return input->size < REPLY_LINE_MOST ? LINE_MISSING : LINE_BAD;
    *input = span_skip(*input, size);
    return smtp_reply_line(line, reply) ? LINE_FOUND : LINE_BAD;
}

/* Takes the unknown extensions that follow a line of the reply to EHLO. If they end the reply,
   that line must. */
static Found take_hidden(Span *input, ReplyLine *reply)
{
    while (!reply->is_last) {
        Span rest = *input;
        ReplyLine next;
        const Found found = next_line(&rest, &next);
        if (found != LINE_FOUND || gate_knows_extension(next.text))
            return found;
        *input = rest;
        reply->is_last = next.is_last;
    }
    return LINE_FOUND;
}

/* `offer` is a line of the reply to the client's EHLO. The first only names the server. */
static void note_offer(Gate *gate, Span offer)
{
    const Span keyword = span_cut(&offer, " \t");
    if (!gate->mid_reply) {
        gate->can_chunk = false;
        gate->size_most = 0;
    } else if (span_is(keyword, "CHUNKING")) {
        gate->can_chunk = true;
    } else if (span_is(keyword, "SIZE") && !span_to_number(span_trim(offer), &gate->size_most)) {
        gate->size_most = 0;
    }
}

/* `offer` is a line of the reply to our own EHLO. */
static void note_xclient_offer(Gate *gate, Span offer)
{
    if (span_take(&offer, "XCLIENT "))
        while (offer.size > 0)
            gate->takes_reverse_name |= span_is(span_cut(&offer, " "), "REVERSE_NAME");
}

static bool relay_line(Gate *gate, const char *start, const ReplyLine *reply)
{
    Buffer *out = &gate->dialogue->client.out;
    if (buffer_room(out) < reply->text.size + 6 + OWN_REPLY_MOST)
        return false;
    buffer_add(out, (Span){start, 3});
    const bool is_bare = start[3] == '\r' && reply->text.size == 0;
    buffer_add(out, span_of(!reply->is_last ? "-" : is_bare ? "" : " "));
    buffer_add(out, reply->text);
    buffer_add(out, span_of("\r\n"));
    if (gate->verb == VERB_EHLO && reply->code == 250)
        note_offer(gate, reply->text);
    gate->mid_reply = !reply->is_last;
    return true;
}

bool gate_step_backend(Gate *gate, const Moment *moment)
{
    Wire *backend = &gate->dialogue->backend;
    const Span all = buffer_span(&backend->in);
    Span rest = all;
    ReplyLine reply;
    Found found = next_line(&rest, &reply);
    if (found == LINE_FOUND && gate->verb == VERB_EHLO && reply.code == 250)
        found = take_hidden(&rest, &reply);
    if (found == LINE_MISSING && all.size < BUFFER_SIZE) {
        /* A full server that closes with our PROXY line unread can destroy its own 421. */
        if (backend->ended && gate->phase == GATE_GREETING && gate->sent_proxy_line)
            admission_note_full_server(moment->link, moment->now);
        return backend->ended &&
               fail(gate, gate->phase == GATE_PROXY_CHECK ? "does not take the PROXY line"
                                                          : "does not take connections");
    }
    if (found != LINE_FOUND)
        return fail(gate, "does not speak SMTP");
    if (!is_expected(gate, reply.code))
        return fail_on_reply(gate, reply.code, moment);
    if (gate->phase == GATE_XCLIENT_HELLO)
        note_xclient_offer(gate, reply.text);
    const bool is_ours = gate->phase == GATE_XCLIENT_GREETING ||
                         gate->phase == GATE_XCLIENT_HELLO || gate->phase == GATE_PROXY_CHECK;
    if (!is_ours && !relay_line(gate, all.data, &reply))
        return false;
    backend->in.start += all.size - rest.size;
    if (!reply.is_last)
        return true;
    /* A server that expects no PROXY line refuses it as a command, in its own time. That must
       not be taken for the reply to the client's first command. */
    if (gate->phase == GATE_GREETING && gate->sent_proxy_line)
        say(gate, "NOOP\r\n", GATE_PROXY_CHECK, moment);
    else if (gate->phase == GATE_XCLIENT_GREETING)
        say(gate, "EHLO backpressure.localhost\r\n", GATE_XCLIENT_HELLO, moment);
    else if (gate->phase == GATE_XCLIENT_HELLO)
        send_xclient(gate, moment);
    else
        end_reply(gate, &reply, moment);
    return true;
}
