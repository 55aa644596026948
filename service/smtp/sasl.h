/* The user's name in an SMTP login that the gate passes on in clear text. */
#pragma once

#include "config/base/text.h"

/* RFC 5321 allows a mailbox of 254 bytes. */
enum { SASL_NAME_SIZE = 256 };

typedef struct SaslMechanism SaslMechanism;

/* All zeros at first. It never holds a password. */
typedef struct {
    const SaslMechanism *awaited; /* the next line has the name; NULL if none will */
    char name[SASL_NAME_SIZE];    /* "" if the mechanism is not PLAIN, LOGIN or CRAM-MD5 */
} SaslLogin;

/* `argument` is what follows AUTH. */
void sasl_begin(SaslLogin *login, Span argument);
/* Each further line of the client's, or as much of its start as there is. */
void sasl_respond(SaslLogin *login, Span line);
