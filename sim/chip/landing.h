/* When a transfer lands, which is when its bytes move. That is at once, except under a seeded
   schedule, where it may be as late as the NoC allows. */
#pragma once

#include <string.h>

#include "sim/chip/chip.h"

/* A route is a core's index, that index plus SIM_ROUTE_MULTICAST, or SIM_ROUTE_TO_DRAM. On one NoC,
   route and virtual channel, nothing overtakes a write, and only a read overtakes an increment. */
enum { SIM_ROUTE_MULTICAST = SIM_MAX_CORES, SIM_ROUTE_TO_DRAM = 2 * SIM_MAX_CORES };

typedef struct sim_landing {
  sim_stage stage; /* the stage that it reaches by landing */
  uint32_t noc, route;
  uint8_t *to;
  const uint8_t *from; /* or NULL, to write or add `value` */
  uint32_t bytes, value;
  sim_manner manner;
  bool staged; /* `from` is a private copy, taken at a flush */
} sim_landing;

enum { SIM_MAX_LATE = 256 };

/* One kernel's transfers that have yet to land, oldest first. */
typedef struct sim_late {
  uint64_t *random;
  uint32_t delay; /* each offer lands a transfer with probability 2^-delay */
  uint32_t count;
  sim_landing items[SIM_MAX_LATE];
} sim_late;

void sim_late_add(sim_late *late, const sim_landing *landing);
/* Lands a random transfer among those that may land next. `late` must not be empty. */
void sim_late_land_one(sim_late *late);
/* Lands a transfer with the probability that `delay` gives, and returns whether it did. */
bool sim_late_offer(sim_late *late);
void sim_late_barrier(sim_late *late, sim_barrier barrier);

static inline bool sim_is_word(uintptr_t address, uint32_t bytes) {
  return bytes == sizeof(uint32_t) && address % sizeof(uint32_t) == 0;
}

/* A transfer small enough to be a signal moves in atomic words, since another thread may poll
   it. */
static inline void sim_land(const sim_landing *landing) {
  uint8_t *to = landing->to;
  const uint8_t *from = landing->from;
  if (landing->stage == SIM_INCREMENTS_LANDED) {
    __atomic_fetch_add((uint32_t *)to, landing->value, __ATOMIC_ACQ_REL);
  } else if (!from && landing->bytes == 1) {
    __atomic_store_n(to, (uint8_t)landing->value, __ATOMIC_RELEASE);
  } else if (!from) {
    sim_word_store(to, landing->value);
  } else if (landing->bytes <= SIM_L1_ALIGN &&
             ((uintptr_t)to | (uintptr_t)from | landing->bytes) % sizeof(uint32_t) == 0) {
    for (uint32_t i = 0; i < landing->bytes; i += sizeof(uint32_t))
      sim_word_store(to + i, sim_word_load(from + i));
  } else {
    memmove(to, from, landing->bytes);
  }
}

static inline void sim_send(sim_late *late, const sim_landing *landing) {
  if (late) sim_late_add(late, landing);
  else sim_land(landing);
}
