#include "config/win32/system.h"
#include "monitor/wording/report_formats.h"
#include "service/bpctl/ask.h"
#include "service/bpctl/output.h"

static bool save(const char *path, const Text *text)
{
    DWORD error = file_replace(path, (Span){text->data, text->size});
    /* Windows will not replace a file while the exporter is reading it. */
    for (int retry = 0;
         retry < 10 && (error == ERROR_ACCESS_DENIED || error == ERROR_SHARING_VIOLATION);
         retry++) {
        Sleep(50);
        error = file_replace(path, (Span){text->data, text->size});
    }
    if (error) {
        char buffer[256];
        Text why = TEXT_ON(buffer);
        text_add_error(&why, error);
        complain("cannot write %s: %s", path, why.data);
    }
    return !error;
}

static Exit run_metrics(const Arguments *arguments)
{
    static char buffer[METRICS_SIZE];
    Text text = TEXT_ON(buffer);
    Exit code;
    /* Without the service the file is replaced all the same, or it would go on saying Normal. */
    report_write_metrics(ask_report(arguments, REPORT_STATUS, &code), &text);
    if (!arguments->options[OPTION_OUTPUT])
        out("%s", text.data);
    else if (!save(arguments->options[OPTION_OUTPUT], &text))
        return EXIT_NO;
    return code;
}

const Command command_metrics = {
    "metrics",
    run_metrics,
    0,
    0,
    WITH(OUTPUT),
    "[--output FILE]",
    "Writes the status as Prometheus text. A file is replaced in one step.",
    "bpctl metrics\n"
    "# HELP backpressure_up Whether the service answered.\n"
    "# TYPE backpressure_up gauge\n"
    "backpressure_up 1\n"
    "..."};
