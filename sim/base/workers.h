/* Host threads that sleep between launches. One thread at a time may use the pool. */
#pragma once

#include <pthread.h>

#include "sim/base/basics.h"

enum { SIM_MAX_WORKERS = 256 };

typedef struct sim_workers {
  pthread_mutex_t lock; /* guards all below */
  pthread_cond_t offered, left;
  pthread_t threads[SIM_MAX_WORKERS];
  uint32_t count;
  uint32_t places, busy;
  bool closing;
  void (*work)(void *);
  void *data;
} sim_workers;

void sim_workers_init(sim_workers *workers);
/* Ends the threads. The pool can be used again. */
void sim_workers_stop(sim_workers *workers);

/* Calls `work` on this thread, and on up to `threads - 1` others that wake in time to join it.
   Returns an errno value, having called nothing, if a thread cannot be made. */
int sim_workers_run(sim_workers *workers, uint32_t threads, void (*work)(void *), void *data);

/* pthread_create, for a thread that leaves all signals to the host's own threads. */
int sim_thread_create(pthread_t *thread, void *(*main)(void *), void *data);

/* Seconds since some fixed time. */
double sim_now(void);
