/* An SMTP server's reply, read from bytes as they arrive. */
#pragma once

#include "config/base/text.h"

/* A reply that goes on for longer is taken for something other than SMTP. */
enum { MAILER_REPLY_MOST = 65536 };

/* Zero it before each reply. */
typedef struct {
    unsigned code;
    /* The code, then the lines' texts joined by spaces. It is printable ASCII, with ? for any other
       byte, and what does not fit is dropped. */
    char text[512];

    /* The reader's own. */
    size_t text_size;
    size_t bytes_read;
    char line[512];
    size_t line_size;
} MailerReply;

typedef enum { MAILER_REPLY_PARTIAL, MAILER_REPLY_WHOLE, MAILER_REPLY_BAD } MailerReplyState;

/* Moves `input` past what belongs to this reply. Call it again only after MAILER_REPLY_PARTIAL. */
MailerReplyState mailer_reply_read(MailerReply *reply, Span *input);
