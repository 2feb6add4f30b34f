/* A thread that cancels a launch when its time is up, whether or not anybody waits for it. */
#pragma once

#include <pthread.h>
#include <time.h>

#include "src/base/object.h"

typedef struct host_deadline {
  double seconds;
  atomic_bool *cancelled;
  pthread_t thread;
  pthread_mutex_t lock; /* guards all below */
  pthread_cond_t changed;
  double end, paused_at; /* the second is 0 while it runs */
  bool ended, passed;
} host_deadline;

/* With 0 seconds there is no deadline, and no thread. */
tanto_status host_deadline_start(host_deadline *deadline, double seconds, atomic_bool *cancelled,
                                 sim_error *error);
/* The time between a pause and a resume does not count. */
void host_deadline_pause(host_deadline *deadline);
void host_deadline_resume(host_deadline *deadline);
/* Returns whether it was the deadline that cancelled the launch. */
bool host_deadline_end(host_deadline *deadline);

/* Turns the thread's report of a cancelled launch into a TANTO_DENIED for this limit. The report
   still says where each kernel was. */
tanto_status host_blame_time(host_limit limit, double seconds);

/* The time `seconds` from now, on CLOCK_MONOTONIC. */
struct timespec host_time_after(double seconds);
