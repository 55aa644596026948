/* SMTP's lines, read so that no server could read them another way. */
#pragma once

#include "config/base/smtp_reply.h"

typedef enum {
    VERB_OTHER,     /* passed on */
    VERB_MALFORMED, /* a server might take it for another command, or for two */
    VERB_FORBIDDEN, /* would lend the gate's address, or change the protocol unseen */
    VERB_HELO,
    VERB_EHLO,
    VERB_MAIL,
    VERB_RCPT,
    VERB_DATA,
    VERB_BDAT,
    VERB_RSET,
    VERB_QUIT,
    VERB_AUTH,
    VERB_STARTTLS,
} Verb;

/* If `input` holds a whole line, gives it without its CRLF or LF and returns its size with that.
   Otherwise 0. */
size_t smtp_line(Span input, Span *line);

/* `argument` receives what follows the verb; for MAIL and RCPT, what follows the colon. */
Verb smtp_verb(Span line, Span *argument);

/* What follows the path in the argument of MAIL or RCPT. */
Span smtp_parameters(Span argument);
/* The most that a lenient server could take SIZE= to mean: its leading digits, the greatest if it
   is repeated, and UINT64_MAX if it overflows. 0 if there is none; syntax is the server's to judge.
 */
uint64_t smtp_announced_size(Span parameters);

/* Reads BDAT's argument. */
bool smtp_chunk(Span argument, uint64_t *size, bool *is_last);

/* The last two bytes of a message so far. */
typedef struct {
    char bytes[2];
} DataTail;

#define DATA_START ((DataTail){{'\r', '\n'}})

typedef enum {
    DATA_GOES_ON,
    DATA_ENDS,
    DATA_IN_DOUBT, /* a dot line with a bare CR or LF: some servers end the message there */
} DataResult;

/* Sets *size to how much of `input` may be passed on, which includes the final dot line and never
   any of one in doubt. A dot that cannot be judged yet is left for the next call. */
DataResult smtp_scan_data(DataTail *tail, Span input, size_t *size);
