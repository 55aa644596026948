/* The call that tells Healthchecks.io or Uptime Kuma that the service lives, and how mail is. */
#pragma once

#include "service/alerts/webhook.h"

void heartbeat_write(const Alert *alert, const char *url, WebRequest *request);
