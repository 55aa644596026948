/* One line of an SMTP server's reply. */
#pragma once

#include "config/base/text.h"

typedef struct {
    unsigned code;
    bool is_last;
    Span text;
} ReplyLine;

/* `line` lacks its ending. False if it does not start with a reply code. */
bool smtp_reply_line(Span line, ReplyLine *reply);
