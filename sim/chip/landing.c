#include "sim/chip/landing.h"

#include <stdlib.h>

#include "sim/base/random.h"

/* A flush lands a longer write, rather than keep a copy of it. */
enum { MAX_STAGED_BYTES = 16384 };

static bool share_order(const sim_landing *a, const sim_landing *b) {
  if (a->barrier == SIM_READS_LANDED || b->barrier == SIM_READS_LANDED) return false;
  if (a->noc != b->noc || a->route != b->route) return false;
  /* A route to DRAM stands for all banks, so only writes to the same bytes keep their order. */
  return a->route != SIM_ROUTE_TO_DRAM || (a->to < b->to + b->bytes && b->to < a->to + a->bytes);
}

/* Lands the oldest transfer that item `index` must follow, or else that item. */
static void land_towards(sim_late *late, uint32_t index) {
  for (uint32_t i = index; i-- > 0;)
    if (share_order(&late->items[i], &late->items[index])) index = i;
  sim_landing *landing = &late->items[index];
  sim_land(landing);
  if (landing->staged) free((void *)landing->from);
  memmove(landing, landing + 1, (--late->count - index) * sizeof *landing);
}

void sim_late_land_one(sim_late *late) {
  land_towards(late, sim_random_below(late->random, late->count));
}

bool sim_late_offer(sim_late *late) {
  if (late->count == 0 || sim_random_below(late->random, 1U << late->delay) != 0) return false;
  sim_late_land_one(late);
  return true;
}

void sim_late_add(sim_late *late, const sim_landing *landing) {
  if (late->count == SIM_MAX_LATE) sim_late_land_one(late);
  late->items[late->count++] = *landing;
  sim_late_offer(late);
}

static bool stage(sim_landing *write) {
  if (write->staged || !write->from) return true;
  uint8_t *copy = write->bytes <= MAX_STAGED_BYTES ? malloc(write->bytes) : NULL;
  if (!copy) return false;
  write->from = memcpy(copy, write->from, write->bytes);
  write->staged = true;
  return true;
}

static bool must_land(sim_landing *landing, uint32_t noc, unsigned covers) {
  if (landing->noc != noc) return false;
  if (landing->barrier & covers) return true;
  return landing->barrier == SIM_WRITES_LANDED && covers & SIM_WRITES_SENT && !stage(landing);
}

/* From the newest, so that reads land in the order that a kernel is least likely to expect. */
void sim_late_barrier(sim_late *late, uint32_t noc, unsigned covers) {
  for (uint32_t end = late->count; end > 0; end--)
    if (must_land(&late->items[end - 1], noc, covers)) land_towards(late, end - 1);
}
