#include "service/smtp/backend_replies.h"

static bool mentions(Span text, const char *word)
{
    for (; text.size > 0; text = span_skip(text, 1))
        if (span_starts(text, word))
            return true;
    return false;
}

/* By RFC 3463, these classes are about the address, the mailbox, the protocol or policy. */
static bool blames_the_message(Span text)
{
    return span_take(&text, "4.") && text.size > 0 && span_has(span_of("12567"), *text.data);
}

void backend_replies_add(BackendReplies *replies, const ReplyLine *reply, uint64_t now)
{
    if (reply->code / 100 == 2) {
        replies->queued++;
        replies->failures_in_a_row = replies->deferrals_in_a_row = 0;
    }
    if (reply->code / 100 != 4)
        return;
    replies->deferred++;
    if (mentions(reply->text, "greylist") || mentions(reply->text, "graylist"))
        return;
    replies->deferred_at = now;
    replies->deferrals_in_a_row++;
    replies->failures_in_a_row += !blames_the_message(reply->text);
}

void backend_replies_note_tunnel(BackendReplies *replies)
{
    /* Where good mail comes by TLS, the clear text is mostly spam that is rightly deferred. */
    replies->deferrals_in_a_row = replies->failures_in_a_row;
}
