/* The monitoring systems that `check` can write for. */
#pragma once

#include "service/bpctl/ask.h"

typedef struct {
    Health health;
    const char *causes;   /* on one line, with no control characters */
    const Report *status; /* NULL after wrong usage, or if the service did not answer */
} CheckResult;

/* Each prints the result, and returns the exit code that its system expects. */
Exit check_print_nagios(const CheckResult *result);
Exit check_print_prtg(const CheckResult *result);
Exit check_print_checkmk(const CheckResult *result);
