#include "monitor/snapshot.h"

#include <inttypes.h>

const char *const front_end_names[FRONT_END_COUNT] = {"milter", "gate"};
const char *const count_names[VERDICT_COUNT] = {"accepted", "delayed", "refused"};
const char *const trouble_names[TROUBLE_COUNT] = {"pipe",    "writers", "milter",  "gate",
                                                  "backend", "state",   "recorder"};

bool front_end_enforces(const Snapshot *snapshot, FrontEnd front_end)
{
    return snapshot->front_ends[front_end].listening &&
           snapshot->config->number[KEY_EnforceDecisions];
}

bool anything_enforces(const Snapshot *snapshot)
{
    return snapshot->pipe_in_use || front_end_enforces(snapshot, FRONT_END_MILTER) ||
           front_end_enforces(snapshot, FRONT_END_GATE);
}

static void warn_of_disk(const ResourceState *it, Resource disk, Text *lines)
{
    const Thresholds *t = &it->thresholds;
    const char *name = resources[disk].name;
    const char *high_key = keys[resources[disk].thresholds[MARK_HIGH]].name;
    const Phrase size = size_phrase(it->reading.size, ROUND_DOWN);
    if (t->in_bytes) {
        if (t->amount[MARK_NORMAL] == 0)
            text_format(lines,
                        "%s: the volume (%s) is no bigger than %s, so it could never return to "
                        "Normal; lower that key.\n",
                        name, size.text, keys[t->key[MARK_NORMAL]].name);
    } else if (t->key[MARK_HIGH] == NO_KEY && it->reading.size <= t->reserve) {
        text_format(lines,
                    "%s: the volume (%s) is no bigger than its reserve (%s), so High is %" PRIu64
                    "%% used; set %s.\n",
                    name, size.text, size_phrase(t->reserve, ROUND_DOWN).text, t->shown[MARK_HIGH],
                    high_key);
    } else if (t->shown[MARK_HIGH] == 100) {
        text_format(lines, "%s: High is 100%%, so the disk fills first; set %s lower.\n", name,
                    high_key);
    }
}

static void warn_of_resource(const Snapshot *snapshot, Resource resource, Text *lines)
{
    const ResourceState *it = &snapshot->state.resources[resource];
    const ResourceInfo *info = &resources[resource];
    const char *note = snapshot->notes[resource];
    if (it->unreadable)
        text_format(lines, "%s is unreadable and counts as Normal: %s.\n", info->name, note);
    else if (*note)
        text_format(lines, "%s: %s.\n", info->name, note);
    if (!it->has_thresholds)
        return;
    if (info->kind == KIND_DISK)
        warn_of_disk(it, resource, lines);
    for (Mark mark = MARK_MEDIUM; mark <= MARK_HIGH; mark++)
        if (it->thresholds.moved[mark])
            text_format(lines,
                        "%s: the derived %s threshold was raised to %" PRIu64
                        "%% to stay above %s; set %s to choose it.\n",
                        info->name, level_names[mark], it->thresholds.shown[mark],
                        level_names[mark - 1], keys[info->thresholds[mark]].name);
}

static void warn_of_shared_volume(const Snapshot *snapshot, Text *lines)
{
    const bool database = disk_has_thresholds(snapshot->config, DATABASE_DISK);
    if (!snapshot->disks_share_volume ||
        database == disk_has_thresholds(snapshot->config, LOG_DISK))
        return;
    const ResourceInfo *other = &resources[database ? LOG_DISK : DATABASE_DISK];
    text_format(lines,
                "Both queue paths are on one volume, but %s keeps its derived thresholds and may "
                "refuse mail first; set %s too.\n",
                other->name, keys[other->thresholds[MARK_HIGH]].name);
}

void snapshot_warnings(const Snapshot *snapshot, Text *lines)
{
    const Config *config = snapshot->config;
    if (!config->number[KEY_EnableResourceMonitoring])
        text_add(lines, "Monitoring is off (EnableResourceMonitoring is false): all mail is "
                        "accepted, whatever runs short.\n");
    if (!config->number[KEY_EnforceDecisions])
        text_add(lines, "EnforceDecisions is false: the milter and the gate count what they would "
                        "delay or refuse, and let it pass.\n");
    for (Trouble trouble = 0; trouble < TROUBLE_COUNT; trouble++)
        if (*snapshot->troubles[trouble])
            text_format(lines, "%s\n", snapshot->troubles[trouble]);
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        warn_of_resource(snapshot, resource, lines);
    warn_of_shared_volume(snapshot, lines);
    text_add(lines, config->warnings.lines);
}
