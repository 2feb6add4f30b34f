/* The timing model of Wormhole. A profile watches a launch and spools each processor's actions.
   It then replays them against the chip's costs. A wait is spooled as its condition, not as its
   retries, so the result does not depend on how the host ran the kernels. */
#pragma once

#include "sim/chip/chip.h"
#include "sim/observers/timing/network.h"

/* A core's five processors. The last three run its math kernel. */
typedef enum sim_thread_kind {
  SIM_READER_THREAD = TANTO_READER,
  SIM_WRITER_THREAD = TANTO_WRITER,
  SIM_UNPACK_THREAD,
  SIM_MATH_THREAD,
  SIM_PACK_THREAD,
  SIM_THREAD_KINDS
} sim_thread_kind;

extern const char *const sim_thread_names[];

static inline tanto_kernel_kind sim_kernel_kind_of(sim_thread_kind thread) {
  return thread < SIM_UNPACK_THREAD ? (tanto_kernel_kind)thread : TANTO_MATH;
}

/* One thread's time in one call of one source line, summed over the cores. */
typedef struct sim_line_time {
  sim_thread_kind thread;
  char *file;
  uint32_t line;
  const char *call; /* NULL for plain code */
  uint32_t cores, last_core;
  double busy, waiting;
} sim_line_time;

/* A part of a timeline, which starts where the previous period ends. Short periods are merged, to
   bound their number. */
typedef struct sim_period {
  double end;
  float busy;
  uint32_t line; /* the one that took longest */
} sim_period;

typedef struct sim_track {
  uint32_t core;
  sim_thread_kind thread;
  const char *name; /* for people to read: the thread's, or a Metalium host's for its processor */
  double busy, waiting;
  sim_period *periods;
  uint32_t count, capacity, most;
  /* The last period is not among those yet. It takes in all that ends by `open_until`. */
  sim_period open;
  double open_until, grain;
  double longest; /* of its parts */
} sim_track;

typedef struct sim_timing {
  uint64_t cycles;
  char *bottleneck, *unmodelled; /* only one is set; `unmodelled` means no other field is */
  sim_track *tracks;             /* by core, then by thread */
  uint32_t track_count;
  sim_line_time *lines;
  uint32_t line_count, line_capacity;
  double link_use[SIM_LINKS]; /* the cycles in which each carried something */
  struct {
    uint32_t noc, stop;
    double cycles;
  } most_blocked; /* the sender whose packets waited longest for others */
} sim_timing;

typedef struct sim_profile sim_profile;
typedef struct sim_trace sim_trace;

typedef struct sim_profiling {
  struct sim_trace_sink *traces; /* or NULL */
  sim_timing *timing;            /* the caller's to destroy, once the kernels have all returned */
} sim_profiling;

/* It also gives the launch's report its cycles. */
sim_observer sim_profiler(sim_profiling *profiling);

size_t sim_timing_bytes(const sim_timing *timing);
void sim_timing_destroy(sim_timing *timing);
