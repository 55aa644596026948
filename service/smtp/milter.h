/* The milter protocol, versions 2 to 6, as a pure state machine. */
#pragma once

#include "service/link/admission.h"
#include "service/smtp/dialogue.h"
#include "service/smtp/sasl.h"

typedef struct {
    Dialogue *dialogue;
    Admission admission;
    Address address;
    bool has_address;
    char login[SASL_NAME_SIZE];   /* "" unless the sender has logged in */
    bool sees_messages;           /* the server sends the recipients and the content */
    bool in_message;              /* one that we let pass is under way */
    char mailbox[SASL_NAME_SIZE]; /* its sender */
    char queue_id[32];            /* with which Postfix names its file */
    uint64_t recipients;
    uint64_t message_size;
    size_t to_skip;       /* what is left of a packet that has been dealt with */
    Span owed;            /* its reply, sent once it has all arrived */
    char options[17];     /* the reply to the negotiation */
    uint64_t progress_at; /* during a hold */
} Milter;

void milter_open(Milter *milter, Dialogue *dialogue, const Moment *moment);
/* Does all that can be done with the bytes and the room that there are. */
void milter_run(Milter *milter, const Moment *moment);
/* Call once, however the session ended. */
void milter_close(Milter *milter, const MailLink *link);
