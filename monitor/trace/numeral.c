#include "monitor/trace/numeral.h"

static Span take_digits(Span *rest)
{
    Span digits = {rest->data, 0};
    while (digits.size < rest->size && is_digit(rest->data[digits.size]))
        digits.size++;
    *rest = span_skip(*rest, digits.size);
    return digits;
}

/* Takes the groups that follow a number's first. The last has three digits; the others may have
   two, as in India. False if the mark goes on with something else. */
static bool take_groups(Span *rest, Numeral *numeral)
{
    /* The last three are the no-break space, the narrow one, and the curly apostrophe. */
    static const char *const marks[] = {",",           ".", " ", "'", "\xc2\xa0", "\xe2\x80\xaf",
                                        "\xe2\x80\x99"};
    const char *mark = NULL;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        mark = span_starts(*rest, marks[i]) ? marks[i] : mark;
    for (Span ahead = *rest; mark && span_take(&ahead, mark); numeral->groups++) {
        const Span group = take_digits(&ahead);
        if (group.size != 3 && !(group.size == 2 && *mark == ',' && span_starts(ahead, mark)))
            return numeral->groups == 0;
        numeral->group_mark = span_of(mark);
        numeral->whole.size += rest->size - ahead.size;
        *rest = ahead;
    }
    return true;
}

bool numeral_read(Span cell, NumeralForm form, Numeral *numeral)
{
    *numeral = (Numeral){.is_negative = span_take(&cell, "-"), .decimals = {"", 0}};
    numeral->whole = take_digits(&cell);
    if (cell.size == 0)
        return numeral->whole.size > 0;
    uint64_t number;
    if (form == NUMERAL_GROUPED && numeral->whole.size <= 3 && !span_has(cell, 'E') &&
        !span_has(cell, 'e') && span_to_number(numeral->whole, &number) && number > 0 &&
        !take_groups(&cell, numeral))
        return false;
    if (span_starts(cell, ".") || span_starts(cell, ",")) {
        numeral->decimal_mark = *cell.data;
        cell = span_skip(cell, 1);
        numeral->decimals = take_digits(&cell);
    }
    numeral->has_exponent = span_take(&cell, "E");
    if (numeral->has_exponent) {
        const bool is_small = !span_take(&cell, "+") && span_take(&cell, "-");
        if (!span_take_number(&cell, &number))
            return false;
        numeral->exponent = (is_small ? -1 : 1) * (int64_t)min_u64(number, INT32_MAX);
    }
    return cell.size == 0 && numeral->whole.size + numeral->decimals.size > 0;
}
