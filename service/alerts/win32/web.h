/* One HTTP request, through WinHTTP, which has the machine's proxy and certificates. It blocks. */
#pragma once

#include "config/win32/system.h"
#include "service/alerts/webhook.h"

typedef struct {
    DWORD status;
    uint64_t retry_after_ms;
    char words[512]; /* the start of a refusal's body */
} WebReply;

/* Ends within `timeout_ms`, however slowly the server answers. Returns a Win32 error code. */
DWORD web_send(const WebRequest *request, uint64_t timeout_ms, WebReply *reply);
void web_add_error(Text *text, DWORD error);
