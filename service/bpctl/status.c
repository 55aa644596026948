/* status and watch. */
#include "config/win32/system.h"
#include "monitor/wording/exchange_words.h"
#include "monitor/wording/status_json.h"
#include "monitor/wording/warnings.h"
#include "monitor/wording/weekly_words.h"
#include "service/bpctl/ask.h"
#include "service/bpctl/output.h"

#include <inttypes.h>

static void json_status(const BpReply *reply)
{
    static char buffer[STATUS_JSON_SIZE];
    Text text = TEXT_ON(buffer);
    status_json_write(fields_of(reply), &text);
    out_span((Span){text.data, text.size});
}

static void out_amount(const char *number, const char *unit, int width)
{
    char buffer[32];
    Text cell = TEXT_ON(buffer);
    text_format(&cell, "%s%s", *number ? number : "-", *number ? unit : "");
    out("%*s", width, cell.data);
}

static int name_width(const BpReply *reply)
{
    size_t width = 16;
    EACH_VALUE (name, reply, "resource")
        width = max_u64(width, strlen(name) + 1);
    return (int)width;
}

static void print_resource(const BpReply *reply, const char *name)
{
    static const char *const marks[MARK_TRIO][2] = {
        {"normal", "normal_free"}, {"medium", "medium_free"}, {"high", "high_free"}};
    const char *unit = field_is_count(reply, name) ? "" : "%";
    const bool unreadable = field_is_true(reply, name, "unreadable");
    const char *level = unreadable ? "unreadable" : field(reply, name, "level");
    const bool in_bytes = *field(reply, name, "high_free");
    out("%-*s", name_width(reply), name);
    out_amount(field(reply, name, "value"), unit, 6);
    out("  ");
    out_coloured(unreadable ? YELLOW : level_colour(level), 10, level);
    for (Mark mark = 0; mark < MARK_TRIO; mark++)
        if (in_bytes)
            out(" %8s", size_phrase(field_number(reply, name, marks[mark][1]), ROUND_DOWN).text);
        else
            out_amount(field(reply, name, marks[mark][0]), unit, 9);
    if (*field(reply, name, "free"))
        out("  %s free on %s", size_phrase(field_number(reply, name, "free"), ROUND_DOWN).text,
            field(reply, name, "volume"));
    if (*field(reply, name, "bytes"))
        out("  %s", size_phrase(field_number(reply, name, "bytes"), ROUND_DOWN).text);
    if (!field_is_true(reply, name, "refuses"))
        out("  (refuses no mail)");
    if (*field(reply, name, "reporter"))
        out("  reported by %s", field(reply, name, "reporter"));
    if (*field(reply, name, "medium_in_ms"))
        out("; Medium in about %s",
            duration_phrase(field_number(reply, name, "medium_in_ms")).text);
    out("\n");
}

/* Once for each volume, by the disk on it that reaches Medium first. */
static void print_weekly(const BpReply *reply, const char *name)
{
    static const char key[] = "medium_at_weekly_rate_ms";
    const char *volume = field(reply, name, "volume");
    const uint64_t own = field_number(reply, name, key);
    if (!*field(reply, name, key))
        return;
    EACH_VALUE (other, reply, "resource") {
        const uint64_t others = field_number(reply, other, key);
        if (*field(reply, other, key) && strcmp(field(reply, other, "volume"), volume) == 0 &&
            (others < own || (others == own && strcmp(other, name) < 0)))
            return;
    }
    char buffer[2 * NOTE_SIZE];
    Text words = TEXT_ON(buffer);
    weekly_describe(volume, own, &words);
    out("At %s.\n", words.data);
}

static void print_decisions(const BpReply *reply)
{
    for (Source source = 0; source < SOURCE_COUNT; source++) {
        const char *action = field(reply, source_table[source].name, "action");
        const uint64_t delay = field_number(reply, source_table[source].name, "delay_ms");
        out("%s%s ", source > 0 ? ", " : "", source_table[source].name);
        out_coloured(strcmp(action, "reject") == 0 ? RED : delay > 0 ? YELLOW : GREEN, 0, action);
        if (delay > 0)
            out(" %s", duration_phrase(delay).text);
    }
}

/* Prints nothing if the name has no values. */
static void print_list(const BpReply *reply, const char *name, const char *before,
                       const char *after)
{
    EACH_VALUE (value, reply, name)
        out("%s%s%s", value == bp_next(reply, name, NULL) ? before : ", ", value,
            bp_next(reply, name, value) ? "" : after);
}

static void print_front_end(const BpReply *reply, const char *name)
{
    if (!field_is_true(reply, name, "listening") && field_number(reply, name, "sessions") == 0)
        return;
    out("The %s: sessions %s, held %s; messages", name, field(reply, name, "sessions"),
        field(reply, name, "held"));
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        out(" %s %s%s", count_names[verdict], field(reply, name, count_names[verdict]),
            verdict == VERDICT_REJECT ? "\n" : ",");
}

static void print_status(const BpReply *reply)
{
    const char *level = bp_get(reply, "level");
    out("Level: ");
    out_coloured(level_colour(level), 0, level);
    out("\n\n");
    out_coloured(BOLD, name_width(reply), "Resource");
    out_coloured(BOLD, 0, " Value  Level        Normal   Medium     High\n");
    EACH_VALUE (name, reply, "resource")
        print_resource(reply, name);
    EACH_VALUE (name, reply, "resource")
        print_weekly(reply, name);
    out("\nMail: ");
    print_decisions(reply);
    out("\n");
    if (*field(reply, "override", "by")) {
        out_coloured(YELLOW, 0, "Override");
        out(": all mail is accepted for %s more, at the request of %s.\n",
            duration_phrase(field_number(reply, "override", "remaining_ms")).text,
            field(reply, "override", "by"));
        if (*field(reply, "override", "until_free"))
            out("  It ends sooner at %s free.\n",
                size_phrase(field_number(reply, "override", "until_free"), ROUND_DOWN).text);
        if (*field(reply, "override", "reason"))
            out("  The reason given: %s\n", field(reply, "override", "reason"));
    }
    print_list(reply, "action", "Asked of the mail server: ", "\n");
    print_list(reply, "enforcer", "Enforced by: ", "\n");
    if (!bp_next(reply, "enforcer", NULL))
        out(NOTHING_ENFORCES "\n");
    EACH_VALUE (sentence, reply, EXCHANGE_SCOPE ".summary")
        out("%s\n", sentence);
    for (FrontEnd front_end = 0; front_end < FRONT_END_COUNT; front_end++)
        print_front_end(reply, front_end_names[front_end]);
    EACH_VALUE (error, reply, "config_error") {
        out_coloured(RED, 0, "Config error");
        out(" (the last good settings are in force): %s\n", error);
    }
    EACH_VALUE (warning, reply, "warning") {
        out_coloured(YELLOW, 0, "Warning");
        out(": %s\n", warning);
    }
}

static Exit run_status(const Arguments *arguments)
{
    BpReply reply;
    const Exit code = ask_verb(arguments, "status", &reply);
    if (code == EXIT_FINE)
        (arguments->options[OPTION_JSON] ? json_status : print_status)(&reply);
    return code;
}

static void print_change(const BpReply *reply)
{
    out("%s  ", time_phrase(wall_clock_ms() / SECOND * SECOND).text);
    out_coloured(level_colour(bp_get(reply, "level")), 8, bp_get(reply, "level"));
    print_decisions(reply);
    EACH_VALUE (name, reply, "resource") {
        const char *level = field(reply, name, "level");
        if (strcmp(level, level_names[LEVEL_NORMAL]) != 0)
            out("; %s is %s", name, level);
    }
    print_list(reply, "action", "; asking for ", "");
    out("%s\n", *field(reply, "override", "by") ? "; override" : "");
}

static Exit run_watch(const Arguments *arguments)
{
    BpReply reply;
    BpRequest request;
    BpClient *client = client_for(arguments);
    bp_request(&request, "watch");
    const Exit code = ask(arguments, &request, &reply);
    if (code != EXIT_FINE)
        return code;
    for (;;) {
        (arguments->options[OPTION_JSON] ? json_status : print_change)(&reply);
        out_flush();
        if (bp_receive(client, &reply, INFINITE) == BP_OK)
            continue;
        complain("the service has gone; waiting for it to return");
        while (bp_call(client, &request, &reply) != BP_OK)
            Sleep(250);
    }
}

const Command command_status = {
    "status",
    run_status,
    0,
    0,
    WITH(JSON),
    "[--json]",
    "Shows the level, each resource, each source's decision and any warnings.",
    "bpctl status\n"
    "Level: Normal\n"
    "\n"
    "Resource         Value  Level        Normal   Medium     High\n"
    "DatabaseDisk       50%  Normal          80%      85%      90%  50 MB free on D:\n"
    "..."};

const Command command_watch = {
    "watch",
    run_watch,
    0,
    0,
    WITH(JSON),
    "[--json]",
    "Shows the state now and at each change, across restarts of the service.",
    "bpctl watch\n"
    "2026-12-25T21:40:07Z  Normal  internet accept, exchange accept, pickup accept, ..."};
