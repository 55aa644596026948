/* bpctl's commands, and what they are given. */
#pragma once

#include "config/config.h"
#include "service/client/backpressure.h"

typedef enum { EXIT_FINE = 0, EXIT_NO = 1, EXIT_MISUSE = 2, EXIT_UNREACHABLE = 3 } Exit;

typedef enum {
    OPTION_PIPE,
    OPTION_JSON,
    OPTION_CSV,
    OPTION_DOMAIN,
    OPTION_TTL,
    OPTION_NAME,
    OPTION_CONFIG,
    OPTION_AGAINST,
    OPTION_SINCE,
    OPTION_OUTPUT,
    OPTION_FOR,
    OPTION_CANCEL,
    OPTION_COUNT
} Option;

typedef struct {
    const char *command;
    const char *operands[2];
    const char *options[OPTION_COUNT]; /* NULL if not given; "" for a switch */
} Arguments;

Exit command_status(const Arguments *arguments);
Exit command_watch(const Arguments *arguments);
Exit command_decide(const Arguments *arguments);
Exit command_report(const Arguments *arguments);
Exit command_reload(const Arguments *arguments);
Exit command_config(const Arguments *arguments);
Exit command_simulate(const Arguments *arguments);
Exit command_explain(const Arguments *arguments);
Exit command_history(const Arguments *arguments);
Exit command_override(const Arguments *arguments);
Exit command_metrics(const Arguments *arguments);
/* These two return Nagios's codes. */
Exit command_check(const Arguments *arguments);
Exit check_unknown(const char *why);

/* Prints the problem and where to find help. */
Exit misuse(const Arguments *arguments, const char *format, ...) PRINTF_LIKE(2, 3);

/* Loads the named file, or with NULL the one beside bpctl. Prints why if it returns NULL. */
Config *load_config(const char *path);
/* Prints each of a config's warnings or errors. */
void complain_of(const char *label, const Messages *messages);
