/* A fleet's policy. It is copied, since the service cannot read a share, and the keeper takes
   orders only from files that only administrators can change. */
#include "msi/setup.h"

#include "service/setup/win32/access.h"
#include "service/setup/win32/draft.h"

#include <stdlib.h>

static bool name_policy(const char *folder, Text *log, Text *problem)
{
    Draft draft;
    bool good = draft_make(&draft, path_in(folder, CONFIG_FILE_NAME).text,
                           &(ConfigChange){"PolicyFile", POLICY_FILE_NAME}, 1, problem);
    if (good && draft.plan->config->errors.count > 0) {
        text_format(problem, "Check POLICY. %s", draft.plan->config->errors.lines);
        good = false;
    }
    good = good && draft_commit(&draft, problem);
    if (good)
        access_prepare(draft.plan, true, log);
    draft_free(&draft);
    return good;
}

static bool replace_policy(const char *folder, Span content, Text *log, Text *problem)
{
    const Path copy = path_in(folder, POLICY_FILE_NAME);
    char *old = NULL;
    size_t size = 0;
    const FileResult had = system_config_io.read(copy.text, &old, &size, problem);
    if (had != FILE_READ && had != FILE_MISSING)
        return step_failed(problem, "read the last policy", ERROR_READ_FAULT);
    const DWORD error = file_replace(copy.text, content);
    const bool good =
        error ? step_failed(problem, "copy POLICY", error) : name_policy(folder, log, problem);
    if (!good && had == FILE_READ)
        (void)file_replace(copy.text, (Span){old, size});
    else if (!good)
        DeleteFileW(wide(copy.text).text);
    if (had == FILE_READ)
        free(old);
    return good;
}

bool install_policy(const char *folder, Span source, Text *log, Text *problem)
{
    char buffers[2][PATH_SIZE];
    Text path = TEXT_ON(buffers[0]), cause = TEXT_ON(buffers[1]);
    text_add_span(&path, source);
    char *data;
    size_t size;
    /* The installer's working folder is not the admin's. */
    const bool is_full = span_starts(source, "\\\\") || span_starts(span_skip(source, 1), ":\\");
    if (!is_full || system_config_io.read(path.data, &data, &size, &cause) != FILE_READ) {
        text_format(problem,
                    "POLICY needs the full path of a config that this computer's own account can "
                    "read, and %s is none. %s",
                    path.data, cause.data);
        return false;
    }
    const bool good = replace_policy(folder, (Span){data, size}, log, problem);
    free(data);
    return good;
}
