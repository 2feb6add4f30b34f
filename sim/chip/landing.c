#include "sim/chip/landing.h"

#include <stdlib.h>

#include "sim/base/random.h"

/* A flush keeps a copy of a write's source up to this size. It lands a longer write instead. */
enum { MAX_STAGED_BYTES = 16384 };

static bool must_precede(const sim_landing *first, const sim_landing *next) {
  bool reads = next->stage == SIM_READS_LANDED;
  if (first->stage == SIM_READS_LANDED || (reads && first->stage != SIM_WRITES_LANDED))
    return false;
  if (first->noc != next->noc || first->route != next->route ||
      first->manner.detour != next->manner.detour)
    return false;
  /* A route to DRAM stands for all banks, so only requests for the same bytes keep their order. */
  const uint8_t *far = reads ? next->from : next->to;
  return first->route != SIM_ROUTE_TO_DRAM ||
         (first->to < far + next->bytes && far < first->to + first->bytes);
}

/* Lands the oldest transfer that item `index` must follow, or else that item. */
static void land_towards(sim_late *late, uint32_t index) {
  for (uint32_t i = index; i-- > 0;)
    if (must_precede(&late->items[i], &late->items[index])) index = i;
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

/* Once a write has been sent, so have the earlier ones on its channel. `left` is the set of
   channels for which that is known. */
static bool must_land(sim_landing *landing, sim_barrier barrier, unsigned *left) {
  if (landing->noc != barrier.noc) return false;
  bool lands = sim_covers(barrier, landing->manner, landing->stage);
  if (landing->stage != SIM_WRITES_LANDED) return lands;
  bool to_many = landing->route >= SIM_ROUTE_MULTICAST && landing->route != SIM_ROUTE_TO_DRAM;
  unsigned channel = 1U << (to_many ? SIM_CHANNELS : landing->manner.detour);
  if (sim_covers(barrier, landing->manner, SIM_WRITES_SENT)) *left |= channel;
  return lands || (*left & channel && !stage(landing));
}

/* Starts from the newest, so that reads land in the order that a kernel is least likely to
   expect. */
void sim_late_barrier(sim_late *late, sim_barrier barrier) {
  unsigned left = 0;
  for (uint32_t end = late->count; end > 0; end--)
    if (must_land(&late->items[end - 1], barrier, &left)) land_towards(late, end - 1);
}
