#include "service/io/timed_call.h"

#include "config/win32/system.h"

#include <string.h>

static const char no_answer[] = "no answer in time";

static void run_call(Worker *worker)
{
    TimedCall *call = CONTAINER_OF(worker, TimedCall, worker);
    call->run(call);
}

static bool is_free(TimedCall *call)
{
    return worker_wait(&call->worker, 0);
}

static TimedCall *add_call(TimedCalls *pool, Text *why)
{
    TimedCall *call = &pool->calls[pool->count];
    call->worker.run = run_call;
    if (!worker_start(&call->worker)) {
        text_add_error(why, GetLastError());
        return NULL;
    }
    call->index = pool->count++;
    return call;
}

/* A late answer that nobody has fetched is given up last. */
static TimedCall *find_spare(TimedCalls *pool, Text *why)
{
    for (size_t i = 0; i < pool->count; i++)
        if (!pool->calls[i].is_late)
            return &pool->calls[i];
    if (pool->count < TIMED_CALLS_MOST)
        return add_call(pool, why);
    for (size_t i = 0; i < pool->count; i++)
        if (is_free(&pool->calls[i]))
            return &pool->calls[i];
    text_format(why, "%d earlier calls still have no answer", TIMED_CALLS_MOST);
    return NULL;
}

TimedCall *timed_call_take(TimedCalls *pool, const char *subject, Text *why)
{
    for (size_t i = 0; i < pool->count; i++) {
        TimedCall *call = &pool->calls[i];
        if (strcmp(call->subject, subject) != 0)
            continue;
        if (is_free(call))
            return call;
        text_add(why, no_answer);
        return NULL;
    }
    TimedCall *spare = find_spare(pool, why);
    if (spare) {
        Text text = TEXT_ON(spare->subject);
        text_add(&text, subject);
        spare->is_late = false;
    }
    return spare;
}

bool timed_call_run(TimedCall *call, void (*run)(TimedCall *call), DWORD limit_ms, Text *why)
{
    call->run = run;
    worker_submit(&call->worker);
    call->is_late = !worker_wait(&call->worker, limit_ms);
    if (call->is_late)
        text_add(why, no_answer);
    return !call->is_late;
}
