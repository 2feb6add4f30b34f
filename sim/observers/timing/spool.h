/* Each processor's actions, kept in order for the replay. Once a launch has used its share of
   memory they go to a temporary file, so a long launch costs no more than a short one. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "tanto_types.h"

/* The processor is busy for `cycles`, and then does `op` with `a` and `b`. */
typedef struct sim_action {
  uint8_t op, flags;
  uint16_t site;
  float cycles;
  uint32_t a, b;
} sim_action;

enum { SIM_CHUNK_ACTIONS = 512 };

/* What a launch's spools share. */
typedef struct sim_store {
  _Atomic uint64_t chunks;
  pthread_mutex_t lock; /* guards the making of `file` */
  int file;
  atomic_int failure; /* an errno value: EFBIG if the launch is too long */
} sim_store;

typedef struct sim_spool {
  sim_action *actions; /* the chunk that is being written, or read */
  uint32_t count, next;
  struct sim_chunk {
    sim_action *actions; /* or else in the file, at: */
    uint64_t offset;
    uint32_t count;
  } * chunks;
  size_t chunk_count, chunk_capacity, next_chunk;
} sim_spool;

void sim_store_init(sim_store *store);
void sim_store_destroy(sim_store *store);
void sim_spool_destroy(sim_spool *spool);

/* These fail by setting the store's `failure`. */
bool sim_spool_make_room(sim_spool *spool, sim_store *store);
/* Ends the writing. */
void sim_spool_rewind(sim_spool *spool, sim_store *store);
bool sim_spool_load(sim_spool *spool, sim_store *store);

static inline void sim_spool_add(sim_spool *spool, sim_store *store, sim_action action) {
  bool full = !spool->actions || spool->count == SIM_CHUNK_ACTIONS;
  if (!full || sim_spool_make_room(spool, store)) spool->actions[spool->count++] = action;
}

/* While writing: the action that was added last, if it is still at hand. */
static inline sim_action *sim_spool_last(sim_spool *spool) {
  return spool->count > 0 ? &spool->actions[spool->count - 1] : NULL;
}

/* Valid until the next call. NULL at the end. */
static inline sim_action *sim_spool_take(sim_spool *spool, sim_store *store) {
  if (spool->next == spool->count && !sim_spool_load(spool, store)) return NULL;
  __builtin_prefetch(&spool->actions[spool->next] + 4); /* hundreds of spools are read by turns */
  return &spool->actions[spool->next++];
}
