/* Which names a request may ask for us by. A web page can point its own name at this machine (DNS
   rebinding) and so read what we serve, but its requests then carry that name as their Host. */
#pragma once

#include "config/base/text.h"

/* True for a Host header that is missing, or is an address, localhost, or in one of the two lists,
   whose names are parted by commas. */
bool http_host_is_ours(Span header, const char *own_names, const char *listed_names);
