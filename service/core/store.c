#include "service/core/store.h"

#include "service/io/state_file.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static struct {
    Engine *engine;
    StateFile files[SAVED_COUNT], config_file;
    char *config; /* what the file was last to hold */
    char *newer_config;
    _Atomic(char *) earlier_config;
} store;

/* A StateFile's functions take no argument, so each file has a pair, and room for its text. */
#define SAVED_FILE(name, file, size)                                                               \
    static StateRead read_##name(Span text)                                                        \
    {                                                                                              \
        return engine_read_saved(store.engine, file, text) ? STATE_WHOLE : STATE_DAMAGED;          \
    }                                                                                              \
    static Span write_##name(void)                                                                 \
    {                                                                                              \
        static char buffer[size];                                                                  \
        Text text = TEXT_ON(buffer);                                                               \
        engine_write_saved(store.engine, file, &text);                                             \
        return span_of(buffer);                                                                    \
    }

SAVED_FILE(level, SAVED_LEVEL, 32)
SAVED_FILE(blocks, SAVED_BLOCKS, BLOCKS_TEXT_SIZE + 1)
SAVED_FILE(contacts, SAVED_CONTACTS, 512)
SAVED_FILE(volumes, SAVED_VOLUMES, KNOWN_VOLUMES_TEXT_SIZE)
SAVED_FILE(warnings, SAVED_WARNINGS, WARNED_VOLUMES_TEXT_SIZE)
SAVED_FILE(usual, SAVED_USUAL, USUAL_TEXT_SIZE)
SAVED_FILE(waiting, SAVED_WAITING, WAITING_TEXT_SIZE)

static char *copy_of(Span text)
{
    char *copy = calloc(1, text.size + 1);
    return copy ? memcpy(copy, text.data, text.size) : NULL;
}

static StateRead read_config(Span text)
{
    free(store.config);
    store.config = copy_of(text);
    char *earlier = store.config ? copy_of(text) : NULL;
    store.earlier_config = earlier;
    return earlier ? STATE_WHOLE : STATE_NO_MEMORY;
}

static Span write_config(void)
{
    if (store.newer_config) {
        free(store.config);
        store.config = store.newer_config;
        store.newer_config = NULL;
    }
    return span_of(store.config);
}

/* Every version that keeps a journal writes the blocks at each start, and then the level. */
static bool has_kept_blocks(void)
{
    return state_file_exists(JOURNAL_FILE_NAME) && state_file_exists(LEVEL_FILE_NAME);
}

void store_start(Engine *engine)
{
    store.engine = engine;
    store.files[SAVED_LEVEL] =
        (StateFile){LEVEL_FILE_NAME, read_level, write_level, .is_fixed = true,
                    .loss = "the last level is forgotten, which needs no action"};
    store.files[SAVED_BLOCKS] = (StateFile){
        BLOCKS_FILE_NAME,
        read_blocks,
        write_blocks,
        .is_fixed = true,
        .loss = "blocks may have been lifted; run bpctl block, and set again any that it lacks",
        .was_left = has_kept_blocks()};
    store.files[SAVED_CONTACTS] = (StateFile){
        CONTACTS_FILE_NAME, read_contacts, .write = write_contacts,
        .loss = "when servers asked and tests passed may be forgotten; run bpctl drill"};
    store.files[SAVED_VOLUMES] = (StateFile){
        VOLUMES_FILE_NAME, read_volumes, .write = write_volumes,
        .loss = "folders' volumes are learnt afresh; see in bpctl status that each is right"};
    store.files[SAVED_WARNINGS] =
        (StateFile){WARNINGS_FILE_NAME, read_warnings, .write = write_warnings,
                    .loss = "a warning may be given a second time, which needs no action"};
    store.files[SAVED_USUAL] =
        (StateFile){USUAL_FILE_NAME, read_usual, .write = write_usual,
                    .loss = "what senders usually bring is learnt afresh, which needs no action"};
    store.files[SAVED_WAITING] =
        (StateFile){WAITING_FILE_NAME, read_waiting, .write = write_waiting,
                    .loss = "heavy senders are forgotten; if the queue is long, run bpctl queue"};
    store.config_file = (StateFile){LAST_GOOD_FILE_NAME, read_config, .write = write_config};
    state_file_open(&store.config_file);
    for (SavedFile file = 0; file < SAVED_COUNT; file++)
        state_file_open(&store.files[file]);
    /* At once, to claim its room while there is some. */
    store_save(SAVED_BLOCKS);
}

void store_save(SavedFile file)
{
    state_file_save(&store.files[file]);
}

Plan *store_load_last_good(void)
{
    Plan *plan = plan_load(&system_config_io, store.config_file.path.text, MUST_EXIST);
    if (plan && plan->config->errors.count == 0)
        return plan;
    plan_free(plan);
    return NULL;
}

char *store_take_earlier_last_good(void)
{
    return atomic_exchange(&store.earlier_config, NULL);
}

void store_last_good(char *flat)
{
    if (!store.config_file.is_read || store.earlier_config) {
        free(flat);
        return;
    }
    free(store.newer_config);
    store.newer_config = flat;
    state_file_save(&store.config_file);
}
