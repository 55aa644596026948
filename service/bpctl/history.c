#include "config/installation.h"
#include "config/win32/system.h"
#include "monitor/wording/chart.h"
#include "service/bpctl/ask.h"
#include "service/bpctl/history_page.h"
#include "service/bpctl/output.h"
#include "service/bpctl/trace_file.h"

#include <inttypes.h>

enum { ENTRIES_SHOWN = 20 };

typedef struct {
    bool csv;
    bool json;
    uint64_t since; /* Unix ms */
    uint64_t episodes;
    uint64_t foreign_rows;
    uint64_t unrecorded_ms;
    History history;
    Chart chart;
    size_t entry_count;
    char entries[ENTRIES_SHOWN][JOURNAL_LINE_SIZE];
} Listing;

typedef enum { OVER, ONGOING } Progress;

static void json_episode(const Episode *episode, Progress progress)
{
    json_open(NULL, '{');
    json_string("began", time_phrase(episode->began).text);
    json_number("lasted_ms", episode->lasted_ms);
    json_string("peak", level_names[episode->peak]);
    json_number("refused_ms", episode->toll.refused_ms);
    json_number("delayed_ms", episode->toll.delayed_ms);
    json_open("resources", '[');
    for (Span rest = span_of(episode->causes); rest.size > 0;) {
        char buffer[RESOURCE_NAME_SIZE];
        Text name = TEXT_ON(buffer);
        text_add_span(&name, span_cut(&rest, " "));
        json_string(NULL, name.data);
    }
    json_close(']');
    json_literal("ongoing", progress == ONGOING ? "true" : "false");
    json_number("unenforced_ms", episode->toll.unenforced_ms);
    json_string("ended", time_phrase(episode->ended).text);
    json_number("unrecorded_ms", episode->toll.unrecorded_ms);
    json_string("grew", episode->grew);
    json_literal("at_least", episode->is_at_least ? "true" : "false");
    json_number("refused_messages", episode->toll.refused_messages);
    json_close('}');
}

static void print_episode(Listing *listing, const Episode *episode, Progress progress)
{
    if (episode->peak == LEVEL_NORMAL || episode->ended < listing->since)
        return;
    if (listing->json) {
        json_episode(episode, progress);
        return;
    }
    const char *peak = level_names[episode->peak];
    if (listing->csv) {
        out("%s,%" PRIu64 ",%s,%" PRIu64 ",%" PRIu64 ",%s,%s,%" PRIu64 ",%s,%" PRIu64 "\n",
            time_phrase(episode->began).text, episode->lasted_ms, peak, episode->toll.refused_ms,
            episode->toll.delayed_ms, episode->causes, progress == ONGOING ? "true" : "false",
            episode->toll.unenforced_ms, time_phrase(episode->ended).text,
            episode->toll.unrecorded_ms);
        return;
    }
    if (listing->episodes++ == 0)
        out_coloured(
            BOLD, 0,
            "Began                 Lasted       Peak    Refused      Delayed      Resources\n");
    out("%s  %-13s", time_phrase(episode->began / SECOND * SECOND).text,
        duration_phrase(episode->lasted_ms).text);
    out_coloured(level_colour(peak), 8, peak);
    out("%-13s%-13s%s", duration_phrase(episode->toll.refused_ms).text,
        duration_phrase(episode->toll.delayed_ms).text, episode->causes);
    /* Refusing some senders takes no time from the others. */
    if (episode->toll.refused_ms == 0 && episode->toll.refused_messages > 0)
        out(" (messages refused: %s)", count_phrase(episode->toll.refused_messages).text);
    if (episode->toll.would_refuse_ms > 0)
        out(" (would have been refused for %s)",
            duration_phrase(episode->toll.would_refuse_ms).text);
    else if (episode->toll.unenforced_ms > 0)
        out(" (not enforced for %s)", duration_phrase(episode->toll.unenforced_ms).text);
    if (episode->toll.unrecorded_ms > 0)
        out(" (at least: %s more was not recorded)",
            duration_phrase(episode->toll.unrecorded_ms).text);
    else if (episode->is_damaged)
        out(" (at least: the record is damaged)");
    else if (episode->is_at_least)
        out(" (at least: the service stopped)");
    if (progress == ONGOING)
        out(" (not over at the last row)\n");
    else
        out(", until %s\n", time_phrase(episode->ended / SECOND * SECOND).text);
    if (*episode->grew)
        out("  %s\n", episode->grew);
}

/* Keeps the journal's latest entries, to print after the episodes. */
static void keep_entry(Listing *listing, const TraceRow *row, uint64_t time)
{
    Text line =
        text_on(listing->entries[listing->entry_count++ % ENTRIES_SHOWN], JOURNAL_LINE_SIZE);
    text_format(&line, "%s  %s%s", time_phrase(time / SECOND * SECOND).text,
                entry_kinds[row->entry].title, row->note.size > 0 ? ": " : "");
    text_add_line(&line, row->note, JOURNAL_LINE_SIZE);
}

static void on_row(void *context, const TraceRow *row)
{
    Listing *listing = context;
    if (!row->has_record) {
        listing->foreign_rows++;
        return;
    }
    const Passage passage = history_add(&listing->history, row);
    print_episode(listing, &listing->history.ended, OVER);
    if (passage.time < listing->since)
        return;
    listing->unrecorded_ms += min_u64(passage.toll.unrecorded_ms, passage.time - listing->since);
    if (entry_kinds[row->entry].title)
        keep_entry(listing, row, passage.time);
    chart_add(&listing->chart, row, passage.time, passage.recorded_ms);
}

static void on_damage(void *context, const char *message)
{
    (void)message;
    history_note_damage(&((Listing *)context)->history);
}

/* The record matters most when the service is down, so it is only asked if it answers. */
static bool find_record(const Arguments *arguments, Text *path)
{
    const Report *report =
        arguments->operands[0] ? NULL : ask_report_quietly(arguments, REPORT_STATUS, NULL);
    if (arguments->operands[0])
        text_add(path, arguments->operands[0]);
    else if (report)
        text_add(path, report->traces);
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
    if (listing->unrecorded_ms > 0)
        out("%s of that time was not recorded.\n", duration_phrase(listing->unrecorded_ms).text);
    const size_t first = excess_u64(listing->entry_count, ENTRIES_SHOWN);
    if (listing->entry_count > 0)
        out_coloured(BOLD, 0, first > 0 ? "\nThe last of the journal\n" : "\nThe journal\n");
    for (size_t i = first; i < listing->entry_count; i++)
        out("%s\n", listing->entries[i % ENTRIES_SHOWN]);
}

static Exit run_history(const Arguments *arguments)
{
    Listing listing = {.csv = arguments->options[OPTION_CSV],
                       .json = arguments->options[OPTION_JSON],
                       .history.now = wall_clock_ms()};
    const bool html = arguments->options[OPTION_HTML];
    if (listing.csv + listing.json + html > 1)
        return misuse(arguments, "give only one of --csv, --json and --html");
    if (!html && (arguments->options[OPTION_EPISODE] || arguments->options[OPTION_NOTE] ||
                  arguments->options[OPTION_SHARE]))
        return misuse(arguments, "--episode, --note and --share need --html FILE");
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
        out("began,lasted_ms,peak,refused_ms,delayed_ms,resources,ongoing,unenforced_ms,ended,"
            "unrecorded_ms\n");
    if (listing.json) {
        json_open(NULL, '{');
        json_open("episodes", '[');
    }
    const bool whole = trace_read_record(arguments, path.data,
                                         &(RecordReader){.history = &listing.history,
                                                         .on_row = on_row,
                                                         .on_damage = on_damage,
                                                         .context = &listing});
    print_episode(&listing, &listing.history.open, ONGOING);
    if (listing.json) {
        json_close(']');
        json_close('}');
    }
    if (!listing.csv && !listing.json && listing.history.has_row)
        print_chart(&listing);
    if (listing.foreign_rows > 0)
        complain("%s: %" PRIu64 " rows lack the recorder's Level, or its Time in ISO 8601 UTC; "
                 "bpctl simulate can rate them",
                 path.data, listing.foreign_rows);
    else if (whole && !listing.history.has_row)
        complain("%s has no rows yet", path.data);
    return whole && listing.foreign_rows == 0 ? EXIT_FINE : EXIT_NO;
}

const Command command_history = {
    "history",
    run_history,
    0,
    1,
    WITH(SINCE) | WITH(CSV) | WITH(JSON) | WITH(HTML) | WITH(EPISODE) | WITH(NOTE) | WITH(SHARE) |
        WITH(CONFIG) | WITH(COUNTERS),
    "[FOLDER|LOG] [--since 6h] [--csv | --json | --html FILE [--episode last|TIME] [--note TEXT] "
    "[--share]] [--config FILE] [--counters LIST]",
    "Shows the recorded episodes of pressure, and a chart of each resource.",
    "bpctl history --since 6h\n"
    "Began                 Lasted       Peak    Refused      Delayed      Resources\n"
    "2026-12-26T04:50:16Z  14 s         Medium  14 s         0 s          LogDisk, until "
    "2026-12-26T04:50:30Z\n"
    "\n"
    "2026-12-26T04:49:26Z to 2026-12-26T04:50:48Z; each column is the peak of 2 s.\n"
    "Level           ________________________MMMMMMMM_________\n"
    "DatabaseDisk    _____.....------=====****#######_________  20% to 49%\n"
    "..."};
