/* Counts what the server behind the gate does with each message. */
#pragma once

#include "config/base/smtp_reply.h"
#include "monitor/rules/activity.h"

/* `reply` has ended a message: it took it, or turned it down at MAIL, RCPT, DATA or its end. */
void backend_replies_add(BackendReplies *replies, const ReplyLine *reply, uint64_t now);
/* A TLS session has begun, whose messages the server may be taking unseen. */
void backend_replies_note_tunnel(BackendReplies *replies);
