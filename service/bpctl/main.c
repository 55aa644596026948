/* The table of commands, and the command line. */
#include "config/win32/system.h"
#include "service/bpctl/commands.h"
#include "service/bpctl/output.h"

#define WITH(option) (1U << OPTION_##option)

static const struct {
    const char *name;
    bool has_value;
} options[OPTION_COUNT] = {
    [OPTION_PIPE] = {"--pipe", true},     [OPTION_JSON] = {"--json", false},
    [OPTION_CSV] = {"--csv", false},      [OPTION_DOMAIN] = {"--domain", true},
    [OPTION_TTL] = {"--ttl", true},       [OPTION_NAME] = {"--name", true},
    [OPTION_CONFIG] = {"--config", true}, [OPTION_AGAINST] = {"--against", true},
    [OPTION_SINCE] = {"--since", true},   [OPTION_OUTPUT] = {"--output", true},
    [OPTION_FOR] = {"--for", true},       [OPTION_CANCEL] = {"--cancel", false},
};

typedef struct {
    const char *name;
    Exit (*run)(const Arguments *arguments);
    size_t operands_least;
    size_t operands_most;
    unsigned options;
    const char *usage;
    const char *summary;
    const char *example;
} Command;

static const Command commands[] = {
    {"status", command_status, 0, 0, WITH(JSON), "[--json]",
     "Shows the level, each resource, each source's decision and any warnings.",
     "bpctl status\n"
     "Level: Normal\n"
     "\n"
     "Resource         Value  Level        Normal   Medium     High\n"
     "DatabaseDisk       50%  Normal          80%      85%      90%  50 MB free on D:\n"
     "..."},
    {"explain", command_explain, 0, 0, WITH(JSON), "[--json]",
     "Says what is refused or delayed, why, and what ends it.",
     "bpctl explain\n"
     "Mail from internet, pickup, replay is refused with 452 4.3.1; mail from exchange, store is "
     "not.\n"
     "DatabaseDisk has been Medium for 12 s, since 2026-12-26T04:50:16Z.\n"
     "LogDisk has been Medium for 12 s, since 2026-12-26T04:50:16Z.\n"
     "To end it: free 30.1 MB on D: to return to Normal.\n"
     "\n"
     "DatabaseDisk is Medium: D: is 49% used, with 510 MB free.\n"
     "  High at 50%: 100 x (1000 MB - 500 MB) / 1000 MB, rounded down\n"
     "  Medium at 48%: High less 2\n"
     "  Normal again below 46%: Medium less 2\n"
     "LogDisk is Medium: D: is 49% used, with 510 MB free.\n"
     "  High at 50%: PercentageDatabaseLoggingDiskSpaceUsedHighThreshold, line 4\n"
     "..."},
    {"history", command_history, 0, 1, WITH(SINCE) | WITH(CSV), "[FOLDER] [--since 6h] [--csv]",
     "Shows the recorded episodes of pressure, and a chart of each resource.",
     "bpctl history --since 6h\n"
     "Began                 Lasted       Peak    Refused      Delayed      Resources\n"
     "2026-12-26T04:50:16Z  14 s         Medium  14 s         0 s          DatabaseDisk LogDisk\n"
     "\n"
     "2026-12-26T04:49:26Z to 2026-12-26T04:50:48Z; each column is the peak of 2 s.\n"
     "Level           ________________________MMMMMMMM_________\n"
     "DatabaseDisk    _____.....------=====****#######_________  20% to 49%\n"
     "..."},
    {"override", command_override, 0, 0, WITH(FOR) | WITH(CANCEL), "--for 30m | --cancel",
     "Accepts all mail for a time, of 24 h at most, while measuring goes on.",
     "bpctl override --for 30m\n"
     "All mail is accepted for 30 min, whatever runs short. To end that sooner: bpctl override "
     "--cancel"},
    {"check", command_check, 0, 0, 0, "",
     "A Nagios plugin. It exits with 0 OK, 1 WARNING, 2 CRITICAL or 3 UNKNOWN.",
     "bpctl check\n"
     "BACKPRESSURE OK - level Normal | DatabaseDisk=20%;48;50;0;100 ..."},
    {"metrics", command_metrics, 0, 0, WITH(OUTPUT), "[--output FILE]",
     "Writes the status as Prometheus text. A file is replaced in one step.",
     "bpctl metrics\n"
     "# HELP backpressure_up Whether the service answered.\n"
     "# TYPE backpressure_up gauge\n"
     "backpressure_up 1\n"
     "..."},
    {"decide", command_decide, 1, 1, WITH(DOMAIN), "SOURCE [--domain DOMAIN]",
     "Says what to do with mail from internet, exchange, pickup, replay or store.",
     "bpctl decide internet --domain example.com\n"
     "reject 452 4.3.1 Insufficient system resources\n"
     "\n"
     "It prints accept, delay MILLISECONDS or reject. Refuse mail on exit code 1 alone."},
    {"report", command_report, 2, 2, WITH(TTL) | WITH(NAME),
     "RESOURCE VALUE [--ttl SECONDS] [--name NAME]",
     "Gives VersionBuckets, BatchPoint or SubmissionQueue a value, for 60 s by default.",
     "bpctl report SubmissionQueue 2500 --ttl 120 --name inbound\n"
     "\n"
     "It replaces the last report of that name. Among names, the greatest counts."},
    {"watch", command_watch, 0, 0, WITH(JSON), "[--json]",
     "Shows the state now and at each change, across restarts of the service.",
     "bpctl watch\n"
     "2026-12-25T21:40:07Z  Normal  internet accept, exchange accept, pickup accept, ..."},
    {"reload", command_reload, 0, 0, 0, "",
     "Has the service read its config now, and prints any errors.",
     "bpctl reload\n"
     "The config was reloaded."},
    {"config", command_config, 0, 1, WITH(JSON), "[FILE] [--json]",
     "Checks a config, and shows each setting and where it came from. Needs no service.",
     "bpctl config D:\\new.config\n"
     "EnableResourceMonitoring = true  (default)\n"
     "    false accepts all mail, whatever runs short\n"
     "..."},
    {"simulate", command_simulate, 1, 1, WITH(CONFIG) | WITH(CSV) | WITH(AGAINST),
     "TRACE|FOLDER [--config FILE] [--csv | --against FILE]",
     "Runs recorded readings through the policy. Needs no service.",
     "bpctl simulate trace.csv --csv\n"
     "row,level,internet,exchange,pickup,replay,store,actions,events\n"
     "1,Medium,delay:10000,delay:10000,accept,accept,accept,,15004\n"
     "\n"
     "Without --config it uses the config beside bpctl. With --config NEW --against OLD it\n"
     "compares the minutes of refusal and the number of level changes."},
};

static const Command *command_named(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(commands); i++)
        if (span_is(span_of(name), commands[i].name))
            return &commands[i];
    return NULL;
}

Exit misuse(const Arguments *arguments, const char *format, ...)
{
    char buffer[PATH_SIZE];
    Text problem = TEXT_ON(buffer);
    va_list values;
    va_start(values, format);
    text_vformat(&problem, format, values);
    va_end(values);
    const Command *command = command_named(arguments->command);
    if (command && command->run == command_check)
        return check_unknown(problem.data);
    complain("%s\nSee: bpctl %s%s--help", problem.data, command ? command->name : "",
             command ? " " : "");
    return EXIT_MISUSE;
}

static void print_help(const Command *command)
{
    if (command) {
        out("Usage: bpctl [--pipe NAME] %s %s\n\n%s\n\nExample:\n> %s\n", command->name,
            command->usage, command->summary, command->example);
        return;
    }
    out("Usage: bpctl [--pipe NAME] COMMAND\n\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        out("  %-9s %s\n", commands[i].name, commands[i].summary);
    out("\nbpctl COMMAND --help gives an example; bpctl --version the version.\n"
        "Exit codes: 0 fine, 1 the answer is no, 2 wrong usage, 3 service unreachable.\n");
}

typedef struct {
    Arguments arguments;
    size_t operand_count;
    bool help;
    bool version;
    const char *bad_word; /* the first */
    const char *fault;
} CommandLine;

static void fault(CommandLine *line, const char *what, const char *word)
{
    if (!line->fault) {
        line->fault = what;
        line->bad_word = word;
    }
}

/* Returns the last word that it used. */
static char **take_option(CommandLine *line, char **word)
{
    Span rest = span_of(*word);
    const bool joined = span_has(rest, '=');
    const Span name = span_cut(&rest, "=");
    Option option = 0;
    while (option < OPTION_COUNT && !span_is(name, options[option].name))
        option++;
    if (option == OPTION_COUNT || (joined && !options[option].has_value))
        fault(line, "unknown option", *word);
    else if (joined || !options[option].has_value)
        line->arguments.options[option] = rest.data;
    else if (word[1])
        line->arguments.options[option] = *++word;
    else
        fault(line, "a value must follow", *word);
    return word;
}

static CommandLine parse(char **word)
{
    static const char *const helps[] = {"--help", "-h", "-?", "/?"};
    CommandLine line = {0};
    for (; *word; word++) {
        const Span text = span_of(*word);
        if (span_index(text, helps, COUNT_OF(helps)) >= 0 ||
            (!line.arguments.command && span_is(text, "help")))
            line.help = true;
        else if (span_is(text, "--version"))
            line.version = true;
        else if (span_starts(text, "--"))
            word = take_option(&line, word);
        else if (!line.arguments.command)
            line.arguments.command = *word;
        else if (line.operand_count++ < COUNT_OF(line.arguments.operands))
            line.arguments.operands[line.operand_count - 1] = *word;
    }
    return line;
}

static Exit run(const CommandLine *line)
{
    const Arguments *arguments = &line->arguments;
    const Command *command = command_named(arguments->command);
    if (arguments->command && !command)
        return misuse(arguments, "unknown command %s", arguments->command);
    if (line->version || line->help) {
        if (line->version)
            out("bpctl " BP_VERSION "\n");
        else
            print_help(command);
        return EXIT_FINE;
    }
    if (line->fault)
        return misuse(arguments, "%s %s", line->fault, line->bad_word);
    if (!command)
        return misuse(arguments, "give a command, such as status");
    for (Option option = 0; option < OPTION_COUNT; option++)
        if (arguments->options[option] && !((command->options | WITH(PIPE)) & 1U << option))
            return misuse(arguments, "%s does not take %s", command->name, options[option].name);
    if (line->operand_count < command->operands_least ||
        line->operand_count > command->operands_most)
        return misuse(arguments, "usage: bpctl %s %s", command->name, command->usage);
    return command->run(arguments);
}

int wmain(int count, wchar_t **arguments)
{
    SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_SYSTEM32);
    char **words = utf8_arguments(count, arguments);
    if (!words)
        return EXIT_UNREACHABLE;
    const CommandLine line = parse(words + 1);
    const Exit code = run(&line);
    out_flush();
    return (int)code;
}
