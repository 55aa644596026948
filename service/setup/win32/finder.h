/* Looking for mail servers on this machine. It only reads. */
#pragma once

#include "service/setup/servers.h"

/* False if that server is not installed here. */
bool finder_find(const MailServer *server, Installation *found);
/* Chooses the one server to guard. `name` and `queue` are what the admin said, or NULL. With no
   server or several it returns false, and `problem` says what to type. */
bool finder_choose(const char *name, const char *queue, Installation *found, Text *problem);
