/* A config that has gone missing under a running service, whose settings only it may still have. */
#pragma once

#include "monitor/wording/report.h"
#include "service/setup/win32/draft.h"

/* True if the service with that status reads the file, or would if it had no errors. */
bool service_uses_config(const Report *status, const char *path);
/* True, with the cure in `problem`, if writing the draft would cost the service its settings.
   `status` is NULL if no service answers. */
bool draft_would_wipe_service(const Draft *draft, const Report *status, Text *problem);
