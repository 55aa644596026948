/* The one way to run what can block: a thread for one kind of job. While it is busy its data is the
   thread's; otherwise it is its owner's, which is the main loop or another worker. */
#pragma once

#include "service/io/loop.h"

typedef struct Worker Worker;
struct Worker {
    void (*run)(Worker *worker);  /* on its thread */
    void (*done)(Worker *worker); /* on the loop, afterwards; NULL if its owner calls worker_wait */
    void (*release)(Worker *worker); /* on its thread, once retired */
    bool busy;
    bool retired;
    HANDLE wake;
    HANDLE ended; /* the job; only without `done` */
    Operation finished;
};

bool worker_start(Worker *worker);
/* The worker must not be busy. */
void worker_submit(Worker *worker);
/* For an owner that may block. True once the worker is not busy. */
bool worker_wait(Worker *worker, DWORD limit_ms);
/* Gives up on the worker without waiting: `done` is not called again, and `release` is called
   whenever the job returns. */
void worker_retire(Worker *worker);
