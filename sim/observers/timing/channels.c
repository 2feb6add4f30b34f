#include "sim/observers/timing/channels.h"

/* A ring is either the first leg of every way that uses it, or the second leg of every one. So it
   has only that leg's bits. */
#define FIRST_LEG ((UINT64_C(1) << SIM_LEG_BITS) - 1)

void sim_channels_init(sim_channels *channels) {
  for (int ring = 0; ring < SIM_RINGS; ring++)
    channels->rings[SIM_REQUESTS][ring].taken[1] = UINT64_MAX;
}

static inline void toggle(const sim_claim *claim, int channel, uint64_t links) {
  claim->rings[0]->taken[channel] ^= links & FIRST_LEG;
  claim->rings[1]->taken[channel] ^= links & ~FIRST_LEG;
}

static inline sim_ring_channels *ring_with(const sim_claim *claim, int link) {
  return claim->rings[link >= SIM_LEG_BITS];
}

static inline void wait_at(sim_claim *claim, int link) {
  sim_ring_channels *ring = ring_with(claim, link);
  sim_claim *last = ring->waiters[link] ? ring->waiters[link] : claim;
  claim->next = last->next;
  last->next = ring->waiters[link] = claim;
  ring->awaited |= UINT64_C(1) << link;
}

static inline sim_claim *first_waiter(sim_ring_channels *ring, int link) {
  sim_claim *last = ring->waiters[link], *first = last->next;
  last->next = first->next;
  ring->waiters[link] = first == last ? NULL : last;
  ring->awaited ^= (uint64_t)(first == last) << link;
  return first;
}

bool sim_claim_advance(sim_claim *claim) {
  uint64_t obstacles = sim_obstacles(claim);
  uint64_t reached = claim->wanted & ((obstacles & (0 - obstacles)) - 1);
  uint64_t second = reached & sim_taken(claim, 0), first = reached ^ second;
  toggle(claim, 0, first);
  toggle(claim, 1, second);
  claim->held[0] |= first;
  claim->held[1] |= second;
  claim->wanted ^= reached;
  if (obstacles) wait_at(claim, __builtin_ctzll(obstacles));
  return !obstacles;
}

/* Links are handed on from the far end back, so that no packet overtakes one that waits ahead. */
void sim_claim_release(sim_claim *claim, sim_claim **granted) {
  toggle(claim, 0, claim->held[0]);
  toggle(claim, 1, claim->held[1]);
  uint64_t links =
      (claim->held[0] | claim->held[1]) & (claim->rings[0]->awaited | claim->rings[1]->awaited);
  while (links) {
    int link = 63 - __builtin_clzll(links);
    links ^= UINT64_C(1) << link;
    sim_claim *waiter = first_waiter(ring_with(claim, link), link);
    if (!sim_claim_advance(waiter)) continue;
    waiter->next = *granted;
    *granted = waiter;
  }
}
