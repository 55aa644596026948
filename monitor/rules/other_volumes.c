#include "monitor/rules/other_volumes.h"

#include "config/base/path.h"
#include "config/families.h"
#include "config/messages.h"
#include "monitor/rules/thresholds.h"

#include <inttypes.h>
#include <string.h>

#define FIRST_LINE "BackPressure steady volumes 1"

static bool is_for_page_file(const FixedVolume *volume)
{
    return volume->page_file > volume->size / 4 * 3;
}

bool fixed_volumes_agree(const FixedVolumes *a, const FixedVolumes *b)
{
    for (size_t i = 0; i < a->count && a->count == b->count; i++)
        if (strcmp(a->all[i].root, b->all[i].root) != 0 ||
            a->all[i].is_steady != b->all[i].is_steady ||
            is_for_page_file(&a->all[i]) != is_for_page_file(&b->all[i]))
            return false;
    return a->count == b->count;
}

static bool is_letter(char c)
{
    return ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z';
}

/* A drive may be given as P, P: or P:\. */
static bool is_listed(Span list, const char *separators, const char *root)
{
    while (list.size > 0) {
        const Span item = span_cut(&list, separators);
        if (span_is(item, "*") || path_is_same(item, span_of(root)) ||
            (item.size == 1 && strlen(root) == 2 && span_same(item, (Span){root, 1})))
            return true;
    }
    return false;
}

void other_volumes_check(Config *config)
{
    for (Span rest = span_of(config->text[KEY_UnwatchedVolumes]); rest.size > 0;) {
        const Span item = span_cut(&rest, ",");
        const bool is_path = is_letter(*item.data) && (item.size == 1 || item.data[1] == ':');
        if (!span_is(item, "*") && (!is_path || span_has(span_skip(item, 2), ':'))) {
            config_reject_value(
                config, KEY_UnwatchedVolumes, config->origin[KEY_UnwatchedVolumes],
                config->text[KEY_UnwatchedVolumes],
                "drives or mount points with commas between, such as P:, C:\\Mount\\Backup");
            return;
        }
    }
}

static bool is_taken(const OtherVolumes *chosen, const Config *config, const char *name)
{
    bool taken = false;
    for (size_t i = 0; i < chosen->count; i++)
        taken |= span_is(span_of(name), chosen->all[i].name);
    for (size_t i = 0; i < DISKS_MOST && config->instances[FAMILY_DISK][i]; i++)
        taken |= span_is(span_of(name), config->instances[FAMILY_DISK][i]);
    return taken;
}

/* "VolumeE", or for C:\Mount\DB1 "VolumeCMountDB1". A long path keeps its end, which tells it from
   its neighbours. */
static void add_volume(OtherVolumes *chosen, const Config *config, const char *root)
{
    enum { KEPT_MOST = DISK_NAME_MOST - sizeof "Volume" - 2 };
    char buffer[MOUNT_PATH_SIZE];
    Text plain = TEXT_ON(buffer);
    for (const char *c = root; *c; c++)
        if (is_letter(*c) || is_digit(*c))
            text_add_span(&plain, (Span){c, 1});
    Text name = TEXT_ON(chosen->all[chosen->count].name),
         path = TEXT_ON(chosen->all[chosen->count].path);
    text_format(&name, "Volume%s", buffer + excess_u64(plain.size, KEPT_MOST));
    const size_t size = name.size;
    for (unsigned number = 2; is_taken(chosen, config, name.data); number++) {
        text_truncate(&name, size);
        text_format(&name, "x%u", number);
    }
    text_format(&path, "%s\\", root);
    chosen->count++;
}

void other_volumes_choose(OtherVolumes *chosen, const Config *config, const FixedVolumes *fixed,
                          Span named, size_t room)
{
    Text notes = TEXT_ON(chosen->notes);
    size_t left_over = 0;
    chosen->count = 0;
    for (const FixedVolume *it = fixed->all; it < fixed->all + fixed->count; it++) {
        if (is_listed(named, "\n", it->root) || is_for_page_file(it) ||
            is_listed(span_of(config->text[KEY_UnwatchedVolumes]), ",", it->root))
            continue;
        if (it->is_steady)
            text_format(&notes,
                        "%s is nearly full, and has not changed for %s, so it is taken to be full "
                        "by design. It is watched again when its free space changes.\n",
                        it->root, duration_phrase(STEADY_AFTER_MS).text);
        else if (chosen->count < min_u64(room, DISKS_MOST))
            add_volume(chosen, config, it->root);
        else
            left_over++;
    }
    if (left_over > 0)
        text_format(&notes,
                    "%zu volumes are not watched, since 32 further disks is the most. Leave out "
                    "those that do not matter with UnwatchedVolumes.\n",
                    left_over);
    text_mark_cut(&notes, "...\n");
}

/* One that is down to nothing was filled by something that wanted more, so it never is steady. */
static bool may_be_steady(const FixedVolume *volume)
{
    return volume->free >= MB && volume->free <= 3 * thresholds_free_reserve(volume->size);
}

bool steady_volumes_update(SteadyVolumes *steady, FixedVolumes *fixed, uint64_t time)
{
    static SteadyVolumes before;
    before = *steady;
    bool has_changed = false;
    steady->count = 0;
    for (FixedVolume *it = fixed->all; it < fixed->all + fixed->count; it++) {
        it->is_steady = false;
        if (!may_be_steady(it))
            continue;
        size_t i = 0;
        while (i < before.count && !span_is(span_of(it->root), before.all[i].root))
            i++;
        const bool stands_still =
            i < before.count && before.all[i].since <= time &&
            max_u64(it->free, before.all[i].free) - min_u64(it->free, before.all[i].free) <=
                before.all[i].free / 10;
        memcpy(steady->all[steady->count].root, it->root, MOUNT_PATH_SIZE);
        steady->all[steady->count].free = stands_still ? before.all[i].free : it->free;
        steady->all[steady->count++].since = stands_still ? before.all[i].since : time;
        it->is_steady = stands_still && time - before.all[i].since >= STEADY_AFTER_MS;
        has_changed |= !stands_still;
    }
    return has_changed || steady->count != before.count;
}

void steady_volumes_write(const SteadyVolumes *steady, Text *text)
{
    text_add(text, FIRST_LINE "\r\n");
    for (size_t i = 0; i < steady->count; i++)
        text_format(text, "%s\t%" PRIu64 "\t%s\r\n", time_phrase(steady->all[i].since).text,
                    steady->all[i].free, steady->all[i].root);
}

void steady_volumes_read(SteadyVolumes *steady, Span text)
{
    steady->count = 0;
    span_take(&text, "\xef\xbb\xbf");
    for (const bool is_ours = span_is(span_trim(span_cut(&text, "\r\n")), FIRST_LINE);
         is_ours && text.size > 0 && steady->count < FIXED_VOLUMES_MOST;) {
        Span line = span_trim(span_cut(&text, "\r\n"));
        if (span_to_time(span_cut(&line, "\t"), &steady->all[steady->count].since) &&
            span_to_number(span_cut(&line, "\t"), &steady->all[steady->count].free)) {
            Text root = text_on(steady->all[steady->count++].root, MOUNT_PATH_SIZE);
            text_add_span(&root, line);
        }
    }
}
