/* What a launch's cores have worked out, for the others to use. Nothing leaves a shelf, and nothing
   waits for it. */
#pragma once

#include <stdatomic.h>

#include "sim/base/basics.h"

/* The start of a block from malloc. */
typedef struct sim_shelved {
  const struct sim_shelved *next;
  uint64_t key;
} sim_shelved;

enum { SIM_SHELF_BUCKETS = 64 };

/* All zeroes are an empty one. */
typedef struct sim_shelf {
  _Atomic(const sim_shelved *) buckets[SIM_SHELF_BUCKETS];
  atomic_size_t bytes, count;
  uint64_t most_bytes; /* unless it is 0 */
} sim_shelf;

/* The first with this key, or with `after` the next. NULL if there is none. */
const void *sim_shelf_find(sim_shelf *shelf, uint64_t key, const void *after);
bool sim_shelf_is_full(sim_shelf *shelf);
bool sim_shelf_is_half_full(sim_shelf *shelf);
/* Takes the block over. */
void sim_shelf_put(sim_shelf *shelf, sim_shelved *item, size_t bytes);
/* Once no other thread uses it. */
void sim_shelf_clear(sim_shelf *shelf);
