/* Haraka's config\plugins, which names a plug-in on each line. */
#pragma once

#include "service/setup/handler_file.h"

/* The data of each result is NULL if memory runs out. */

/* A list that has ours already comes back unchanged. */
Bytes plugin_list_connect(Span list);
/* Takes out every line that names ours, and leaves all other bytes. */
Bytes plugin_list_disconnect(Span list);
