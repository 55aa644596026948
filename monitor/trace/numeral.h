/* A number in a cell, taken apart. What it may be, and what a doubtful mark means, is for the
   reader of each format to judge. */
#pragma once

#include "config/base/text.h"

typedef struct {
    bool is_negative;
    Span whole;    /* its digits, with any marks between the thousands */
    size_t groups; /* of digits after the first */
    Span group_mark;
    char decimal_mark; /* 0 if there is none */
    Span decimals;
    bool has_exponent;
    int64_t exponent;
} Numeral;

typedef enum { NUMERAL_PLAIN, NUMERAL_GROUPED } NumeralForm;

/* False unless the cell is a numeral and nothing else. With NUMERAL_GROUPED, a point or comma
   before exactly three digits is taken to part thousands. */
bool numeral_read(Span cell, NumeralForm form, Numeral *numeral);
