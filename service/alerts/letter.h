/* An alert as a mail message. */
#pragma once

#include "service/alerts/alert.h"

/* Adds the message, in ASCII with CRLF and with no line that starts with a dot. `from`, and each of
   `to`, which has commas between them, must pass mailer_mailbox_is_plain. `serial` makes the
   Message-ID unique among alerts of one moment. */
void letter_write(const Alert *alert, const char *from, const char *to, uint64_t serial,
                  Text *letter);
/* Adds the alert's first line as a header's value, in ASCII. `fold` goes between its encoded words.
 */
void letter_add_headline(const Alert *alert, const char *prefix, const char *fold, Text *header);
