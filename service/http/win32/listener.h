/* Keeps the URL of HttpListen registered with HTTP.sys, and says so as FAULT_HTTP when it cannot.
 */
#pragma once

#include "service/http/win32/receiver.h"

/* Call when the settings are new, always with the same arguments. */
void http_listener_update(const CoreLink *core, HttpHandler *handler);
