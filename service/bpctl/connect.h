/* The part of `bpctl setup` that changes the mail server: --connect and --disconnect. */
#pragma once

#include "service/bpctl/commands.h"

/* Each shows the change and asks before making it. `config` is the one that set-up has written. */
Exit connect_server(const Arguments *arguments, const Installation *found, const Config *config);
Exit disconnect_server(const Arguments *arguments, const Installation *found, const Config *config);
