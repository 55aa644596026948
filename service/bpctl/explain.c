#include "monitor/resource.h"
#include "service/bpctl/ask.h"
#include "service/bpctl/output.h"

static void json_explanation(const BpReply *reply)
{
    json_open(NULL, '{');
    json_string("level", bp_get(reply, "level"));
    json_values("summary", reply, "summary");
    json_values("causes", reply, "cause");
    json_values("remedies", reply, "remedy");
    json_values("partial_remedies", reply, "partial_remedy");
    json_open("resources", '[');
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        const char *name = resources[resource].name;
        json_open(NULL, '{');
        json_string("name", name);
        json_fields(reply, name, "level since reading", json_string);
        json_fields(reply, name, "headroom relief", json_literal);
        json_values("thresholds", reply, scoped(name, "threshold").text);
        json_close('}');
    }
    json_close(']');
    json_string("config", bp_get(reply, "config"));
    json_close('}');
}

static void print_each(const BpReply *reply, const char *name, const char *before,
                       const char *after)
{
    EACH_VALUE (value, reply, name)
        out("%s%s%s\n", before, value, after);
}

static void print_explanation(const BpReply *reply)
{
    print_each(reply, "summary", "", "");
    print_each(reply, "cause", "", "");
    print_each(reply, "remedy", "To end it: ", ".");
    print_each(reply, "partial_remedy", "To ease it: ", ".");
    out("\n");
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        const char *name = resources[resource].name;
        const char *level = field(reply, name, "level");
        const Phrase thresholds = scoped(name, "threshold");
        out("%s is ", name);
        out_coloured(level_colour(level), 0, level);
        out(": %s.\n", field(reply, name, "reading"));
        print_each(reply, thresholds.text, "  ", "");
    }
    out("\nThe config is %s.\n", bp_get(reply, "config"));
}

Exit command_explain(const Arguments *arguments)
{
    BpReply reply;
    const Exit code = ask_verb(arguments, "explain", &reply);
    if (code == EXIT_FINE)
        (arguments->options[OPTION_JSON] ? json_explanation : print_explanation)(&reply);
    return code;
}
