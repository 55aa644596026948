#include "service/core/volume_watch.h"

#include "config/installation.h"
#include "monitor/probes/fixed_volumes.h"
#include "monitor/probes/probes.h"
#include "service/io/timed_call.h"

#include <stdlib.h>

enum { LIMIT_MS = 3000, LOOK_EVERY_MS = 15000 };

static struct {
    Path path; /* of the file for `steady`; "" if there is none */
    bool is_wanted, is_unsaved;
    uint64_t looked_at;
    SteadyVolumes steady;
    FixedVolumes latest, in_plan;
    TimedCalls pool;
    /* A call's own while it runs. The pool never has two calls about one subject. */
    FixedVolumes listed;
    char roots[TIMED_CALLS_MOST][MOUNT_PATH_SIZE];
} watch;

void volume_watch_start(const char *state_folder)
{
    char buffer[256], *data;
    size_t size;
    Text path = TEXT_ON(watch.path.text), why = TEXT_ON(buffer);
    if (state_folder)
        text_format(&path, "%s\\" STEADY_FILE_NAME, state_folder);
    if (state_folder && system_config_io.read(path.data, &data, &size, &why) == FILE_READ) {
        steady_volumes_read(&watch.steady, (Span){data, size});
        free(data);
    }
}

static void list_volumes(TimedCall *call)
{
    (void)call;
    probe_fixed_volumes(&watch.listed);
}

static void find_root(TimedCall *call)
{
    Text root = TEXT_ON(watch.roots[call->index]);
    probe_volume(call->subject, &root);
}

/* NULL if there is no answer in time. */
static const TimedCall *ask(const char *subject, void (*run)(TimedCall *call))
{
    char buffer[256];
    Text why = TEXT_ON(buffer);
    TimedCall *call = timed_call_take(&watch.pool, subject, &why);
    return call && timed_call_run(call, run, LIMIT_MS, &why) ? call : NULL;
}

/* A folder that does not answer leaves its volume watched twice, which does no harm. */
static void volume_of(const char *folder, Text *root)
{
    const TimedCall *call = ask(folder, find_root);
    text_add(root, call ? watch.roots[call->index] : "");
}

/* While a disk hangs, the last list stands. */
static void look(void)
{
    static char buffer[STEADY_VOLUMES_TEXT_SIZE];
    watch.looked_at = GetTickCount64();
    if (!ask("the fixed volumes", list_volumes))
        return;
    watch.latest = watch.listed;
    watch.is_unsaved |= steady_volumes_update(&watch.steady, &watch.latest, wall_clock_ms());
    if (!watch.is_unsaved || !*watch.path.text)
        return;
    Text text = TEXT_ON(buffer);
    steady_volumes_write(&watch.steady, &text);
    watch.is_unsaved = file_replace(watch.path.text, span_of(buffer)) != ERROR_SUCCESS;
}

void volume_watch_add(Plan *plan)
{
    const Config *config = plan->config;
    watch.is_wanted =
        *config->text[KEY_Rules] && !span_is(span_of(config->text[KEY_UnwatchedVolumes]), "*");
    if (!watch.is_wanted)
        return;
    look();
    watch.in_plan = watch.latest;
    plan_watch_volumes(plan, &watch.in_plan, volume_of);
}

bool volume_watch_has_news(void)
{
    if (!watch.is_wanted || GetTickCount64() < watch.looked_at + LOOK_EVERY_MS)
        return false;
    look();
    return !fixed_volumes_agree(&watch.latest, &watch.in_plan);
}
