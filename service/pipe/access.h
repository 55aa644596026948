/* Who may change the service's state. Every doubt is a refusal. */
#pragma once

#include "monitor/snapshot.h"

#include <windows.h>

enum { WRITERS_MOST = 64 };

typedef struct {
    DWORD words[SECURITY_MAX_SID_SIZE / sizeof(DWORD)];
} SidBuffer;

typedef struct {
    SidBuffer sids[WRITERS_MOST + 2];
    size_t count;
    char problem[NOTE_SIZE]; /* empty if every name was understood */
} Writers;

/* SYSTEM, Administrators, and the accounts, groups or SIDs in the list. It may wait for a domain
   controller. */
void writers_resolve(Writers *writers, const char *list);
/* `token` is an impersonation token. Without elevation Administrators is deny-only in it, and
   does not count. */
bool token_is_writer(HANDLE token, const Writers *writers);
/* The token of whoever last wrote to the pipe, which the caller closes; or NULL. */
HANDLE pipe_client_token(HANDLE pipe);
/* Adds that client's SID, or "unknown". Its name could take a domain controller to find. */
void pipe_client_sid(HANDLE pipe, Text *text);
