/* A path, out of the text in which another program keeps it. Each adds nothing if it finds none. */
#pragma once

#include "config/base/text.h"

/* The folder of the program that a service's command line runs, with or without quotes. */
void told_program_folder(Span command_line, Text *path);
/* The value of --config, given with = or with a space. */
void told_config_argument(Span command_line, Text *path);
/* The first quoted value that follows `name` and a colon, as in JSON, or an equals sign, as in XML.
 */
void told_quoted(Span settings, const char *name, Text *path);
