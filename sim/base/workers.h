/* The process's pool of host threads, which sleep between launches. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "sim/base/basics.h"

enum { SIM_MAX_WORKERS = 256 };

/* The number of CPUs that this thread may run on. */
uint32_t sim_usable_cpus(void);

/* The threads end when the last user leaves. */
void sim_workers_enter(void);
void sim_workers_leave(void);

/* Calls `work` on this thread, and on up to `threads - 1` others that are free in time to join it.
   So one user's work never waits for another's. Returns an errno value, having called nothing, if
   a thread cannot be made. */
int sim_workers_run(uint32_t threads, void (*work)(void *), void *data);

/* A condition variable for waits that are mostly short. If each thread has a CPU, a waiter spins
   for a moment before it sleeps, because waking a thread takes as long as a small launch. Both
   calls need the lock. A wait may end early, so call it in a loop that tests the condition. */
typedef struct sim_bell {
  pthread_cond_t condition;
  atomic_uint rings;
} sim_bell;

void sim_bell_ring(sim_bell *bell);
void sim_bell_wait(sim_bell *bell, pthread_mutex_t *held);
/* Locks a mutex that is only ever held for a few instructions, if possible without sleeping. */
void sim_lock_briefly(pthread_mutex_t *mutex);

/* pthread_create, for a thread that leaves all signals to the host's own threads. */
int sim_thread_create(pthread_t *thread, void *(*main)(void *), void *data);

/* Seconds since some fixed time. */
double sim_now(void);
/* A cheaper sim_now, which can be a few milliseconds behind. */
double sim_about_now(void);
