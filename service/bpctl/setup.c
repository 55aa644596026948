#include "config/installation.h"
#include "config/win32/system.h"
#include "service/bpctl/ask.h"
#include "service/bpctl/clean_report.h"
#include "service/bpctl/config.h"
#include "service/bpctl/lost_config.h"
#include "service/bpctl/output.h"
#include "service/setup/win32/survey.h"

typedef enum {
    RESULT_UNCHANGED,
    RESULT_DRY_RUN,
    RESULT_WRITTEN, /* and no running service has read it */
    RESULT_RELOADED,
    RESULT_REFUSED, /* written, but the service would not reload */
} Result;

static const struct {
    const char *name;
    const char *before_path;
    const char *after_path;
} outcomes[] = {
    [RESULT_UNCHANGED] = {"unchanged", "Nothing needs to change in ", "."},
    [RESULT_DRY_RUN] = {"dry_run", "Nothing was written to ", ": this is a dry run."},
    [RESULT_WRITTEN] = {"written", "Wrote ", ". No running service has confirmed reading it."},
    [RESULT_RELOADED] = {"reloaded", "Wrote ", ", and the service has reloaded it."},
    [RESULT_REFUSED] = {"not_reloaded", "Wrote ", ", but the service did not reload it."},
};

static Result reload(const Arguments *arguments)
{
    BpReply reply;
    /* The installed service does not read a file that is named by hand. */
    if (arguments->options[OPTION_CONFIG] && !arguments->options[OPTION_PIPE])
        return RESULT_WRITTEN;
    client_for(arguments)->timeout_ms = 30 * SECOND;
    const BpResult result = ask_quietly(arguments, "reload", &reply);
    if (result == BP_OK)
        return RESULT_RELOADED;
    if (result != BP_ERROR) {
        complain("%s", unreachable_reason(arguments, result));
        return RESULT_WRITTEN;
    }
    EACH_VALUE (message, &reply, "message")
        complain("%s", message);
    return RESULT_REFUSED;
}

/* The text lasts until the next call. NULL after the last step. */
static const char *step_of(const Survey *survey, size_t index)
{
    static char buffer[3 * PATH_SIZE];
    char folder_buffer[PATH_SIZE];
    Text step = TEXT_ON(buffer);
    Text folder = TEXT_ON(folder_buffer);
    const MailServer *server = survey->found.server;
    if (server->asks_by_http && !proposal_http_is_usual(survey->draft.plan->config) &&
        index-- == 0) {
        text_format(&step,
                    "The connector asks at 127.0.0.1:%d, which is not your HttpListen. Change the "
                    "connector's address to match, or run:\nbpctl set HttpListen 127.0.0.1:%d",
                    HTTP_USUAL_PORT, HTTP_USUAL_PORT);
        return buffer;
    }
    if (index >= STEPS_MOST || !server->steps[index])
        return NULL;
    path_beside_program(&folder, "");
    mail_server_step(&survey->found, server->steps[index], span_of(folder.data), &step);
    return buffer;
}

static void print_survey(const Survey *survey, Result outcome)
{
    static char buffer[(PROPOSED_MOST + 4) * PATH_SIZE];
    Text lines = TEXT_ON(buffer);
    survey_describe(survey, &lines);
    out_span(span_of(buffer));
    out("\n%s%s%s\n\nNext:\n", outcomes[outcome].before_path, survey->draft.path,
        outcomes[outcome].after_path);
    const char *step;
    for (size_t i = 0; (step = step_of(survey, i)); i++) {
        Span command = span_of(step);
        const Span words = span_cut(&command, "\n");
        out("%zu. %.*s\n", i + 1, SPAN_ARGS(words));
        while (command.size > 0) {
            const Span line = span_cut(&command, "\n");
            out("     %.*s\n", SPAN_ARGS(line));
        }
    }
    clean_offer_rules(survey->draft.plan);
}

static void json_survey(const Survey *survey, Result outcome)
{
    const Proposal *proposal = &survey->proposal;
    json_open(NULL, '{');
    json_string("server", survey->found.server->name);
    json_string("product", survey->found.product);
    json_string("folder", survey->found.places[PLACE_HOME]);
    json_string("config", survey->draft.path);
    json_string("outcome", outcomes[outcome].name);
    if (survey->short_of)
        json_string("would_refuse", survey->short_of->name);
    else
        json_literal("would_refuse", "");
    for (int kept = 0; kept < 2; kept++) {
        json_open(kept ? "kept" : "settings", '{');
        for (size_t i = 0; i < proposal->count; i++)
            if (proposal->settings[i].is_kept == kept)
                json_string(proposal->settings[i].key, proposal->settings[i].value);
        json_close('}');
    }
    json_lines("access", survey->access);
    json_open("steps", '[');
    const char *step;
    for (size_t i = 0; (step = step_of(survey, i)); i++) {
        Span command = span_of(step);
        json_open(NULL, '{');
        json_span("text", span_cut(&command, "\n"));
        json_span("command", command);
        json_close('}');
    }
    json_close(']');
    json_close('}');
}

static Exit run(const Arguments *arguments)
{
    const char *const *options = arguments->options;
    char path_buffer[PATH_SIZE];
    char problem_buffer[3 * PATH_SIZE];
    Text path = TEXT_ON(path_buffer);
    Text problem = TEXT_ON(problem_buffer);
    if (options[OPTION_CONFIG])
        path_absolute(&path, options[OPTION_CONFIG]);
    else
        path_beside_program(&path, CONFIG_FILE_NAME);
    Survey *survey =
        survey_make(path.data, options[OPTION_SERVER], options[OPTION_QUEUE], &problem);
    const bool writes = survey && survey->changes > 0 && !options[OPTION_DRY_RUN];
    const Report *status = writes ? ask_report_quietly(arguments, REPORT_STATUS, NULL) : NULL;
    if (!survey || draft_would_wipe_service(&survey->draft, status, &problem) ||
        !survey_commit(survey, !options[OPTION_DRY_RUN], &problem)) {
        complain("%s", problem.data);
        survey_free(survey);
        return EXIT_NO;
    }
    const Result outcome = writes                ? reload(arguments)
                           : survey->changes > 0 ? RESULT_DRY_RUN
                                                 : RESULT_UNCHANGED;
    (options[OPTION_JSON] ? json_survey : print_survey)(survey, outcome);
    survey_free(survey);
    return outcome == RESULT_REFUSED ? EXIT_NO : EXIT_FINE;
}

const Command command_setup = {
    "setup",
    run,
    0,
    0,
    WITH(DRY_RUN) | WITH(JSON) | WITH(QUEUE) | WITH(SERVER) | WITH(CONFIG),
    "[--queue PATH] [--server NAME] [--config FILE] [--dry-run] [--json]",
    "Finds the mail server, writes the settings for it, and says how to connect it.",
    "bpctl setup\n"
    "Found hMailServer in C:\\Program Files (x86)\\hMailServer.\n"
    "..."};
