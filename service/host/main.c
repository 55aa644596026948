#include "config/installation.h"
#include "config/win32/system.h"
#include "service/host/hosts.h"
#include "service/io/loop.h"

#include <string.h>

static const char usage[] =
    "BackPressure " BP_VERSION ": delays and refuses mail while disk or memory runs short.\n"
    "\n"
    "As a service:       sc.exe start BackPressure\n"
    "In the foreground:  backpressure --console [--config FILE] [--pipe NAME] [--state FOLDER]\n"
    "\n"
    "  --config FILE    default: " CONFIG_FILE_NAME " beside this program\n"
    "  --pipe NAME      default: BackPressure\n"
    "  --state FOLDER   where to keep the last level and the traces; default: nowhere\n";

static ExitCode misused(const char *problem, const char *word)
{
    char buffer[PATH_SIZE];
    Text text = TEXT_ON(buffer);
    text_format(&text, "backpressure: %s%s\n\n%s", problem, word, usage);
    write_standard(STD_ERROR_HANDLE, span_of(text.data));
    return EXIT_USAGE;
}

static ExitCode host(HostOptions options)
{
    static char config_buffer[PATH_SIZE], state_buffer[PATH_SIZE];
    Text config = TEXT_ON(config_buffer);
    Text state = TEXT_ON(state_buffer);
    options.core.config_presence = options.core.config_path ? MUST_EXIST : MAY_BE_MISSING;
    if (options.core.config_path)
        path_absolute(&config, options.core.config_path);
    else
        path_beside_program(&config, CONFIG_FILE_NAME);
    if (options.core.state_folder)
        path_absolute(&state, options.core.state_folder);
    else if (!options.console)
        path_beside_program(&state, STATE_FOLDER_NAME);
    options.core.config_path = config.data;
    options.core.state_folder = state.size > 0 ? state.data : NULL;

    options.core.is_installed = !options.console;

    if (!loop_create())
        return EXIT_NO_RESOURCES;
    const ExitCode code = options.console ? host_in_console(&options) : host_as_service(&options);
    return code == EXIT_USAGE ? misused("not started by the service manager", "") : code;
}

static ExitCode run(char **words)
{
    HostOptions options = {.pipe_name = "BackPressure"};
    for (; *words; words++) {
        const bool version = strcmp(*words, "--version") == 0;
        if (version || strcmp(*words, "--help") == 0 || strcmp(*words, "/?") == 0) {
            write_standard(STD_OUTPUT_HANDLE,
                           span_of(version ? "backpressure " BP_VERSION "\n" : usage));
            return EXIT_CLEAN;
        }
        const char **value = strcmp(*words, "--config") == 0  ? &options.core.config_path
                             : strcmp(*words, "--pipe") == 0  ? &options.pipe_name
                             : strcmp(*words, "--state") == 0 ? &options.core.state_folder
                                                              : NULL;
        if (strcmp(*words, "--console") == 0)
            options.console = true;
        else if (!value)
            return misused("unknown option ", *words);
        else if (!words[1])
            return misused("a value must follow ", *words);
        else
            *value = *++words;
    }
    return host(options);
}

int wmain(int count, wchar_t **arguments)
{
    SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_SYSTEM32);
    /* An empty drive must fail a reading, not wait behind a dialog. */
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX);
    char **words = utf8_arguments(count, arguments);
    return (int)(words ? run(words + 1) : EXIT_NO_RESOURCES);
}
