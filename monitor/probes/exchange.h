/* Whether Exchange is on this machine, and whether its transport service runs. */
#pragma once

#include "config/win32/system.h"

typedef struct {
    uint32_t major, minor, build, revision; /* 0 where the registry does not say */
    const char *product;                    /* such as "Exchange 2019" */
    char path[PATH_SIZE];                   /* the install folder, as Exchange's setup wrote it */
} ExchangeInstall;

/* True only with both Exchange's setup key and its transport service: the management tools alone
   have the key. */
bool exchange_discover(ExchangeInstall *install);
/* The same, giving the path of Exchange's own config. */
bool exchange_find_config(Path *config);

/* Sets `started`, in Unix ms, to when the transport service last started, or to 0 if it is not
   running. Returns a Win32 error code. Can block. */
DWORD exchange_transport_started(uint64_t *started);
