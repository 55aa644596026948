#include "monitor/space/win32/walk.h"
#include "monitor/wording/outcome_words.h"
#include "service/bpctl/ask.h"
#include "service/bpctl/output.h"
#include "service/bpctl/space_report.h"

#include <inttypes.h>
#include <string.h>

enum { PROGRESS_WIDTH = 60 };

/* Adds the volume that most needs looking at, and a sentence on why. Prints why if it cannot. */
static Exit choose_volume(const Arguments *arguments, Text *volume, Text *why)
{
    Exit code;
    const Report *status = ask_report(arguments, REPORT_STATUS, &code);
    const ResourceReport *disk = status ? report_next_volume(status, NULL) : NULL;
    if (!disk) {
        complain("%sname the volume or folder, as in: bpctl space D:",
                 code == EXIT_FINE ? "the service has read no disk; " : "");
        return code == EXIT_FINE ? EXIT_NO : code;
    }
    text_add(volume, disk->volume);
    if (disk->level != LEVEL_NORMAL)
        text_format(why, "%s is under pressure: %s is %s", volume->data, disk->name,
                    level_names[disk->level]);
    else if (disk->medium_soon)
        text_format(why, "%s is filling: %s is forecast to reach Medium in %s", volume->data, disk->name,
                    duration_phrase(disk->medium_in_ms).text);
    else
        text_format(why, "No disk is under pressure. %s is the fullest that is watched",
                    volume->data);
    text_format(why, ", with %s free.",
                size_phrase(disk->free, ROUND_DOWN).text);
    return EXIT_FINE;
}

static void replace_console_line(const char *words)
{
    char buffer[2 * PROGRESS_WIDTH];
    Text line = TEXT_ON(buffer);
    text_format(&line, "\r%-*s\r", PROGRESS_WIDTH, words);
    write_standard(STD_ERROR_HANDLE, span_of(line.data));
}

static void show_progress(const SpaceTree *tree)
{
    char buffer[PROGRESS_WIDTH];
    Text words = TEXT_ON(buffer);
    text_format(&words, "Reading: %" PRIu64 " files, %s so far", tree->files,
                size_phrase(tree->bytes[SPACE_HELD], ROUND_DOWN).text);
    replace_console_line(words.data);
}

/* Returns a Win32 error code. */
static DWORD survey(const char *path, SpaceReport *report)
{
    DWORD mode;
    const bool on_console = GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode);
    report->has_backup_privilege = space_use_backup_privilege();
    DWORD error = space_walk(path, &report->tree, on_console ? show_progress : NULL);
    if (on_console)
        replace_console_line("");
    for (SpaceMeasure measure = 0; !error && measure < SPACE_MEASURE_COUNT; measure++)
        if (!story_tell(&report->tree, measure, &report->stories[measure]))
            error = ERROR_NOT_ENOUGH_MEMORY;
    return error;
}

static void complain_of_path(const char *path, DWORD error)
{
    char buffer[2 * PATH_SIZE];
    Text problem = TEXT_ON(buffer);
    text_add_line(&problem, span_of(path), PATH_SIZE);
    text_add(&problem, error == ERROR_DIRECTORY ? " is not a folder: " : " cannot be read: ");
    text_add_error(&problem, error);
    complain("%s", problem.data);
}

static Exit run_space(const Arguments *arguments)
{
    char buffers[2][PATH_SIZE];
    Text volume = TEXT_ON(buffers[0]);
    Text why = TEXT_ON(buffers[1]);
    SpaceReport report = {.period_ms = DAY, .chosen = why.data};
    const char *since = arguments->options[OPTION_SINCE];
    const char *path = arguments->operands[0];
    if (since && !span_to_duration(span_of(since), &report.period_ms))
        return misuse(arguments, "--since takes a length of time, such as 30m, 6h or 2d");
    if (path && !*path)
        return misuse(arguments, "the path is empty");
    if (path && strchr(path, '"'))
        return misuse(arguments, "the path has a quote in it; leave out the backslash before its "
                                 "closing quote");
    if (!path) {
        const Exit code = choose_volume(arguments, &volume, &why);
        if (code != EXIT_FINE)
            return code;
        path = volume.data;
    }
    report.tree.since = excess_u64(wall_clock_ms() / SECOND * SECOND, report.period_ms);
    const DWORD error = survey(path, &report);
    if (error)
        complain_of_path(path, error);
    else
        (arguments->options[OPTION_JSON] ? space_report_json : space_report_print)(&report);
    space_free(&report.tree);
    return error ? EXIT_NO : EXIT_FINE;
}

const Command command_space = {
    "space",
    run_space,
    0,
    1,
    WITH(SINCE) | WITH(JSON),
    "[PATH] [--since 24h] [--json]",
    "Shows what grew on the volume under pressure, or in PATH. Deletes nothing.",
    "bpctl space\n"
    "D: is under pressure: DatabaseDisk is High, with 5 MB free.\n"
    "D:\\ holds 95 MB in 3 files.\n"
    "\n"
    "Written in the last 1 d: 65 MB.\n"
    "This counts the whole size of each file changed in that time, not what it gained.\n"
    "     60 MB  D:\\inetpub\\logs\\LogFiles\\W3SVC1\n"
    "      5 MB  D:\\Queue\n"
    "..."};
