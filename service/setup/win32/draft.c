#include "service/setup/win32/draft.h"

#include "config/installation.h"
#include "config/win32/swap.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* The file that read_pretended makes up while a plan loads: a ConfigIo carries no context. */
static struct {
    const char *path;
    Span bytes; /* with NULL data, it is missing */
} pretended;

static FileResult read_pretended(const char *path, char **data, size_t *size, Text *why)
{
    if (!span_is(span_of(path), pretended.path))
        return system_config_io.read(path, data, size, why);
    if (!pretended.bytes.data)
        return FILE_MISSING;
    if (pretended.bytes.size > CONFIG_SIZE_MOST)
        return FILE_TOO_BIG;
    *size = pretended.bytes.size;
    *data = malloc(*size + 1);
    if (!*data) {
        text_add_error(why, ERROR_NOT_ENOUGH_MEMORY);
        return FILE_FAILED;
    }
    memcpy(*data, pretended.bytes.data, *size);
    return FILE_READ;
}

static Plan *load_as(const char *path, Span bytes, Text *problem)
{
    ConfigIo io = system_config_io;
    io.read = read_pretended;
    pretended.path = path;
    pretended.bytes = bytes;
    Plan *plan = plan_load(&io, path, MAY_BE_MISSING);
    if (!plan)
        text_format(problem, "there is not enough memory to read %s", path);
    return plan;
}

static Span bytes_before(const Draft *draft)
{
    return (Span){draft->before, draft->before_size};
}

static Span bytes_after(const Draft *draft)
{
    return (Span){draft->after, draft->after_size};
}

/* Leaves *data NULL if the file is missing. */
static bool read_bytes(const char *path, char **data, size_t *size, Text *problem)
{
    char buffer[256], *bytes = NULL;
    Text why = TEXT_ON(buffer);
    const FileResult result = system_config_io.read(path, &bytes, size, &why);
    if (result == FILE_READ)
        *data = bytes;
    else if (result != FILE_MISSING)
        text_format(problem, "%s cannot be read: %s", path,
                    result == FILE_TOO_BIG ? "it is larger than the limit of 4 MB" : why.data);
    return result == FILE_READ || result == FILE_MISSING;
}

static bool begin(Draft *draft, const char *path, Text *problem)
{
    *draft = (Draft){0};
    Text name = TEXT_ON(draft->path);
    text_add(&name, path);
    if (read_bytes(path, &draft->before, &draft->before_size, problem))
        draft->old = load_as(path, bytes_before(draft), problem);
    return draft->old != NULL;
}

static bool holds_settings(const char *path)
{
    Config *config = config_load(&system_config_io, path, MAY_BE_MISSING);
    bool holds = !config;
    for (Key key = KEY_FIRST; config && key < KEY_SLOTS; key++)
        holds |= config_is_set(config, key);
    config_free(config);
    return holds;
}

bool draft_lacks_file(const Draft *draft)
{
    return !draft->before || draft->before_size == 0;
}

void draft_refuse_lost(const Draft *draft, const char *copy, Text *problem)
{
    text_format(problem, "%s is %s, and a new one would lose its settings. Put it back",
                draft->path, draft->before ? "empty" : "missing");
    if (copy)
        text_format(problem, ", or run: copy \"%s\" \"%s\"", copy, draft->path);
    text_add(problem, "\nTo do without them, save the file with the one line: <configuration/>\n");
}

/* Writing a config would have the service replace its last good settings, and us the undo copy. */
static bool would_lose_settings(const Draft *draft, Text *problem)
{
    Path copy;
    Text name = TEXT_ON(copy.text);
    const char *slash = strrchr(draft->path, '\\');
    if (!draft_lacks_file(draft) || !slash)
        return false;
    text_format(&name, "%.*s\\" STATE_FOLDER_NAME "\\" LAST_GOOD_FILE_NAME,
                (int)(slash - draft->path), draft->path);
    const bool would =
        (span_is(span_of(slash + 1), CONFIG_FILE_NAME) && holds_settings(copy.text)) ||
        (swap_find_any_kept(draft->path, &copy) && holds_settings(copy.text));
    if (would)
        draft_refuse_lost(draft, copy.text, problem);
    return would;
}

bool draft_make(Draft *draft, const char *path, const ConfigChange *changes, size_t count,
                Text *problem)
{
    if (!begin(draft, path, problem) || would_lose_settings(draft, problem))
        return false;
    draft->after = config_edit(&system_config_io, bytes_before(draft), changes, count,
                               &draft->after_size, problem);
    if (!draft->after) {
        /* The loader names the line and the likely cause of damaged XML. */
        const Messages *errors = &draft->old->config->errors;
        Span lines = {errors->lines, errors->size};
        if (errors->count > 0) {
            text_add(problem, "\n");
            text_add_span(problem, span_cut(&lines, "\n"));
        }
        return false;
    }
    draft->plan = load_as(path, bytes_after(draft), problem);
    if (!draft->plan)
        return false;
    const Config *config = draft->plan->config;
    for (size_t i = 0; i < count && config->errors.count == 0; i++)
        if (changes[i].value && config_change_is_overruled(config, changes[i], problem))
            return false;
    return true;
}

bool draft_make_undo(Draft *draft, const char *path, Text *problem)
{
    if (!begin(draft, path, problem))
        return false;
    Text kept = TEXT_ON(draft->kept);
    if (!swap_find_kept(path, bytes_before(draft), &kept, problem) ||
        !read_bytes(draft->kept, &draft->after, &draft->after_size, problem))
        return false;
    draft->plan = load_as(path, bytes_after(draft), problem);
    return draft->plan != NULL;
}

bool draft_differs(const Draft *draft)
{
    const Span before = draft->before ? bytes_before(draft) : span_of(config_blank);
    return draft->after && (before.size != draft->after_size ||
                            memcmp(before.data, draft->after, before.size) != 0);
}

bool draft_commit(const Draft *draft, Text *problem)
{
    assert(draft->plan->config->errors.count == 0);
    const Swap swap = {draft->path, bytes_before(draft), bytes_after(draft), draft->kept};
    return !draft_differs(draft) || swap_commit(&swap, problem);
}

void draft_free(Draft *draft)
{
    plan_free(draft->plan);
    plan_free(draft->old);
    free(draft->after);
    free(draft->before);
    *draft = (Draft){0};
}
