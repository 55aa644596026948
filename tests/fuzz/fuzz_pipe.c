/* The input is what a client writes to the pipe. A reader makes each request, then a writer, and
   then an interval passes. */
#include "service/pipe/verbs.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

static StandInCore core;
static Caller reader, writer;
static Random generator;
static uint64_t now;

static bool is_writer(Caller *caller)
{
    return caller == &writer;
}

static void identify(Caller *caller, Text *text)
{
    (void)caller;
    text_add(text, "S-1-5-18");
}

/* Lines of name=value, with % only as an escape, and then the one empty line. */
static void check_reply(Span reply)
{
    REQUIRE(span_ends(reply, span_of("\n\n")));
    for (reply.size--; reply.size > 0;) {
        const Span line = span_cut(&reply, "\n");
        Span value = line;
        const Span name = span_cut(&value, "= %");
        REQUIRE(name.size > 0 && name.size < line.size && line.data[name.size] == '=');
        for (const char *c = line.data; c < line.data + line.size; c++)
            REQUIRE(*c == '%' ? hex_digit(c[1]) >= 0 && hex_digit(c[2]) >= 0 : !is_control(*c));
    }
}

static After ask(Caller *caller, const Request *request, Text *reply)
{
    const After after = verb_run(&core.link, caller, request, now, reply);
    REQUIRE((reply->size == 0) == (after == AFTER_WATCH || after == AFTER_RELOAD));
    if (after == AFTER_WATCH)
        reply_with_report(&core.snapshot, now, REPORT_STATUS, reply);
    if (after == AFTER_RELOAD)
        reply_to_reload(&core.snapshot, true, reply);
    REQUIRE(!reply->cut);
    reply_end(reply, request_limit(request));
    check_reply(span_of(reply->data));
    return after;
}

/* A sum that any write changes. */
static uint64_t written(void)
{
    uint64_t sum = core.ledger.last_id + core.ledger.closed + core.snapshot.override.until +
                   core.snapshot.activity.drill.until;
    for (size_t i = 0; i < REPORTS_MOST; i++)
        sum += core.reports.slots[i].expires;
    return sum;
}

static void ask_as_both(const Request *request)
{
    static char buffers[2][REPLY_SIZE_MOST];
    Text to_reader = TEXT_ON(buffers[0]), to_writer = TEXT_ON(buffers[1]);
    const uint64_t before = written();
    REQUIRE(ask(&reader, request, &to_reader) != AFTER_RELOAD);
    REQUIRE(written() == before);
    ask(&writer, request, &to_writer);
    REQUIRE(span_starts(span_of(to_reader.data), "error=denied\n") ||
            same_bytes(span_of(to_reader.data), span_of(to_writer.data)));
}

static void pass_interval(StepKind kind)
{
    Snapshot *snapshot = &core.snapshot;
    snapshot->time = now += 2 * SECOND;
    Sample sample = {kind, now, .override = now < snapshot->override.until};
    for (size_t i = 0; i < snapshot->plan->count; i++) {
        const Resource *resource = &snapshot->plan->resources[i];
        const uint64_t size = resource->measure == MEASURE_MEMORY_LOAD ? 100 : 100 * GB;
        sample.readings[i] =
            resource->measure == MEASURE_COUNT
                ? count_report_reading(count_reports_greatest(&core.reports, resource->name, now))
                : (Reading){READING_TAKEN, random_between(&generator, 0, size), size};
        if (resource->rule->reads_ledger)
            sample.readings[i] = reading_greater(
                sample.readings[i], ledger_read(&core.ledger, snapshot->plan->config, now));
    }
    policy_step(&snapshot->state, snapshot->plan, &sample);
}

static void take_line(LineResult result, Span line, Span expected)
{
    expected.size -= span_ends(expected, span_of("\r"));
    REQUIRE((result == LINE_TOO_LONG) == (expected.size > REQUEST_MOST));
    if (result == LINE_TOO_LONG)
        return;
    REQUIRE(same_bytes(line, expected));
    char *copy = exact_copy(line);
    Request request;
    if (!request_parse(copy, line.size, &request)) {
        for (size_t i = 0; i < request.count; i++)
            REQUIRE(!span_has(request.words[i].value, '\0'));
        ask_as_both(&request);
        pass_interval(STEP_INTERVAL);
    }
    free(copy);
}

void fuzz(Span input)
{
    stand_in_start(&core, take_settings(&input));
    reader = writer = (Caller){.is_writer = is_writer, .identify = identify};
    generator = (Random){input.size};
    now = DAY;
    pass_interval(STEP_START);
    LineBuffer buffer = {0};
    Span unanswered = input;
    while (input.size > 0) {
        REQUIRE(buffer.end < sizeof buffer.data);
        const size_t room = sizeof buffer.data - buffer.end;
        const size_t piece = min_u64(input.size, random_between(&generator, 1, room));
        memcpy(buffer.data + buffer.end, input.data, piece);
        buffer.end += piece;
        input = span_skip(input, piece);
        char *line = NULL;
        size_t size = 0;
        for (LineResult result; (result = line_next(&buffer, &line, &size)) != LINE_INCOMPLETE;)
            take_line(result, (Span){line, size}, span_cut(&unanswered, "\n"));
    }
    REQUIRE(!span_has(unanswered, '\n'));
    ledger_free(&core.ledger);
}
