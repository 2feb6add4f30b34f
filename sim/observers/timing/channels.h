/* Virtual channels, which decide who waits for whom. A packet takes one on each link of its way, in
   order, and keeps them all until its tail has passed. So one that waits blocks the links behind
   it. Those that wait at a router take turns, which halves a stream's share at every merge. */
#pragma once

#include "sim/observers/timing/torus.h"

/* Requests, which writes are, keep to one static channel. A response takes either of two others. */
typedef enum sim_traffic { SIM_REQUESTS, SIM_RESPONSES, SIM_TRAFFIC_KINDS } sim_traffic;

/* The channels that one packet wants and holds. */
typedef struct sim_claim {
  struct sim_ring_channels *rings[2];
  uint64_t wanted, held[2]; /* sets of links; `held` has one for each channel */
  struct sim_claim *next;
} sim_claim;

typedef struct sim_ring_channels {
  uint64_t taken[2], awaited;
  sim_claim *waiters[SIM_WAY_BITS]; /* for each link, the tail of a circular queue */
} sim_ring_channels;

typedef struct sim_channels {
  sim_ring_channels rings[SIM_TRAFFIC_KINDS][SIM_RINGS];
} sim_channels;

/* `channels` must be zeroed. */
void sim_channels_init(sim_channels *channels);

/* Fills the claim in place, since copying a struct that was just stored in parts stalls the CPU. */
SIM_INLINE void sim_claim_begin(sim_claim *claim, sim_channels *channels, sim_traffic traffic,
                                const sim_way *way) {
  claim->rings[0] = &channels->rings[traffic][way->rings[0]];
  claim->rings[1] = &channels->rings[traffic][way->rings[1]];
  claim->wanted = way->channels;
  claim->held[0] = claim->held[1] = 0;
}

static inline uint64_t sim_taken(const sim_claim *claim, int channel) {
  return claim->rings[0]->taken[channel] | claim->rings[1]->taken[channel];
}

/* The links that it wants, and that have no channel free. */
static inline uint64_t sim_obstacles(const sim_claim *claim) {
  return claim->wanted & sim_taken(claim, 0) & sim_taken(claim, 1);
}

/* Takes channels as far as they are free. False if it must wait for the rest. */
bool sim_claim_advance(sim_claim *claim);
/* Hands its channels on. Adds the claims that now have all theirs to the list at `granted`. */
void sim_claim_release(sim_claim *claim, sim_claim **granted);
