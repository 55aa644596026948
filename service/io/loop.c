#include "service/io/loop.h"

#include "config/base/text.h"
#include "config/win32/system.h"

#include <assert.h>
#include <stdatomic.h>

/* Timers wait for a batch of completions, so it is bounded. */
enum { BATCH_MOST = 128 };

struct Loop {
    HANDLE port;
    Timers timers;
    Operation *ready;
    Operation **ready_end;
    bool quitting;
};

static Loop main_loop;
static struct {
    Loop loops[SIDE_LOOPS_MOST];
    _Atomic DWORD threads[SIDE_LOOPS_MOST]; /* each thread enters its own id */
    size_t count;
} side;
static uint64_t ticks_per_second;

/* Thread-local storage will not do: the compiler's allocates, and Windows' clears the last error.
 */
static Loop *this_loop(void)
{
    const DWORD thread = GetCurrentThreadId();
    for (size_t i = 0; i < SIDE_LOOPS_MOST; i++)
        if (side.threads[i] == thread)
            return &side.loops[i];
    return &main_loop;
}

static bool open_port(Loop *loop)
{
    loop->ready_end = &loop->ready;
    if (!loop->port)
        loop->port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 1);
    return loop->port != NULL;
}

bool loop_create(void)
{
    LARGE_INTEGER frequency;
    QueryPerformanceFrequency(&frequency);
    ticks_per_second = (uint64_t)frequency.QuadPart;
    return open_port(&main_loop);
}

Loop *loop_main(void)
{
    return &main_loop;
}

uint64_t loop_now(void)
{
    LARGE_INTEGER counter;
    QueryPerformanceCounter(&counter);
    const uint64_t ticks = (uint64_t)counter.QuadPart;
    return ticks / ticks_per_second * SECOND + ticks % ticks_per_second * SECOND / ticks_per_second;
}

void timer_at(Timer *timer, uint64_t due)
{
    timers_set(&this_loop()->timers, timer, due);
}

void timer_after(Timer *timer, uint64_t delay_ms)
{
    timer_at(timer, loop_now() + delay_ms);
}

void timer_cancel(Timer *timer)
{
    timers_cancel(&this_loop()->timers, timer);
}

bool loop_attach(HANDLE handle)
{
    /* An operation that finishes at once then costs no trip through the port. */
    return CreateIoCompletionPort(handle, this_loop()->port, 0, 0) &&
           SetFileCompletionNotificationModes(handle, FILE_SKIP_COMPLETION_PORT_ON_SUCCESS |
                                                          FILE_SKIP_SET_EVENT_ON_HANDLE);
}

OVERLAPPED *operation_prepare(Operation *operation)
{
    *operation = (Operation){.done = operation->done, .pending = true};
    return &operation->overlapped;
}

void operation_started(Operation *operation, bool returned_success)
{
    if (!returned_success && GetLastError() == ERROR_IO_PENDING)
        return;
    operation->succeeded = returned_success;
    operation->bytes = returned_success ? (DWORD)operation->overlapped.InternalHigh : 0;
    Loop *loop = this_loop();
    *loop->ready_end = operation;
    loop->ready_end = &operation->next;
}

bool loop_try_post(Loop *loop, Operation *operation)
{
    return PostQueuedCompletionStatus(loop->port, 0, 0, &operation->overlapped);
}

void loop_post(Operation *operation)
{
    /* It fails only when the kernel is out of memory, and the loop must hear of it all the same. */
    while (!loop_try_post(&main_loop, operation))
        Sleep(50);
}

static void complete(Operation *operation, DWORD bytes, bool succeeded)
{
    operation->pending = false;
    operation->done(operation, bytes, succeeded);
}

/* Runs those that are ready now. Any that they start wait for the next round, behind the port, so
   a client whose every operation finishes at once gets no more turns than any other. */
static void run_ready(Loop *loop)
{
    Operation *next = loop->ready;
    loop->ready = NULL;
    loop->ready_end = &loop->ready;
    for (Operation *operation; (operation = next);) {
        next = operation->next;
        complete(operation, operation->bytes, operation->succeeded);
    }
}

static void run_timers(Loop *loop)
{
    const uint64_t now = loop_now();
    for (Timer *timer; (timer = loop->timers.soonest) && timer->due <= now;) {
        timers_cancel(&loop->timers, timer);
        timer->fire(timer);
    }
}

static DWORD time_to_wait(const Loop *loop)
{
    if (loop->ready || loop->quitting)
        return 0;
    return loop->timers.soonest
               ? (DWORD)min_u64(excess_u64(loop->timers.soonest->due, loop_now()), HOUR)
               : INFINITE;
}

/* While no operation is ready, one completion is taken at a time: asking for a batch looks for a
   second before the first is answered. Otherwise the port's whole backlog gets its turn. */
static void run_port(Loop *loop)
{
    OVERLAPPED_ENTRY entries[BATCH_MOST];
    ULONG count;
    if (!GetQueuedCompletionStatusEx(loop->port, entries, loop->ready ? BATCH_MOST : 1, &count,
                                     time_to_wait(loop), FALSE))
        return;
    for (ULONG i = 0; i < count; i++) {
        OVERLAPPED *overlapped = entries[i].lpOverlapped;
        complete(CONTAINER_OF(overlapped, Operation, overlapped),
                 entries[i].dwNumberOfBytesTransferred, overlapped->Internal == 0);
    }
}

static void run(Loop *loop)
{
    while (!loop->quitting) {
        run_timers(loop);
        run_ready(loop);
        run_port(loop);
    }
    loop->quitting = false;
}

void loop_run(void)
{
    run(&main_loop);
}

void loop_quit(void)
{
    assert(this_loop() == &main_loop);
    main_loop.quitting = true;
}

static DWORD WINAPI run_side(void *context)
{
    Loop *loop = context;
    side.threads[loop - side.loops] = GetCurrentThreadId();
    run(loop);
    return 0;
}

Loop *loop_start_side(void)
{
    assert(side.count < SIDE_LOOPS_MOST);
    Loop *loop = &side.loops[side.count];
    if (!open_port(loop) || !start_thread(run_side, loop))
        return NULL;
    side.count++;
    return loop;
}
