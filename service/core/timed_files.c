#include "service/core/timed_files.h"

#include "config/win32/system.h"
#include "service/io/timed_call.h"

#include <stdlib.h>

enum { LIMIT_MS = 3000, WHY_SIZE = 256 };

typedef struct {
    uint64_t stamp;
    FileResult result;
    char *data; /* NULL once the caller has it */
    size_t size;
    char why[WHY_SIZE];
} Answer;

static TimedCalls pool;
static Answer answers[TIMED_CALLS_MOST];

static void read_file(TimedCall *call)
{
    Answer *answer = &answers[call->index];
    Text why = TEXT_ON(answer->why);
    char *data;
    answer->result = system_config_io.read(call->subject, &data, &answer->size, &why);
    answer->data = answer->result == FILE_READ ? data : NULL;
}

static void stamp_file(TimedCall *call)
{
    answers[call->index].stamp = file_stamp(call->subject);
}

/* NULL if there is no answer in time. A late one is never used: the file may have changed since. */
static Answer *ask(const char *path, void (*run)(TimedCall *call), Text *why)
{
    TimedCall *call = timed_call_take(&pool, path, why);
    if (!call)
        return NULL;
    Answer *answer = &answers[call->index];
    free(answer->data);
    answer->data = NULL;
    return timed_call_run(call, run, LIMIT_MS, why) ? answer : NULL;
}

FileResult timed_file_read(const char *path, char **data, size_t *size, Text *why)
{
    Answer *answer = ask(path, read_file, why);
    if (!answer)
        return FILE_FAILED;
    text_add(why, answer->why);
    *data = answer->data;
    *size = answer->size;
    answer->data = NULL;
    return answer->result;
}

uint64_t timed_file_stamp(const char *path)
{
    char buffer[WHY_SIZE];
    Text why = TEXT_ON(buffer);
    const Answer *answer = ask(path, stamp_file, &why);
    return answer ? answer->stamp : 0;
}
