#include "monitor/trace/perfmon_cells.h"

#include "monitor/trace/numeral.h"

#include <inttypes.h>
#include <math.h>

/* Appends the leading digits to `value`, and returns how many there were. */
static size_t take_digits(Span *cell, double *value)
{
    size_t count = 0;
    for (; count < cell->size && is_digit(cell->data[count]); count++)
        *value = *value * 10 + (cell->data[count] - '0');
    *cell = span_skip(*cell, count);
    return count;
}

const char *perfmon_read_number(Span cell, char separator, PerfmonNumber *number)
{
    enum { DIGITS_MOST = 60, EXPONENT_MOST = 200, DIGITS_ENOUGH = 6 };
    const char *expected = "expected a number, with no unit and nothing between the thousands";
    Numeral it;
    if (!numeral_read(cell, NUMERAL_PLAIN, &it) || (it.decimal_mark == ',' && separator != ';') ||
        it.exponent > EXPONENT_MOST || it.exponent < -EXPONENT_MOST ||
        it.whole.size + it.decimals.size > DIGITS_MOST)
        return expected;
    double digits = 0;
    const size_t whole = take_digits(&it.whole, &digits);
    const size_t decimals = take_digits(&it.decimals, &digits);
    if (separator == ';' && it.decimal_mark == '.' && decimals == 3 && whole <= 3 &&
        it.exponent == 0 && digits >= 1000)
        return "in a file with semicolons, that point could be a decimal or separate thousands";
    const int power = (int)it.exponent - (int)decimals;
    if (power > 2 && whole + decimals < DIGITS_ENOUGH)
        return "a spreadsheet has dropped digits; use the log as it was written";
    const double scale = pow(10, power < 0 ? -power : power);
    const double value = power < 0 ? digits / scale : digits * scale;
    *number = (PerfmonNumber){it.is_negative ? -value : value, power < 0 ? 1 / scale : scale};
    return value < (double)(1024 * 1024 * TB) ? NULL : "that is too large";
}

static bool take_part(Span *cell, const char *before, uint64_t *number)
{
    return span_take(cell, before) && span_take_number(cell, number);
}

/* A spreadsheet may have dropped the seconds, or added AM or PM. */
static bool read_time_of_day(Span cell, uint64_t *ms)
{
    uint64_t hours, minutes, seconds = 0;
    double fraction = 0;
    if (!span_take_number(&cell, &hours) || !take_part(&cell, ":", &minutes) ||
        (span_take(&cell, ":") && !span_take_number(&cell, &seconds)))
        return false;
    if (span_take(&cell, ".") || span_take(&cell, ",")) {
        const size_t decimals = take_digits(&cell, &fraction);
        if (decimals > 9)
            return false;
        fraction = fraction * 1000 / pow(10, (double)decimals);
    }
    cell = span_trim(cell);
    if (hours >= 1 && hours <= 12 && (span_is(cell, "AM") || span_is(cell, "PM")))
        hours = hours % 12 + (span_is(cell, "PM") ? 12 : 0);
    else if (cell.size > 0)
        return false;
    *ms = hours * HOUR + minutes * MINUTE + seconds * SECOND + (uint64_t)fraction;
    return hours < 24 && minutes < 60 && seconds < 60;
}

const char *perfmon_read_time(Span cell, uint64_t *time)
{
    const char *expected = "expected a time as MM/dd/yyyy HH:mm:ss, with the month first";
    uint64_t first, year, month, day, ms;
    if (!span_take_number(&cell, &first))
        return expected;
    if (span_starts(cell, ":"))
        return "a spreadsheet has dropped the date; use the log as it was written";
    if (take_part(&cell, "/", &day) && take_part(&cell, "/", &year))
        month = first;
    else if (first > 31 && take_part(&cell, "-", &month) && take_part(&cell, "-", &day))
        year = first;
    else
        return expected;
    char buffer[96];
    Text midnight = TEXT_ON(buffer);
    text_format(&midnight, "%" PRIu64 "-%" PRIu64 "-%" PRIu64 "T0:0:0Z", year, month, day);
    span_take(&cell, "T");
    /* From 1971, so that no bias leads to a time before 1970. */
    if (year <= 1970 || !span_to_time(span_of(buffer), time) ||
        !read_time_of_day(span_trim(cell), &ms))
        return expected;
    *time += ms;
    return NULL;
}

bool perfmon_read_bias(Span cell, int64_t *bias)
{
    size_t open = cell.size;
    while (open > 0 && cell.data[open - 1] != '(')
        open--;
    Span rest = span_skip(cell, open);
    const bool is_east = span_take(&rest, "-");
    uint64_t minutes;
    const bool is_there =
        span_take_number(&rest, &minutes) && span_is(rest, ")") && minutes <= DAY / MINUTE;
    *bias = !is_there ? 0 : is_east ? -(int64_t)minutes : (int64_t)minutes;
    return is_there;
}
