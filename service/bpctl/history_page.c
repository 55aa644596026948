#include "service/bpctl/history_page.h"

#include "config/win32/place.h"
#include "config/win32/system.h"
#include "monitor/wording/page.h"
#include "service/bpctl/ask.h"
#include "service/bpctl/output.h"
#include "service/bpctl/perfmon_file.h"
#include "service/bpctl/trace_file.h"

#include <stdlib.h>
#include <string.h>

static void on_row(void *context, const TraceRow *row)
{
    page_week_add(context, row);
}

/* A rated Performance Monitor log shows what would have happened; no sender met it. */
static void on_rated_row(void *context, const TraceRow *row)
{
    TraceRow unenforced = *row;
    unenforced.recorded.unenforced = true;
    page_week_add(context, &unenforced);
}

/* A record that was named may be another server's, of which our service can say nothing. Returns
   the copy of the status that the page borrows, since the client keeps only its last reply. */
static char *ask_service(const Arguments *arguments, Page *page)
{
    BpReply reply;
    if (arguments->operands[0] || ask_quietly(arguments, "status", &reply) != BP_OK)
        return NULL;
    const FieldList status = fields_of(&reply);
    char *copy = calloc(status.size + 1, 1);
    if (!copy)
        return NULL;
    memcpy(copy, status.data, status.size);
    if (ask_quietly(arguments, "explain", &reply) == BP_OK) {
        page->status = (FieldList){copy, status.size};
        page->explain = fields_of(&reply);
    }
    return copy;
}

static PageRange range_for(uint64_t ago)
{
    PageRange range = RANGE_HOUR;
    while (range < RANGE_WEEK && page_ranges[range].length_ms < ago)
        range++;
    return ago == UINT64_MAX ? RANGE_DAY : range;
}

static bool save(const char *file, const Text *html)
{
    const DWORD error =
        html->cut ? ERROR_FILE_TOO_LARGE : file_replace(file, (Span){html->data, html->size});
    char buffer[512];
    Text cause = TEXT_ON(buffer);
    if (error) {
        text_add_error(&cause, error);
        complain("cannot write %s: %s", file, cause.data);
    } else {
        out("Wrote %s (%s).\n", file, size_phrase(html->size, ROUND_UP).text);
    }
    return !error;
}

Exit history_write_page(const Arguments *arguments, const char *path, uint64_t ago)
{
    static PageWeek week;
    static char buffer[PAGE_SIZE_MOST];
    const char *file = arguments->options[OPTION_HTML];
    if (span_ends(span_of(file), span_of(".csv")) || span_is(span_of(file), path))
        return misuse(arguments, "--html takes the page to write, and would replace that trace");
    const bool whole =
        trace_read_rated(arguments, path, perfmon_file_is_log(path) ? on_rated_row : on_row, &week);
    if (!whole)
        page_week_add_damage(&week, path);
    char name[256];
    Text computer = TEXT_ON(name);
    place_add_name(&computer);
    Page page = {.week = &week,
                 .status = {"", 0},
                 .explain = {"", 0},
                 .source = arguments->operands[0] ? path : computer.data,
                 .now = wall_clock_ms(),
                 .offset_minutes = place_offset_minutes,
                 .range = range_for(ago)};
    char *status = ask_service(arguments, &page);
    Text html = TEXT_ON(buffer);
    page_write(&page, &html);
    free(status);
    if (!week.clock.has_row && page.status.size == 0) {
        complain("%s has no rows from the recorder, so no page was written", path);
        return EXIT_NO;
    }
    return save(file, &html) && whole ? EXIT_FINE : EXIT_NO;
}
