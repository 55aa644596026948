#include "monitor/trace.h"
#include "tests/unit/check.h"

#define DISK "Time,LogDiskSize,LogDiskFree\n"

/* The result of the last line, which has no ending. */
static TraceResult read_all(const char *csv, TraceRow *row, Text *message)
{
    TraceReader reader = {0};
    TraceResult result = TRACE_NO_ROW;
    for (Span rest = span_of(csv); rest.size > 0;) {
        const Span line = span_cut(&rest, "\n");
        text_truncate(message, 0);
        result = trace_read_line(&reader, line, rest.size > 0, row, message);
    }
    return result;
}

TEST(what_a_spreadsheet_saves_is_read)
{
    static const char *const cases[] = {DISK "\nt,100,30", "LogDiskSize,LogDiskFree\n100,30",
                                        "sep=;\nlogdiskfree;Log Disk Size;time\n30,00;100;t",
                                        "\"LogDiskSize\",Time,LogDiskFree\n\"100\",\"a,b\",30",
                                        DISK "t,1,1\n" DISK "t,100,30"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TraceRow row = {0};
        Text message = SCRATCH(512);
        assert_row(read_all(cases[i], &row, &message) == TRACE_ROW, cases[i]);
        assert_int_equal(row.sample.readings[LOG_DISK].amount, 70);
        assert_int_equal(row.sample.readings[LOG_DISK].size, 100);
    }
}

TEST(faults_are_named)
{
    static const struct {
        const char *csv;
        TraceResult result;
        const char *message;
    } cases[] = {
        {DISK "t,1.07E+11,1", TRACE_ERROR, "scientific notation"},
        {DISK "t,1,2", TRACE_ERROR, "more than the size"},
        {DISK "1", TRACE_ERROR, "has 1 cells"},
        {"LogDiskSize", TRACE_ERROR, "needs a column LogDiskFree"},
        {"Time,time", TRACE_ERROR, "two columns"},
        {"Time,PhysicalMemoryLoad\nt,101", TRACE_ERROR, "0 to 100"},
        {"Time,Batch", TRACE_WARNING, "unknown column Batch"},
        {"Level,Kind\nHigh,inter", TRACE_WARNING, "cut short"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TraceRow row;
        Text message = SCRATCH(512);
        assert_row(read_all(cases[i].csv, &row, &message) == cases[i].result, cases[i].csv);
        assert_has(message.data, cases[i].message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_spreadsheet_saves_is_read),
        cmocka_unit_test(faults_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
