/* The process's pool of host threads, which sleep between launches. */
#pragma once

#include <pthread.h>

#include "sim/base/basics.h"

enum { SIM_MAX_WORKERS = 256 };

/* The threads end when the last user leaves. */
void sim_workers_enter(void);
void sim_workers_leave(void);

/* Calls `work` on this thread, and on up to `threads - 1` others that are free in time to join it.
   So one user's work never waits for another's. Returns an errno value, having called nothing, if
   a thread cannot be made. */
int sim_workers_run(uint32_t threads, void (*work)(void *), void *data);

/* pthread_create, for a thread that leaves all signals to the host's own threads. */
int sim_thread_create(pthread_t *thread, void *(*main)(void *), void *data);

/* Seconds since some fixed time. */
double sim_now(void);
/* A cheaper sim_now, which can be a few milliseconds behind. */
double sim_about_now(void);
