#include "sim/engine/machine/shelf.h"

#include <stdlib.h>

enum { MOST_BYTES = 16 << 20, MOST_ITEMS = 1024 };

const void *sim_shelf_find(sim_shelf *shelf, uint64_t key, const void *after) {
  const sim_shelved *item = after ? ((const sim_shelved *)after)->next
                                  : atomic_load(&shelf->buckets[key % SIM_SHELF_BUCKETS]);
  while (item && item->key != key) item = item->next;
  return item;
}

static bool holds_one_part_in(sim_shelf *shelf, uint64_t parts) {
  uint64_t most = shelf->most_bytes ? sim_min(shelf->most_bytes, MOST_BYTES) : MOST_BYTES;
  return atomic_load(&shelf->count) * parts >= MOST_ITEMS ||
         atomic_load(&shelf->bytes) * parts >= most;
}

bool sim_shelf_is_full(sim_shelf *shelf) { return holds_one_part_in(shelf, 1); }
bool sim_shelf_is_half_full(sim_shelf *shelf) { return holds_one_part_in(shelf, 2); }

void sim_shelf_put(sim_shelf *shelf, sim_shelved *item, size_t bytes) {
  atomic_fetch_add(&shelf->count, 1);
  atomic_fetch_add(&shelf->bytes, bytes);
  _Atomic(const sim_shelved *) *bucket = &shelf->buckets[item->key % SIM_SHELF_BUCKETS];
  item->next = atomic_load(bucket);
  while (!atomic_compare_exchange_weak(bucket, &item->next, item)) {}
}

void sim_shelf_clear(sim_shelf *shelf) {
  if (atomic_load(&shelf->count) == 0) return;
  for (size_t i = 0; i < SIM_SHELF_BUCKETS; i++)
    for (const sim_shelved *item = shelf->buckets[i], *next; item; item = next) {
      next = item->next;
      free((void *)item);
    }
  memset(shelf, 0, sizeof *shelf);
}
