/* The network on chip. A transfer copies its bytes at once, except under a seeded schedule, but
   counts as in flight until its barrier. */
#pragma once

#include "sim/chip/niu.h"
#include "sim/memory/buffer.h"

/* A range of this core's L1, which includes `start` and excludes `end`. */
typedef struct sim_span {
  uint32_t start, end;
} sim_span;

static inline bool sim_spans_meet(sim_span a, sim_span b) {
  return sim_max(a.start, b.start) < sim_min(a.end, b.end);
}

typedef struct sim_flight {
  sim_span span;
  sim_site site;
  bool to_core;   /* a write to a core, whose end a semaphore can prove */
  bool signalled; /* the kernel has sent a signal since */
  uint8_t noc;
  sim_manner manner;
} sim_flight;

typedef struct sim_flights {
  sim_flight *items;
  uint32_t count, capacity;
} sim_flights;

typedef struct sim_noc_state {
  sim_flights reads[SIM_NOCS];  /* their targets */
  sim_flights writes[SIM_NOCS]; /* their sources */
  bool moving;                  /* Tanto's move_init is in force */
  uint32_t move_count;
  uint32_t signalled; /* the set of semaphores that it has sent to, for a deadlock's report */
  const sim_buffer *recent[4];       /* a cache of the buffers last found by address */
  uint64_t last_offset, last_stride; /* in DRAM, only as hints for prefetching */
  struct sim_late *late;             /* under a schedule: what has yet to land */
  bool in_metal; /* it has made one of Metal's calls, and so `nius` may not be all zero */
  sim_niu nius[SIM_NOCS];
  struct sim_signals {
    sim_cores targets;
    sim_site site; /* of the last */
  } signals[SIM_MAX_SEMAPHORES];
} sim_noc_state;

/* This core's side of a transfer. It is passed by pointer, because copying fields that were just
   stored would wait for all earlier stores, including the last transfer's bytes. */
typedef struct sim_transfer {
  enum sim_direction { SIM_READ, SIM_WRITE } direction;
  uint32_t noc;
  uint32_t address, bytes;
  bool immediate; /* a write of one word or byte, which `address` then holds itself */
  bool linked;    /* a multicast that keeps its path for the next */
  sim_manner manner;
} sim_transfer;

/* The remote side of a transfer. */
typedef struct sim_far {
  enum { SIM_AT_CORE, SIM_AT_CORES, SIM_AT_DRAM } kind;
  uint32_t core, address;
  bool linked;
  bool paged; /* it is part of a transfer with a paged buffer */
  const sim_cores *targets;
  const sim_buffer *buffer;
  uint64_t offset; /* into the buffer's backing */
} sim_far;

/* The kernel's NIU, for a call that may change it. */
static inline sim_niu *sim_niu_of(sim_noc_state *state, uint32_t noc) {
  state->in_metal = true;
  return &state->nius[noc];
}

void sim_noc_reset(sim_noc_state *state);
void sim_noc_destroy(sim_noc_state *state);

/* A transfer with the L1 of any core, this one included. */
sim_step sim_noc_with_core(sim_kernel *kernel, const sim_transfer *transfer, uint32_t core,
                           uint32_t address);
/* A transfer with a paged buffer, at a logical byte offset. The caller has reported any overrun. */
sim_step sim_noc_with_buffer(sim_kernel *kernel, const sim_transfer *transfer,
                             const sim_buffer *buffer, uint64_t offset);
/* A transfer with an address in a DRAM bank. */
sim_step sim_noc_with_bank(sim_kernel *kernel, const sim_transfer *transfer, sim_page place);
/* A write to the same address of every core in `targets`. */
sim_step sim_noc_multicast(sim_kernel *kernel, const sim_transfer *transfer,
                           const sim_cores *targets, uint32_t address);
/* Adds an immediate transfer's word. The caller has checked that `address` is an aligned word of
   L1. */
sim_step sim_noc_increment(sim_kernel *kernel, const sim_transfer *transfer, uint32_t core,
                           uint32_t address);

sim_step sim_noc_barrier(sim_kernel *kernel, sim_barrier barrier);
/* Call after a semaphore wait, which may be the answer to a signal. The writes to cores that came
   before a signal then no longer count as in flight. */
void sim_noc_answered(sim_noc_state *state);

/* A read into the span, or a write from it, that is in flight; else NULL. */
const sim_flight *sim_noc_reading(const sim_noc_state *state, sim_span span);
const sim_flight *sim_noc_writing(const sim_noc_state *state, sim_span span);
