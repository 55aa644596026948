/* Calls that can hang for good, such as one to a dead share, made with a time limit. Each runs on
   a Worker from a small pool, and the caller stops waiting at the limit. Not for the loop. */
#pragma once

#include "config/config.h"
#include "service/io/worker.h"

/* The most threads that a pool ever has, and so the most calls that can hang in it at once. */
enum { TIMED_CALLS_MOST = 8 };

typedef struct TimedCall TimedCall;
struct TimedCall {
    char subject[PATH_SIZE];      /* the path or name that the call is about */
    void (*run)(TimedCall *call); /* on the call's thread */
    size_t index;                 /* in the pool, so that the caller can keep an answer for each */
    bool is_late;                 /* the caller stopped waiting for its last call */
    Worker worker;
};

/* All zeros at first. Only one thread at a time may use a pool. */
typedef struct {
    TimedCall calls[TIMED_CALLS_MOST];
    size_t count;
} TimedCalls;

/* An idle call for the subject. If it `is_late`, it holds the answer to the last call about that
   subject. NULL, with the cause added to `why`, while that call still hangs, so that one subject
   never takes two threads; or if no thread can be had. */
TimedCall *timed_call_take(TimedCalls *pool, const char *subject, Text *why);
/* False, with the cause added to `why`, if `run` has not returned within the limit. What it
   writes to then stays its own until timed_call_take gives this call again. */
bool timed_call_run(TimedCall *call, void (*run)(TimedCall *call), DWORD limit_ms, Text *why);
