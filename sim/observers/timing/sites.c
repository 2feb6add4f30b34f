/* The calls in a kernel's code, in a hash table that grows as they are met. */
#include <stdlib.h>

#include "sim/chip/fault.h"
#include "sim/observers/timing/record.h"

enum { MOST_SITES = 1 << 15 };

static uint16_t *slot_for(const sim_recorder *recorder, sim_site site, sim_site caller,
                          const sim_primitive *primitive) {
  uint32_t mask = 2 * recorder->site_capacity - 1;
  for (uint32_t i = (site ^ caller << 12) * 0x9E3779B1U >> 16;; i++) {
    uint16_t *slot = &recorder->slots[i & mask];
    if (*slot == 0) return slot;
    const sim_call_site *known = &recorder->sites[*slot - 1];
    if (known->site == site && known->caller == caller && known->primitive == primitive)
      return slot;
  }
}

static bool grow_sites(sim_recorder *recorder) {
  uint32_t capacity = (uint32_t)sim_max(16, 2 * (uint64_t)recorder->site_capacity);
  uint16_t *slots = calloc(capacity, 2 * sizeof *slots);
  sim_call_site *sites = slots ? realloc(recorder->sites, capacity * sizeof *sites) : NULL;
  if (!sites) {
    free(slots);
    return false;
  }
  free(recorder->slots);
  recorder->slots = slots;
  recorder->sites = sites;
  recorder->site_capacity = capacity;
  recorder->last_site = recorder->last_load = NULL;
  for (uint32_t i = 0; i < recorder->site_count; i++)
    *slot_for(recorder, sites[i].site, sites[i].caller, sites[i].primitive) = (uint16_t)(i + 1);
  return true;
}

sim_call_site *sim_find_site(sim_recorder *recorder, const sim_kernel *kernel) {
  if (recorder->site_count == recorder->site_capacity &&
      (recorder->site_count == MOST_SITES || !grow_sites(recorder)))
    return NULL;
  sim_site caller = kernel->caller;
  uint16_t *slot = slot_for(recorder, kernel->site, caller, kernel->primitive);
  if (*slot == 0) {
    recorder->sites[recorder->site_count++] =
        (sim_call_site){kernel->site, caller, kernel->primitive, sim_locate(kernel, kernel->site)};
    *slot = (uint16_t)recorder->site_count;
  }
  if (recorder->last_site) recorder->last_site->next = (uint16_t)(*slot - 1);
  return &recorder->sites[*slot - 1];
}
