#include "sim/observers/timing/torus.h"

void sim_find_way(sim_ways *ways, uint32_t noc, uint32_t source, uint32_t target) {
  sim_xy from = sim_places_of(noc, source), to = sim_places_of(noc, target);
  sim_leg legs[2];
  legs[noc] = sim_leg_of(noc, SIM_ALONG_X, noc == 0 ? from.y : to.y, from.x, to.x);
  legs[1 - noc] = sim_leg_of(noc, SIM_ALONG_Y, noc == 0 ? to.x : from.x, from.y, to.y);
  sim_way *way = &ways->between[noc][source][target];
  for (int i = 0; i < 2; i++) {
    sim_leg leg = legs[i];
    way->rings[i] = (uint8_t)leg.ring;
    way->channels |= ((UINT64_C(1) << leg.hops) - 1) << (i * SIM_LEG_BITS + leg.start);
    for (uint32_t hop = 0; hop < leg.hops; hop++) way->links[way->hops++] = sim_link_of(leg, hop);
    way->hops_back += (leg.size - leg.hops) % leg.size;
  }
  way->channels |= UINT64_C(1) << (2 * SIM_LEG_BITS + (noc == 0 ? to.y : to.x));
  way->links[way->hops] = sim_end_link(SIM_FIRST_EJECT, noc, target);
  ways->known[ways->known_count++] = way;
}
