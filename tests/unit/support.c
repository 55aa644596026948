#include "tests/unit/support.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *path;
    Span bytes;
    FileResult result;
} MemoryFile;

static MemoryFile files[16];
static size_t file_count;

static MemoryFile *find(const char *path)
{
    for (size_t i = 0; i < file_count; i++)
        if (strcmp(files[i].path, path) == 0)
            return &files[i];
    return NULL;
}

static void store(MemoryFile file)
{
    MemoryFile *slot = find(file.path);
    if (!slot && file_count == COUNT_OF(files))
        abort();
    *(slot ? slot : &files[file_count++]) = file;
}

void files_put(const char *path, Span bytes)
{
    store((MemoryFile){.path = path, .bytes = bytes, .result = FILE_READ});
}

void files_fail(const char *path, FileResult result)
{
    store((MemoryFile){.path = path, .result = result});
}

void files_clear(void)
{
    file_count = 0;
}

static FileResult read_file(const char *path, char **data, size_t *size, Text *why)
{
    const MemoryFile *file = find(path);
    if (!file)
        return FILE_MISSING;
    if (file->result == FILE_FAILED)
        text_add(why, "it is locked");
    if (file->result != FILE_READ)
        return file->result;
    if (file->bytes.size > CONFIG_SIZE_MOST)
        return FILE_TOO_BIG;
    /* No terminator, so that ASan sees a read past the end. */
    *size = file->bytes.size;
    *data = malloc(*size > 0 ? *size : 1);
    if (!*data) {
        text_add(why, "out of memory");
        return FILE_FAILED;
    }
    if (*size > 0)
        memcpy(*data, file->bytes.data, *size);
    return FILE_READ;
}

static int decode(unsigned code_page, const char *bytes, int size)
{
    const unsigned char first = (unsigned char)bytes[0];
    if (code_page == 1252 && size == 1)
        return first == 0x80 ? 0x20ac : first;
    if (code_page == 950 && size == 1)
        return first < 0x80 ? first : -1;
    return code_page == 950 && memcmp(bytes, "\xa4\xa4", 2) == 0 ? 0x4e2d : -1;
}

static void expand(const char *path, Text *expanded)
{
    Span rest = span_of(path);
    if (span_take(&rest, "%ROOT%"))
        text_add(expanded, "R:\\root");
    text_add_span(expanded, rest);
}

const ConfigIo memory_io = {.read = read_file, .decode = decode, .expand = expand};

Plan *plan_from_bytes(Span bytes)
{
    files_put(MEMORY_CONFIG, bytes);
    Plan *plan = plan_load(&memory_io, MEMORY_CONFIG, MUST_EXIST);
    files_fail(MEMORY_CONFIG, FILE_MISSING);
    return plan;
}

Plan *plan_from_pairs(const char *pairs)
{
    static char buffer[64 * 1024];
    Text xml = TEXT_ON(buffer);
    text_add(&xml, "<configuration><appSettings>");
    for (Span rest = span_of(pairs); rest.size > 0;) {
        Span value = span_cut(&rest, "|");
        const Span key = span_cut(&value, "=");
        text_format(&xml, "<add key=\"%.*s\" value=\"", SPAN_ARGS(key));
        for (size_t i = 0; i < value.size; i++)
            text_format(&xml, span_has(span_of("&<\""), value.data[i]) ? "&#%d;" : "%c",
                        value.data[i]);
        text_add(&xml, "\"/>\n");
    }
    text_add(&xml, "</appSettings></configuration>");
    return plan_from_bytes(span_of(xml.data));
}

static StandInCore *core_of(const CoreLink *link)
{
    return CONTAINER_OF(link->activity, StandInCore, snapshot.activity);
}

static void store_fault(const CoreLink *link, Fault fault, const char *sentence)
{
    Text stored = TEXT_ON(core_of(link)->snapshot.faults[fault]);
    text_add(&stored, sentence);
}

static void store_override(const CoreLink *link, const Override *override)
{
    core_of(link)->snapshot.override = *override;
}

static void ignore(const CoreLink *link)
{
    (void)link;
}

static void count_reload(const CoreLink *link)
{
    core_of(link)->reloads++;
}

static void count_alert_test(const CoreLink *link)
{
    core_of(link)->alert_tests++;
}

static bool store_block(const CoreLink *link, const Block *block)
{
    Blocks *blocks = &CONTAINER_OF(link, StandInCore, link)->snapshot.deferrals.blocks;
    const Block *known = blocks_find(blocks, span_of(block->who));
    if (block->until > 0)
        return blocks_put(blocks, block);
    if (known)
        blocks_remove(blocks, known);
    return known != NULL;
}

void stand_in_start(StandInCore *core, const Plan *plan)
{
    static Tally tally;
    for (TallySlice *it = tally.slices; it < tally.slices + TALLY_SLICES; it++)
        if (it->total.messages + it->total.refused + it->total.bytes > 0)
            memset(it, 0, sizeof *it);
    tally.arrived = 0;
    tally.accounts.count = 0;
    memset(&tally.accounts.regulars, 0, sizeof tally.accounts.regulars);
    tally.accounts.domains = (LoginDomains){0};
    tally.shares = (Shares){0};
    memset(core, 0, sizeof *core);
    core->snapshot.plan = plan;
    core->link = (CoreLink){.snapshot = &core->snapshot,
                            .activity = &core->snapshot.activity,
                            .ledger = &core->ledger,
                            .reports = &core->reports,
                            .tally = &tally,
                            .set_block = store_block,
                            .set_fault = store_fault,
                            .volumes = &core->volumes,
                            .set_override = store_override,
                            .announce_drill = ignore,
                            .reload = count_reload,
                            .test_alerts = count_alert_test};
}

uint64_t random_next(Random *generator)
{
    uint64_t z = generator->state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

uint64_t random_between(Random *generator, uint64_t least, uint64_t most)
{
    const uint64_t width = most - least + 1;
    return width == 0 ? random_next(generator) : least + random_next(generator) % width;
}

bool random_one_in(Random *generator, uint64_t count)
{
    return random_between(generator, 1, count) == 1;
}

void endpoint_format(Text *text, const Endpoint *endpoint)
{
    const bool v4 = address_is_v4(&endpoint->address);
    text_add(text, v4 ? "" : "[");
    address_format(text, &endpoint->address);
    text_format(text, "%s:%u", v4 ? "" : "]", endpoint->port);
}
