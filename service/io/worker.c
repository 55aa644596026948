#include "service/io/worker.h"

#include "config/win32/system.h"

static DWORD WINAPI serve(void *context)
{
    Worker *worker = context;
    while (WaitForSingleObject(worker->wake, INFINITE) == WAIT_OBJECT_0 && worker->busy) {
        worker->run(worker);
        if (worker->done)
            loop_post(&worker->finished);
        else
            SetEvent(worker->ended);
    }
    CloseHandle(worker->wake);
    worker->release(worker);
    return 0;
}

static void on_finished(Operation *operation, DWORD bytes, bool succeeded)
{
    Worker *worker = CONTAINER_OF(operation, Worker, finished);
    (void)bytes, (void)succeeded;
    worker->busy = false;
    if (worker->retired)
        SetEvent(worker->wake);
    else
        worker->done(worker);
}

bool worker_start(Worker *worker)
{
    worker->finished.done = on_finished;
    if (!worker->done && !worker->ended &&
        !(worker->ended = CreateEventW(NULL, FALSE, FALSE, NULL)))
        return false;
    worker->wake = CreateEventW(NULL, FALSE, FALSE, NULL);
    if (!worker->wake)
        return false;
    if (start_thread(serve, worker))
        return true;
    CloseHandle(worker->wake);
    return false;
}

bool worker_wait(Worker *worker, DWORD limit_ms)
{
    if (worker->busy && WaitForSingleObject(worker->ended, limit_ms) == WAIT_OBJECT_0)
        worker->busy = false;
    return !worker->busy;
}

void worker_submit(Worker *worker)
{
    worker->busy = true;
    SetEvent(worker->wake);
}

void worker_retire(Worker *worker)
{
    worker->retired = true;
    if (!worker->busy)
        SetEvent(worker->wake);
}
