/* The shape of the two NoCs. Each is a torus of one-way rings, and a packet goes along at most two:
   NoC 0 along x and then y, towards higher coordinates, and NoC 1 along y and then x, towards lower
   ones. Places on a ring count in its direction, so both NoCs look alike from here on. */
#pragma once

#include "sim/chip/noc.h"

enum { SIM_TORUS_WIDTH = 10, SIM_TORUS_HEIGHT = 12, SIM_TORUS_CORES = 80 };
enum { SIM_STOPS = SIM_TORUS_WIDTH * SIM_TORUS_HEIGHT };
enum { SIM_LONGEST_RING = SIM_TORUS_HEIGHT, SIM_RINGS = SIM_NOCS * 2 * SIM_LONGEST_RING };

/* A router's links: on to its neighbours, and from and to its own core or bank. */
enum { SIM_ALONG_X, SIM_ALONG_Y, SIM_INJECT, SIM_EJECT, SIM_LINK_KINDS };

/* A router's number, from its physical coordinates. */
static inline uint8_t sim_stop_at(sim_xy at) { return (uint8_t)(at.y * SIM_TORUS_WIDTH + at.x); }

static inline sim_xy sim_stop_xy(uint32_t stop) {
  return (sim_xy){stop % SIM_TORUS_WIDTH, stop / SIM_TORUS_WIDTH};
}

/* A router's places on its two rings. */
static inline sim_xy sim_places_of(uint32_t noc, uint32_t stop) {
  return sim_stop_xy(noc == 0 ? stop : SIM_STOPS - 1 - stop);
}

/* The links from place `start` on. Past the ring's `size`, they go round. */
typedef struct sim_leg {
  uint32_t ring, size, start, hops;
} sim_leg;

/* Along an axis, at the place `across` on the other axis. */
static inline uint32_t sim_ring_of(uint32_t noc, uint32_t axis, uint32_t across) {
  return (noc * 2 + axis) * SIM_LONGEST_RING + across;
}

static inline sim_leg sim_leg_of(uint32_t noc, uint32_t axis, uint32_t across, uint32_t from,
                                 uint32_t to) {
  uint32_t size = axis == SIM_ALONG_X ? SIM_TORUS_WIDTH : SIM_TORUS_HEIGHT;
  return (sim_leg){sim_ring_of(noc, axis, across), size, from, to - from + (to < from ? size : 0)};
}

typedef struct sim_way {
  sim_leg legs[2];
} sim_way;

SIM_INLINE sim_way sim_way_between(uint32_t noc, uint32_t source, uint32_t target) {
  sim_xy from = sim_places_of(noc, source), to = sim_places_of(noc, target);
  sim_leg x = sim_leg_of(noc, SIM_ALONG_X, noc == 0 ? from.y : to.y, from.x, to.x);
  sim_leg y = sim_leg_of(noc, SIM_ALONG_Y, noc == 0 ? to.x : from.x, from.y, to.y);
  return noc == 0 ? (sim_way){{x, y}} : (sim_way){{y, x}};
}

static inline uint32_t sim_hops_of(sim_way way) { return way.legs[0].hops + way.legs[1].hops; }

/* On to the start again: once round each ring that the way uses. */
static inline uint32_t sim_hops_back(sim_way way) {
  return (way.legs[0].hops ? way.legs[0].size : 0) + (way.legs[1].hops ? way.legs[1].size : 0) -
         sim_hops_of(way);
}
