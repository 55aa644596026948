/* A lock for the few structures that pure code shares between threads. All zeros locks nothing,
   which is right for one thread; config/win32/system.h has one that does. */
#pragma once

#include <stddef.h>

typedef struct Mutex Mutex;
struct Mutex {
    void (*acquire)(Mutex *mutex);
    void (*release)(Mutex *mutex);
    void *state;
};

static inline void mutex_lock(Mutex *mutex)
{
    if (mutex->acquire)
        mutex->acquire(mutex);
}

static inline void mutex_unlock(Mutex *mutex)
{
    if (mutex->release)
        mutex->release(mutex);
}
