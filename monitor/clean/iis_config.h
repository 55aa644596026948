/* Where IIS writes its logs, by applicationHost.config. */
#pragma once

#include "config/config.h"

typedef void FolderHandler(void *context, const char *folder);

/* Gives `handler` the log folder of each site and each central log. If the file is not well-formed,
   it gives none, and adds the line and the cause to `why`. */
void iis_config_read(const ConfigIo *io, Span bytes, FolderHandler *handler, void *context,
                     Text *why);
