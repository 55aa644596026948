/* A packet is a 32-bit big-endian length, a command letter and its data. When in doubt we close,
   which leaves the mail server to its own default action. */
#include "service/smtp/milter.h"

#include "service/smtp/syntax.h"

#include <string.h>

enum { HEADER_SIZE = 5, PACKET_MOST = 2 << 20, VERSION_LEAST = 2, VERSION_MOST = 6 };

/* Steps that we can ask to be spared. DATA always stays. Without it Postfix may send macros by
   themselves, and its next packet waits for TCP's delayed acknowledgement of those: 40 ms or more
   for each message. */
/* HELO, the end of the headers, unknown commands */
#define UNWANTED_STEPS (0x02U | 0x40U | 0x100U)
#define MESSAGE_STEPS (0x08U | 0x10U | 0x20U) /* RCPT, body, headers */
/* Asks for MESSAGE_STEPS with no wait for our replies. Postfix has no macro for a message's size or
   recipients, so they are counted as they pass. */
#define UNANSWERED_MESSAGE_STEPS (0x8000U | 0x80000U | 0x80U)

#define PROGRESS_EVERY (10 * SECOND)
/* The connection is silent for as long as a message takes to arrive. */
#define SILENCE_MOST (4 * HOUR)

#define PACKET(bytes) ((Span){bytes, sizeof(bytes) - 1})
#define CONTINUE PACKET("\0\0\0\1c")
#define PROGRESS PACKET("\0\0\0\1p")
#define REFUSAL PACKET("\0\0\0\51y" REFUSAL_REPLY "\0")
_Static_assert(sizeof("y" REFUSAL_REPLY) == 051, "REFUSAL's length field");

static uint32_t read_u32(const char *bytes)
{
    uint32_t number = 0;
    for (int i = 0; i < 4; i++)
        number = number << 8 | (unsigned char)bytes[i];
    return number;
}

static void write_u32(char *bytes, uint32_t number)
{
    for (int i = 0; i < 4; i++)
        bytes[i] = (char)(number >> (24 - 8 * i));
}

static Span take_string(Span *data)
{
    const char *end = memchr(data->data, '\0', data->size);
    const Span string = {data->data, end ? (size_t)(end - data->data) : data->size};
    *data = span_skip(*data, string.size + (end != NULL));
    return string;
}

static void negotiate(Milter *milter, Span data)
{
    if (data.size < 12 || read_u32(data.data) < VERSION_LEAST) {
        milter->dialogue->over = true;
        return;
    }
    write_u32(milter->options, sizeof milter->options - 4);
    milter->options[4] = 'O';
    write_u32(milter->options + 5, (uint32_t)min_u64(read_u32(data.data), VERSION_MOST));
    write_u32(milter->options + 9, 0); /* we change no message */
    /* A server that would wait for each reply is not slowed for a count. Stalwart is one, and asks
       in a connection that ends with MAIL. */
    const uint32_t offered = read_u32(data.data + 8);
    milter->sees_messages = (offered & UNANSWERED_MESSAGE_STEPS) == UNANSWERED_MESSAGE_STEPS;
    const uint32_t wanted =
        UNWANTED_STEPS | (milter->sees_messages ? UNANSWERED_MESSAGE_STEPS : MESSAGE_STEPS);
    write_u32(milter->options + 13, offered & wanted);
    milter->owed = (Span){milter->options, sizeof milter->options};
}

static void forget_client(Milter *milter)
{
    milter->has_address = milter->in_message = false;
    *milter->login = '\0';
}

/* A host name, a family letter, a 16-bit port, an address. */
static void read_connection(Milter *milter, Span data)
{
    take_string(&data);
    forget_client(milter);
    if (data.size < 3 || (data.data[0] != '4' && data.data[0] != '6'))
        return;
    data = span_skip(data, 3);
    Span address = take_string(&data);
    span_take(&address, "IPv6:");
    milter->has_address = address_parse(span_cut(&address, "%"), &milter->address);
}

/* `macros` are names and values. A name may be in braces. */
static void read_macro(Span macros, const char *wanted, Text value)
{
    while (macros.size > 0 && value.size == 0) {
        Span name = take_string(&macros);
        const Span given = take_string(&macros);
        span_take(&name, "{");
        if (span_is(span_cut(&name, "}"), wanted))
            text_add_span(&value, given);
    }
}

/* They follow the letter of the command that they go with. */
static void read_macros(Milter *milter, Span data)
{
    if (data.size > 0 && data.data[0] == 'M')
        read_macro(span_skip(data, 1), "auth_authen", TEXT_ON(milter->login));
    else if (data.size > 0 && data.data[0] == 'E')
        read_macro(span_skip(data, 1), "i", TEXT_ON(milter->queue_id));
}

static Envelope envelope_of(const Milter *milter, const MailLink *link, Span path)
{
    Envelope envelope =
        envelope_make(link->plan->config, milter->has_address ? &milter->address : NULL,
                      *milter->login != '\0', span_of(milter->login), path);
    envelope.reports_acceptance = milter->sees_messages;
    return envelope;
}

static void begin_message(Milter *milter, Span sender)
{
    Text mailbox = TEXT_ON(milter->mailbox);
    text_add_span(&mailbox, sender);
    milter->in_message = milter->sees_messages;
    milter->recipients = milter->message_size = 0;
    *milter->queue_id = '\0';
}

/* A recipient, a header or a piece of the body, whose data is `size` bytes. */
static void count_step(Milter *milter, char command, size_t size)
{
    if (command == 'R')
        milter->recipients++;
    else /* a header has two NULs in place of its colon, space and CRLF */
        milter->message_size += size + (command == 'L' ? 2 : 0);
    if (!milter->sees_messages)
        milter->owed = CONTINUE;
}

/* The server's own checks are over by now. Only a milter after us could still reject it. */
static void end_message(Milter *milter, size_t last_piece, const Moment *moment)
{
    if (milter->in_message) {
        const Envelope envelope = envelope_of(milter, moment->link, span_of(milter->mailbox));
        envelope_accept(moment->link, &envelope,
                        (AcceptedMail){milter->recipients, milter->message_size + last_piece,
                                       span_of(milter->queue_id)},
                        moment->now);
    }
    milter->in_message = false;
    milter->owed = CONTINUE;
}

/* False while it is held; the packet then stays in the input. */
static bool answer_mail(Milter *milter, Span data, const Moment *moment)
{
    const MailLink *link = moment->link;
    Admission *admission = &milter->admission;
    const Span path = take_string(&data);
    if (!admission->held)
        milter->progress_at = moment->now + PROGRESS_EVERY;
    milter->in_message = false;
    Envelope envelope = envelope_of(milter, link, path);
    while (data.size > 0) {
        const uint64_t size = smtp_announced_size(take_string(&data));
        envelope.size = max_u64(envelope.size, size);
    }
    /* Stopping ends every hold, as if its time had come. */
    const uint64_t now = moment->stop_by && admission->held
                             ? max_u64(moment->now, admission->held_until)
                             : moment->now;
    const Verdict verdict = admission_ask(admission, link, envelope, now).verdict;
    if (verdict == VERDICT_ACCEPT)
        begin_message(milter, envelope.identity.mailbox);
    if (verdict != VERDICT_DELAY) {
        milter->owed = verdict == VERDICT_REJECT ? REFUSAL : CONTINUE;
        return true;
    }
    if (moment->now >= milter->progress_at) {
        if (link->plan->config->number[KEY_MilterProgress])
            buffer_add(&milter->dialogue->client.out, PROGRESS);
        milter->progress_at = moment->now + PROGRESS_EVERY;
    }
    milter->dialogue->deadline = min_u64(
        admission->held_until, admission->is_in_doubt ? moment->now + SECOND : milter->progress_at);
    return false;
}

/* `data` is as much of the packet's `size` bytes as fits in a buffer. False if it must wait. */
static bool handle(Milter *milter, char command, Span data, size_t size, const Moment *moment)
{
    switch (command) {
    case 'O':
        negotiate(milter, data);
        break;
    case 'D':
        read_macros(milter, data);
        break;
    case 'C':
        read_connection(milter, data);
        milter->owed = CONTINUE;
        break;
    case 'M':
        return answer_mail(milter, data, moment);
    case 'R':
    case 'L':
    case 'B':
        count_step(milter, command, size);
        break;
    case 'E':
        end_message(milter, size, moment);
        break;
    case 'A': /* the message is given up */
        milter->in_message = false;
        break;
    case 'K': /* another SMTP session follows */
        forget_client(milter);
        break;
    default:
        if (span_has(span_of("HTNU"), command))
            milter->owed = CONTINUE;
        else
            milter->dialogue->over = true; /* 'Q' is quit */
    }
    return true;
}

/* A mail server that tires of a hold sends an abort, and expects no answer any more. */
static bool is_withdrawn(Span after)
{
    return after.size >= HEADER_SIZE && span_has(span_of("AQK"), after.data[HEADER_SIZE - 1]);
}

static void lose_hold(Milter *milter, const MailLink *link)
{
    link->activity->front_ends[FRONT_END_MILTER].lapses[LAPSE_HUNG_UP] += milter->admission.held;
    admission_abandon(&milter->admission, link);
}

static bool take_packet(Milter *milter, const Moment *moment)
{
    Dialogue *dialogue = milter->dialogue;
    const Span input = buffer_span(&dialogue->client.in);
    if (input.size < HEADER_SIZE)
        return false;
    const size_t size = (size_t)read_u32(input.data) + 4;
    if (size < HEADER_SIZE || size > PACKET_MOST) {
        dialogue->over = true;
        return false;
    }
    const size_t seen = min_u64(size, BUFFER_SIZE);
    if (input.size < seen)
        return false;
    const bool withdrawn = is_withdrawn(span_skip(input, min_u64(size, input.size)));
    const Span data = {input.data + HEADER_SIZE, seen - HEADER_SIZE};
    if ((milter->admission.held && withdrawn) ||
        !handle(milter, input.data[HEADER_SIZE - 1], data, size - HEADER_SIZE, moment)) {
        if (!withdrawn)
            return false;
        admission_note_impatience(&milter->admission, moment->now);
        lose_hold(milter, moment->link);
    }
    milter->to_skip = size;
    dialogue->deadline = moment->now + SILENCE_MOST;
    return true;
}

/* True once the packet is behind us and answered. */
static bool finish_packet(Milter *milter)
{
    Wire *wire = &milter->dialogue->client;
    const size_t skipped = min_u64(milter->to_skip, buffer_span(&wire->in).size);
    wire->in.start += skipped;
    milter->to_skip -= skipped;
    if (milter->to_skip == 0 && milter->owed.size > 0) {
        buffer_add(&wire->out, milter->owed);
        milter->owed.size = 0;
    }
    return milter->to_skip == 0;
}

void milter_run(Milter *milter, const Moment *moment)
{
    Dialogue *dialogue = milter->dialogue;
    const Wire *wire = &dialogue->client;
    while (!dialogue->over && finish_packet(milter) && buffer_room(&wire->out) >= REFUSAL.size &&
           take_packet(milter, moment))
        ;
    dialogue->in_bulk = milter->in_message;
    if (moment->stop_by) /* it is we who leave */
        admission_abandon(&milter->admission, moment->link);
    if (wire->ended && milter->admission.held)
        admission_note_impatience(&milter->admission, moment->now);
    if (moment->now >= dialogue->deadline || moment->stop_by ||
        (wire->ended && buffer_is_empty(&wire->out)))
        dialogue->over = true;
}

void milter_open(Milter *milter, Dialogue *dialogue, const Moment *moment)
{
    *milter = (Milter){.dialogue = dialogue, .admission = admission_at_milter()};
    dialogue->deadline = moment->now + SILENCE_MOST;
}

void milter_close(Milter *milter, const MailLink *link)
{
    lose_hold(milter, link);
}
