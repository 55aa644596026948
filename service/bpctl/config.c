#include "config/win32/system.h"
#include "service/bpctl/commands.h"
#include "service/bpctl/output.h"

#include <inttypes.h>

Config *load_config(const char *path)
{
    char buffer[PATH_SIZE];
    Text full = TEXT_ON(buffer);
    if (path)
        path_absolute(&full, path);
    else
        path_beside_program(&full, CONFIG_FILE_NAME);
    Config *config = config_load(&system_config_io, full.data, path ? MUST_EXIST : MAY_BE_MISSING);
    if (!config)
        complain("there is not enough memory to read %s", full.data);
    return config;
}

static void json_setting(const Config *config, Key key)
{
    const char *name = keys[key].name;
    switch (keys[key].type) {
    case TYPE_BOOL:
        json_literal(name, config->text[key]);
        break;
    case TYPE_COUNT:
    case TYPE_PERCENT:
    case TYPE_PERCENT_OR_0:
    case TYPE_SIZE:
    case TYPE_TIME:
        json_number(name, config->number[key]);
        break;
    case TYPE_LIST:
    case TYPE_DOMAINS:
    case TYPE_ENDPOINTS:
    case TYPE_NETWORKS:
        json_open(name, '[');
        for (Span rest = span_of(config->text[key]); rest.size > 0;)
            json_span(NULL, span_cut(&rest, ","));
        json_close(']');
        break;
    default:
        (*config->text[key] ? json_string : json_literal)(name, config->text[key]);
    }
}

static void json_messages(const char *name, const Messages *messages)
{
    json_open(name, '[');
    for (Span rest = span_of(messages->lines); rest.size > 0;)
        json_span(NULL, span_cut(&rest, "\n"));
    json_close(']');
}

static const char *origin_of(const Config *config, Key key)
{
    static char buffer[PATH_SIZE + 32];
    Text origin = TEXT_ON(buffer);
    config_describe_origin(config, key, &origin);
    return buffer;
}

static void json_config(const Config *config)
{
    json_open(NULL, '{');
    json_open("settings", '{');
    for (Key key = 0; key < KEY_COUNT && config->errors.count == 0; key++)
        json_setting(config, key);
    json_close('}');
    json_open("origins", '{');
    for (Key key = 0; key < KEY_COUNT && config->errors.count == 0; key++)
        json_string(keys[key].name, origin_of(config, key));
    json_close('}');
    json_messages("warnings", &config->warnings);
    json_messages("errors", &config->errors);
    json_close('}');
}

void complain_of(const char *label, const Messages *messages)
{
    for (Span rest = span_of(messages->lines); rest.size > 0;) {
        const Span line = span_cut(&rest, "\n");
        complain("%s: %.*s", label, SPAN_ARGS(line));
    }
    if (messages->omitted > 0)
        complain("%s: and %" PRIu64 " more", label, (uint64_t)messages->omitted);
}

static void print_config(const Config *config)
{
    if (config->errors.count == 0 && config->files[0].missing)
        out("%s does not exist, so every setting is its default.\n\n", config->files[0].path);
    for (Key key = 0; key < KEY_COUNT && config->errors.count == 0; key++) {
        out_coloured(config_is_set(config, key) ? BOLD : PLAIN, 0, keys[key].name);
        out(" = %s  (%s)\n", *config->text[key] ? config->text[key] : "unset",
            origin_of(config, key));
        out("    %s\n", keys[key].help);
    }
    complain_of("warning", &config->warnings);
    complain_of("error", &config->errors);
}

Exit command_config(const Arguments *arguments)
{
    Config *config = load_config(arguments->operands[0]);
    if (!config)
        return EXIT_NO;
    (arguments->options[OPTION_JSON] ? json_config : print_config)(config);
    const Exit code = config->errors.count > 0 ? EXIT_NO : EXIT_FINE;
    config_free(config);
    return code;
}
