#include "config/installation.h"
#include "config/win32/system.h"
#include "monitor/wording/chart.h"
#include "service/bpctl/ask.h"
#include "service/bpctl/history_page.h"
#include "service/bpctl/output.h"
#include "service/bpctl/trace_file.h"

#include <inttypes.h>

typedef struct {
    bool csv;
    bool json;
    uint64_t since; /* Unix ms */
    uint64_t episodes;
    uint64_t foreign_rows;
    const TraceCatalog *catalog;
    RowClock clock;
    History history;
    Chart chart;
} Listing;

typedef enum { OVER, ONGOING } Progress;

static void json_episode(const Listing *listing, const Episode *episode, Progress progress)
{
    json_open(NULL, '{');
    json_string("began", time_phrase(episode->began).text);
    json_number("lasted_ms", episode->lasted_ms);
    json_string("peak", level_names[episode->peak]);
    json_number("refused_ms", episode->refused_ms);
    json_number("delayed_ms", episode->delayed_ms);
    json_open("resources", '[');
    for (size_t i = 0; i < listing->catalog->count; i++)
        if (episode->causes[i])
            json_string(NULL, listing->catalog->series[i].name);
    json_close(']');
    json_literal("ongoing", progress == ONGOING ? "true" : "false");
    json_number("unenforced_ms", episode->unenforced_ms);
    json_close('}');
}

static void print_episode(Listing *listing, const Episode *episode, Progress progress)
{
    if (episode->peak == LEVEL_NORMAL || episode->began + episode->lasted_ms < listing->since)
        return;
    if (listing->json) {
        json_episode(listing, episode, progress);
        return;
    }
    char buffer[RESOURCES_MOST * RESOURCE_NAME_SIZE];
    Text causes = TEXT_ON(buffer);
    for (size_t i = 0; i < listing->catalog->count; i++)
        if (episode->causes[i])
            text_join(&causes, " ", listing->catalog->series[i].name);
    const char *peak = level_names[episode->peak];
    if (listing->csv) {
        out("%s,%" PRIu64 ",%s,%" PRIu64 ",%" PRIu64 ",%s,%s,%" PRIu64 "\n",
            time_phrase(episode->began).text, episode->lasted_ms, peak, episode->refused_ms,
            episode->delayed_ms, causes.data, progress == ONGOING ? "true" : "false",
            episode->unenforced_ms);
        return;
    }
    if (listing->episodes++ == 0)
        out_coloured(
            BOLD, 0,
            "Began                 Lasted       Peak    Refused      Delayed      Resources\n");
    out("%s  %-13s", time_phrase(episode->began / SECOND * SECOND).text,
        duration_phrase(episode->lasted_ms).text);
    out_coloured(level_colour(peak), 8, peak);
    out("%-13s%-13s%s", duration_phrase(episode->refused_ms).text,
        duration_phrase(episode->delayed_ms).text, causes.data);
    if (episode->unenforced_ms > 0)
        out(" (not enforced for %s)", duration_phrase(episode->unenforced_ms).text);
    out("%s\n", progress == ONGOING ? " (not over at the last row)" : "");
}

static void on_row(void *context, const TraceRow *row)
{
    Listing *listing = context;
    listing->catalog = row->catalog;
    if (!row->has_record) {
        listing->foreign_rows++;
        return;
    }
    const uint64_t elapsed = row_clock_advance(&listing->clock, &row->sample, 0);
    const Episode ended = history_add(&listing->history, row, elapsed);
    print_episode(listing, &ended, OVER);
    if (row->sample.time >= listing->since)
        chart_add(&listing->chart, row, elapsed);
}

/* The record matters most when the service is down, so it is only asked if it answers. */
static bool find_record(const Arguments *arguments, Text *path)
{
    BpReply reply;
    if (arguments->operands[0])
        text_add(path, arguments->operands[0]);
    else if (ask_quietly(arguments, "status", &reply) == BP_OK)
        text_add(path, bp_get(&reply, "traces"));
    else if (!arguments->options[OPTION_PIPE])
        path_beside_program(path, STATE_FOLDER_NAME "\\" TRACES_FOLDER_NAME);
    return path->size > 0;
}

static void print_chart(const Listing *listing)
{
    char buffer[(RESOURCES_MOST + 2) * 160];
    Text chart = TEXT_ON(buffer);
    chart_draw(&listing->chart, &chart);
    if (chart.size == 0)
        out("Nothing was recorded in that time.\n");
    else
        out("%s\n%s", listing->episodes == 0 ? "No episodes of pressure.\n" : "", chart.data);
}

static Exit run_history(const Arguments *arguments)
{
    Listing listing = {.csv = arguments->options[OPTION_CSV],
                       .json = arguments->options[OPTION_JSON]};
    const bool html = arguments->options[OPTION_HTML];
    if (listing.csv + listing.json + html > 1)
        return misuse(arguments, "give only one of --csv, --json and --html");
    const char *since = arguments->options[OPTION_SINCE];
    uint64_t ago = UINT64_MAX;
    if (since && !span_to_duration(span_of(since), &ago))
        return misuse(arguments, "--since takes a length of time, such as 30m, 6h or 2d");
    listing.since = excess_u64(wall_clock_ms(), ago);

    char buffer[PATH_SIZE];
    Text path = TEXT_ON(buffer);
    if (!find_record(arguments, &path)) {
        complain("no service with a record answers on that pipe; name the folder of traces");
        return EXIT_NO;
    }
    if (html)
        return history_write_page(arguments, path.data, ago);
    if (listing.csv)
        out("began,lasted_ms,peak,refused_ms,delayed_ms,resources,ongoing,unenforced_ms\n");
    if (listing.json) {
        json_open(NULL, '{');
        json_open("episodes", '[');
    }
    const bool whole = trace_read_rated(arguments, path.data, on_row, &listing);
    print_episode(&listing, &listing.history.open, ONGOING);
    if (listing.json) {
        json_close(']');
        json_close('}');
    }
    if (!listing.csv && !listing.json && listing.clock.has_row)
        print_chart(&listing);
    if (listing.foreign_rows > 0)
        complain("%s: %" PRIu64 " rows lack the recorder's Level, or its Time in ISO 8601 UTC; "
                 "bpctl simulate can rate them",
                 path.data, listing.foreign_rows);
    else if (whole && !listing.clock.has_row)
        complain("%s has no rows yet", path.data);
    return whole && listing.foreign_rows == 0 ? EXIT_FINE : EXIT_NO;
}

const Command command_history = {
    "history",
    run_history,
    0,
    1,
    WITH(SINCE) | WITH(CSV) | WITH(JSON) | WITH(HTML) | WITH(CONFIG) | WITH(COUNTERS),
    "[FOLDER|LOG] [--since 6h] [--csv | --json | --html FILE] [--config FILE] [--counters LIST]",
    "Shows the recorded episodes of pressure, and a chart of each resource.",
    "bpctl history --since 6h\n"
    "Began                 Lasted       Peak    Refused      Delayed      Resources\n"
    "2026-12-26T04:50:16Z  14 s         Medium  14 s         0 s          DatabaseDisk LogDisk\n"
    "\n"
    "2026-12-26T04:49:26Z to 2026-12-26T04:50:48Z; each column is the peak of 2 s.\n"
    "Level           ________________________MMMMMMMM_________\n"
    "DatabaseDisk    _____.....------=====****#######_________  20% to 49%\n"
    "..."};
