#include "monitor/trace/trace_number.h"

#include "monitor/trace/numeral.h"

/* Excel rounds to at most 6 digits when it chooses an exponent, and printf and R to 7. A writer
   that gave more than that has dropped only zeros. */
enum { ROUNDED_DIGITS_MOST = 7 };

static const char NOT_WHOLE[] = "expected a whole number with no unit, or none, failed, n/a or "
                                "an empty cell";
static const char TOO_LARGE[] = "that is too large; the most is 18446744073709551615";

/* Passes over the marks between thousands. False if the number overflows. */
static bool append_digits(uint64_t *number, Span digits)
{
    for (size_t i = 0; i < digits.size; i++) {
        if (!is_digit(digits.data[i]))
            continue;
        const unsigned digit = (unsigned)(digits.data[i] - '0');
        if (*number > (UINT64_MAX - digit) / 10)
            return false;
        *number = *number * 10 + digit;
    }
    return true;
}

static bool all_zeros(Span digits)
{
    while (span_take(&digits, "0"))
        continue;
    return digits.size == 0;
}

static const char *apply_exponent(const Numeral *it, uint64_t *number)
{
    uint64_t exponent = (uint64_t)it->exponent;
    if (exponent > it->decimals.size && it->whole.size + it->decimals.size <= ROUNDED_DIGITS_MOST)
        return "a spreadsheet rounded it into scientific notation. Go back to the original, and "
               "format the column as Number before saving";
    const Span moved = {it->decimals.data, (size_t)min_u64(exponent, it->decimals.size)};
    if (!all_zeros(span_skip(it->decimals, moved.size)))
        return NOT_WHOLE;
    if (!append_digits(number, moved))
        return TOO_LARGE;
    for (exponent -= moved.size; exponent > 0 && *number > 0; exponent--)
        if (!append_digits(number, span_of("0")))
            return TOO_LARGE;
    return NULL;
}

const char *trace_number_read(Span cell, char *thousands, uint64_t *number)
{
    Numeral it;
    *number = 0;
    if (!numeral_read(cell, NUMERAL_GROUPED, &it) || it.is_negative || it.whole.size == 0 ||
        it.exponent < 0)
        return NOT_WHOLE;
    if (!append_digits(number, it.whole))
        return TOO_LARGE;
    if (it.has_exponent)
        return apply_exponent(&it, number);
    if (!all_zeros(it.decimals))
        return NOT_WHOLE;
    if (it.groups > 0 && span_has(span_of(",."), *it.group_mark.data)) {
        if (it.groups == 1 && it.decimals.size == 0 && *it.group_mark.data != *thousands)
            return "that mark could be a decimal point or a thousands separator. Format the column "
                   "as Number, with neither, before saving";
        *thousands = *it.group_mark.data;
    }
    return NULL;
}
