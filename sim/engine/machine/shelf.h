/* The shelf, a cache that a launch's cores share for plans and lookup tables. It takes no lock, and
   nothing is removed from it until the launch ends. */
#pragma once

#include <stdatomic.h>

#include "sim/base/basics.h"

/* The header of an item, which is a block from malloc. */
typedef struct sim_shelved {
  const struct sim_shelved *next;
  uint64_t key;
} sim_shelved;

enum { SIM_SHELF_BUCKETS = 64 };

/* An all-zero shelf is empty. */
typedef struct sim_shelf {
  _Atomic(const sim_shelved *) buckets[SIM_SHELF_BUCKETS];
  atomic_size_t bytes, count;
  uint64_t most_bytes; /* or 0 for the default limit */
} sim_shelf;

/* The first item with this key, or the next one after `after`. NULL if there is none. */
const void *sim_shelf_find(sim_shelf *shelf, uint64_t key, const void *after);
bool sim_shelf_is_full(sim_shelf *shelf);
bool sim_shelf_is_half_full(sim_shelf *shelf);
/* Takes ownership of the block. */
void sim_shelf_put(sim_shelf *shelf, sim_shelved *item, size_t bytes);
/* Frees every item. No other thread may be using the shelf. */
void sim_shelf_clear(sim_shelf *shelf);
