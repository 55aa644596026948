#include "tests/unit/spool.h"

#include "tests/unit/check.h"

typedef struct {
    char name[16];
    const char *sender;
    uint64_t came_at, leaves_at;
} File;

uint64_t spool_disk_used;
static File files[60000];
static size_t count;
static uint64_t made;

void spool_reset(void)
{
    count = spool_disk_used = 0;
}

Span spool_add(const char *sender, uint64_t leaves_at)
{
    assert_true(count < COUNT_OF(files));
    File *file = &files[count++];
    *file = (File){.sender = sender, .came_at = now, .leaves_at = leaves_at};
    Text name = TEXT_ON(file->name);
    text_format(&name, "{%08X}.eml", (unsigned)made++);
    return span_of(file->name);
}

void spool_remove(const char *sender)
{
    for (File *it = files; it < files + count; it++)
        it->leaves_at = strcmp(it->sender, sender) == 0 ? 0 : it->leaves_at;
}

uint64_t spool_step(void)
{
    const uint64_t at = now + 2 * SECOND;
    const File *const end = files + count;
    count = 0;
    for (const File *it = files; it < end; it++)
        if (it->leaves_at > at) {
            tally_list_file(core.link.tally, span_of(it->name));
            files[count++] = *it;
        }
    tally_end_count(core.link.tally, at);
    core.snapshot.facts[plan_queue(core.snapshot.plan)].oldest = count > 0 ? files->came_at : 0;
    step_at(count, spool_disk_used / GB, false);
    return count;
}
