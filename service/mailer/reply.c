#include "service/mailer/reply.h"

#include "config/base/smtp_reply.h"

static void keep(MailerReply *reply, Span bytes)
{
    for (size_t i = 0; i < bytes.size && reply->text_size + 1 < sizeof reply->text; i++) {
        const char c = bytes.data[i];
        reply->text[reply->text_size++] = (char)(is_control(c) || (unsigned char)c > '~' ? '?' : c);
    }
}

static MailerReplyState take_line(MailerReply *reply, Span bytes)
{
    ReplyLine line;
    if (!smtp_reply_line(bytes, &line) || (reply->code != 0 && line.code != reply->code) ||
        (bytes.size > 3 && !span_has(span_of(" -"), bytes.data[3])))
        return MAILER_REPLY_BAD;
    if (reply->code == 0)
        keep(reply, (Span){bytes.data, 3});
    reply->code = line.code;
    keep(reply, span_of(bytes.size > 3 ? " " : ""));
    keep(reply, line.text);
    return line.is_last ? MAILER_REPLY_WHOLE : MAILER_REPLY_PARTIAL;
}

static MailerReplyState take_byte(MailerReply *reply, char c)
{
    /* A server that does not speak SMTP may never end its line. */
    if (++reply->bytes_read > MAILER_REPLY_MOST || (reply->line_size < 3 && !is_digit(c)))
        return MAILER_REPLY_BAD;
    if (c == '\n') {
        const Span line = {reply->line, reply->line_size};
        reply->line_size = 0;
        return take_line(reply, line);
    }
    if (c != '\r' && reply->line_size < sizeof reply->line)
        reply->line[reply->line_size++] = c;
    return MAILER_REPLY_PARTIAL;
}

MailerReplyState mailer_reply_read(MailerReply *reply, Span *input)
{
    MailerReplyState state = MAILER_REPLY_PARTIAL;
    for (; state == MAILER_REPLY_PARTIAL && input->size > 0; *input = span_skip(*input, 1))
        state = take_byte(reply, input->data[0]);
    return state;
}
