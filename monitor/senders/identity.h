/* Who a message is from, and the names by which an admin picks out a sender. */
#pragma once

#include "config/base/address.h"

/* The envelope sender of a bounce. */
#define NULL_SENDER "<>"

/* All zeros knows nothing. */
typedef struct {
    Span login;   /* empty unless the sender has logged in */
    Span mailbox; /* the envelope sender, without brackets; or NULL_SENDER; empty if not known */
    bool has_address;
    Address address;
    /* The mail server cannot tell whether the password was right, so the login is only a claim. */
    bool login_is_unverified;
} Identity;

/* In the order in which they are taken to be a message's sender. */
typedef enum { NAME_LOGIN, NAME_MAILBOX, NAME_ADDRESS, NAME_KIND_COUNT } NameKind;

typedef struct {
    const char *id;    /* on the pipe and in JSON */
    const char *words; /* for people */
} NameKindInfo;

extern const NameKindInfo name_kinds[NAME_KIND_COUNT];

enum { SENDER_NAME_MOST = 95 };

/* One of an identity's names, in lower case. An IPv6 address is named by its /64, since one
   computer can use all of that. */
typedef struct {
    uint64_t hash; /* of the whole name, which tells apart two that were cut alike */
    char text[SENDER_NAME_MOST + 1];
} SenderName;

/* False if the identity has no name of that kind. */
bool identity_name(const Identity *identity, NameKind kind, SenderName *name);
/* The letters A to Z count alike in either case. */
uint64_t name_hash(Span text);
bool sender_names_equal(const SenderName *a, const SenderName *b);
/* Adds a name for people to read. A stranger chose it, so all that could steer a display is "?". */
void sender_name_show(const SenderName *name, Text *text);

/* A WHO is an address or a network; @DOMAIN or *.DOMAIN; or else a login, an envelope sender or a
   domain, whichever it equals. NULL_SENDER is one such envelope sender. */
enum { WHO_MOST = 127 };

/* Adds what was typed or pasted, less invisible characters, enclosing quotes or brackets, and a
   prefix such as mailto: or a display name. NULL if that can name a sender; otherwise why not. */
const char *who_read(Span typed, Text *who);
/* The looser test for a WHO in a config or in blocks.txt, which must go on opening. NULL if it
   passes; otherwise why not. */
const char *who_fault(Span who);

/* Both see through what who_read drops, a mailbox's quoting, and the spellings of a domain. */
bool who_matches(Span who, const Identity *identity);
bool who_same(Span a, Span b);
