/* Chrome's trace format, written as the model runs. A core is a process and each of its processors
   a thread. Launches follow each other on one time axis. */
#pragma once

#include <stdio.h>

#include "sim/observers/timing/timing.h"

struct sim_trace {
  FILE *file; /* the caller's, who checks it for errors */
  uint64_t launches;
  uint64_t start; /* of the current launch, in cycles */
  struct sim_slice {
    const sim_line_time *line; /* NULL if the thread has none open */
    bool busy, named;
    double start, end;
  } slices[SIM_MAX_CORES][SIM_THREAD_KINDS];
};

/* Where a profiler's timelines go. Another thread may open or close the trace while it runs. */
typedef struct sim_trace_sink {
  pthread_mutex_t lock;
  sim_trace *trace; /* or NULL */
} sim_trace_sink;

void sim_trace_begin(sim_trace *trace, FILE *file);
/* The caller adds this after the last launch. */
#define SIM_TRACE_END "\n]}\n"

void sim_trace_name_track(sim_trace *trace, const sim_arch *arch, const sim_track *track);
void sim_trace_time(sim_trace *trace, uint32_t core, struct sim_slice slice);
/* `name` may be NULL. */
void sim_trace_fill(sim_trace *trace, uint32_t core, uint32_t pipe, const char *name, double time,
                    int64_t pages);
/* After each launch, modelled or not. */
void sim_trace_launch(sim_trace *trace, uint64_t cycles, const char *note);
