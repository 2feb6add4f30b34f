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

/* In a table, the links along the rings come first, and then those out of the NoC and into it. */
enum { SIM_FIRST_EJECT = SIM_RINGS * SIM_LONGEST_RING };
enum { SIM_FIRST_INJECT = SIM_FIRST_EJECT + SIM_NOCS * SIM_STOPS };
enum { SIM_TORUS_LINKS = SIM_FIRST_INJECT + SIM_NOCS * SIM_STOPS };

static inline uint16_t sim_link_of(sim_leg leg, uint32_t hop) {
  uint32_t place = leg.start + hop;
  return (uint16_t)(leg.ring * SIM_LONGEST_RING + (place < leg.size ? place : place - leg.size));
}

static inline uint16_t sim_end_link(uint32_t first, uint32_t noc, uint32_t stop) {
  return (uint16_t)(first + noc * SIM_STOPS + stop);
}

/* A way's channels are a set of bits: those of its first ring, of its second, and of the link out
   of the NoC. A ring has two for each link, since a packet changes channel where the ring wraps. */
enum { SIM_LEG_BITS = 2 * SIM_LONGEST_RING, SIM_WAY_BITS = 2 * SIM_LEG_BITS + SIM_LONGEST_RING };

/* From one router to another, and out of the NoC there. It fills a cache line. */
typedef struct sim_way {
  uint64_t channels;
  uint64_t flits; /* that have gone this way */
  uint16_t links[SIM_TORUS_WIDTH + SIM_TORUS_HEIGHT - 1];
  uint8_t rings[2];
  uint8_t hops, hops_back;
} sim_way;

/* They are worked out as they are needed. */
typedef struct sim_ways {
  sim_way between[SIM_NOCS][SIM_STOPS][SIM_STOPS];
  size_t known_count;
  const sim_way *known[SIM_NOCS * SIM_STOPS * SIM_STOPS];
} sim_ways;

void sim_find_way(sim_ways *ways, uint32_t noc, uint32_t source, uint32_t target);

static inline sim_way *sim_way_between(sim_ways *ways, uint32_t noc, uint32_t source,
                                       uint32_t target) {
  sim_way *way = &ways->between[noc][source][target];
  if (!way->channels) sim_find_way(ways, noc, source, target);
  return way;
}
