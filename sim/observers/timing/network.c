#include "sim/observers/timing/network.h"

#include <stdlib.h>

#include "sim/chip/chip.h"
#include "sim/observers/timing/costs.h"

typedef struct link {
  double free_at, used;
} link;

struct sim_network {
  link rings[SIM_RINGS][SIM_LONGEST_RING];
  link injects[SIM_NOCS][SIM_STOPS], ejects[SIM_NOCS][SIM_STOPS];
  link banks[SIM_MAX_DRAM_BANKS];
  double reserved_until[SIM_RINGS][SIM_LONGEST_RING]; /* the multicasts' channel */
};

sim_network *sim_network_create(void) { return calloc(1, sizeof(sim_network)); }

void sim_network_destroy(sim_network *network) { free(network); }

static double latency(uint32_t hops) { return NOC_ENTER_AND_LEAVE + NOC_HOP * hops; }

/* Returns when the packet's tail has passed. */
static inline double use(link *it, double now, double cycles) {
  it->used += cycles;
  return it->free_at = sim_later(it->free_at, now) + cycles;
}

static inline uint32_t next_place(sim_leg leg, uint32_t place) {
  return place + 1 == leg.size ? 0 : place + 1;
}

SIM_INLINE double use_leg(sim_network *network, sim_leg leg, double now, double cycles) {
  link *ring = network->rings[leg.ring];
  double passed = now;
  for (uint32_t left = leg.hops, at = leg.start; left > 0; left--, at = next_place(leg, at))
    passed = sim_later(passed, use(&ring[at], now, cycles));
  return passed;
}

/* From the source's router on, and out of the NoC at `exit`. */
SIM_INLINE double use_way(sim_network *network, sim_way way, link *exit, double now,
                          double cycles) {
  double passed = sim_later(use_leg(network, way.legs[0], now, cycles),
                            use_leg(network, way.legs[1], now, cycles));
  return sim_later(passed, use(exit, now, cycles));
}

static uint32_t flits_of(const sim_packet *packet) {
  return 1 + (uint32_t)sim_divide_up(packet->bytes, NOC_FLIT_BYTES);
}

static double bank_cycles(const sim_packet *packet) {
  if (packet->kind == SIM_UNICAST && packet->bytes < DRAM_WHOLE_WRITE_BYTES)
    return DRAM_PARTIAL_WRITE;
  return sim_later(packet->bytes * (1 / DRAM_BYTES_PER_CYCLE), DRAM_LEAST_ACCESS);
}

/* The other way goes a write's acknowledgement, and came a read's request. */
static inline sim_journey journey_of(const sim_packet *packet, const sim_way *way, double left,
                                     double done) {
  double landed =
      done + latency(sim_hops_of(*way)) + (packet->bank != SIM_NO_BANK ? DRAM_LATENCY : 0);
  return (sim_journey){left, landed, landed + latency(sim_hops_back(*way))};
}

sim_journey sim_network_respond(sim_network *network, const sim_packet *packet, const sim_way *way,
                                double since, double now) {
  double cycles = NOC_FLIT * flits_of(packet), sending = cycles, fetched = now;
  if (packet->bank == SIM_NO_BANK) {
    sending = sim_later(cycles, packet->bytes * (1 / L1_RESPONSE_BYTES_PER_CYCLE));
  } else {
    double start = sim_later(since, now - DRAM_BUFFER_BYTES / DRAM_BYTES_PER_CYCLE);
    fetched = use(&network->banks[packet->bank], start, bank_cycles(packet));
  }
  double sent = sim_later(fetched, use(&network->injects[packet->noc][packet->far], now, sending));
  link *exit = &network->ejects[packet->noc][packet->near];
  double done = sim_later(sent, use_way(network, *way, exit, now, cycles));
  return journey_of(packet, way, sim_later(now, done - NOC_BUFFER), done);
}

sim_journey sim_network_write(sim_network *network, const sim_packet *packet, const sim_way *way,
                              double now) {
  double cycles = NOC_FLIT * flits_of(packet);
  link *exit = &network->ejects[packet->noc][packet->far];
  double passed = sim_later(use(&network->injects[packet->noc][packet->near], now, cycles),
                            use_way(network, *way, exit, now, cycles));
  double left = sim_later(now, passed - NOC_BUFFER);
  if (packet->bank == SIM_NO_BANK) return journey_of(packet, way, left, passed);
  double access = bank_cycles(packet), stored = use(&network->banks[packet->bank], now, access);
  double buffered = access * DRAM_BUFFER_BYTES / (NOC_FLIT_BYTES * flits_of(packet));
  return journey_of(packet, way, sim_later(left, stored - buffered), sim_later(passed, stored));
}

/* A multicast goes along x to its rectangle's first column, along that column to the last row, and
   from there along each row. It is taken to serve the cores that it passes on the way. */
typedef struct tree {
  sim_leg legs[2 + SIM_TORUS_HEIGHT];
  uint32_t leg_count, depth;
} tree;

static tree tree_of(const sim_packet *packet) {
  uint32_t noc = packet->noc;
  sim_xy from = sim_places_of(noc, packet->near);
  sim_xy first = sim_places_of(noc, noc == 0 ? packet->far : packet->high);
  sim_xy last = sim_places_of(noc, noc == 0 ? packet->high : packet->far);
  bool is_among_rows = from.y > first.y && from.y <= last.y;
  uint32_t last_row = is_among_rows ? from.y - 1 : last.y;
  tree t = {{sim_leg_of(noc, SIM_ALONG_X, from.y, from.x, first.x),
             sim_leg_of(noc, SIM_ALONG_Y, first.x, from.y, last_row)},
            2};
  t.depth = t.legs[0].hops + t.legs[1].hops + last.x - first.x;
  for (uint32_t y = first.y; y <= last.y; y++) {
    bool has_passed = y == from.y && from.x > first.x && from.x < last.x;
    t.legs[t.leg_count++] = sim_leg_of(noc, SIM_ALONG_X, y, first.x, has_passed ? from.x : last.x);
  }
  return t;
}

/* Multicasts have one channel. Keeps the tree's until `time`, and returns when they were free. */
static double reserve(sim_network *network, const tree *t, double time) {
  double free_at = 0;
  for (const sim_leg *leg = t->legs; leg < t->legs + t->leg_count; leg++) {
    double *ring = network->reserved_until[leg->ring];
    for (uint32_t left = leg->hops, at = leg->start; left > 0; left--, at = next_place(*leg, at)) {
      free_at = sim_later(free_at, ring[at]);
      ring[at] = sim_later(ring[at], time);
    }
  }
  return free_at;
}

static size_t list_receivers(const sim_arch *arch, const sim_packet *packet, uint8_t *stops) {
  sim_xy low = sim_stop_xy(packet->far), high = sim_stop_xy(packet->high), at;
  size_t count = 0;
  for (at.y = low.y; at.y <= high.y; at.y++)
    for (at.x = low.x; at.x <= high.x; at.x++)
      if (sim_core_at(arch, at) >= 0 && (packet->with_self || sim_stop_at(at) != packet->near))
        stops[count++] = sim_stop_at(at);
  return count;
}

/* Every receiver answers with a flit, and those share links with the data that follows. */
sim_journey sim_network_multicast(sim_network *network, const sim_chip *chip,
                                  const sim_packet *packet, double now) {
  uint32_t noc = packet->noc, round_trip = 0;
  tree t = tree_of(packet);
  uint8_t receivers[SIM_STOPS];
  size_t count = list_receivers(chip->arch, packet, receivers);
  link *ejects = network->ejects[noc];
  double cycles = NOC_FLIT * flits_of(packet);
  double left = use(&network->injects[noc][packet->near], now, cycles);
  for (uint32_t i = 0; i < t.leg_count; i++)
    left = sim_later(left, use_leg(network, t.legs[i], now, cycles));
  for (size_t i = 0; i < count; i++)
    left = sim_later(left, use(&ejects[receivers[i]], now, cycles));
  if (!packet->has_reserved)
    left =
        sim_later(left, reserve(network, &t, 0) + cycles) + NOC_RESERVE + NOC_RESERVE_HOP * t.depth;
  reserve(network, &t, left);
  double landed = left + latency(t.depth), answered = left + latency(0);
  for (size_t i = 0; i < count; i++) {
    sim_way back = sim_way_between(noc, receivers[i], packet->near);
    left = sim_later(left, use_way(network, back, &ejects[packet->near], now, NOC_ACK));
    round_trip = (uint32_t)sim_max(round_trip, sim_hops_of(back) + sim_hops_back(back));
  }
  answered = sim_later(answered, left) + latency(round_trip);
  return (sim_journey){left, landed, sim_later(landed, answered)};
}

void sim_network_tally(const sim_network *network, double used[SIM_LINKS]) {
  for (uint32_t noc = 0; noc < SIM_NOCS; noc++) {
    for (uint32_t stop = 0; stop < SIM_STOPS; stop++, used += SIM_LINK_KINDS) {
      sim_xy at = sim_places_of(noc, stop);
      used[SIM_ALONG_X] = network->rings[sim_ring_of(noc, SIM_ALONG_X, at.y)][at.x].used;
      used[SIM_ALONG_Y] = network->rings[sim_ring_of(noc, SIM_ALONG_Y, at.x)][at.y].used;
      used[SIM_INJECT] = network->injects[noc][stop].used;
      used[SIM_EJECT] = network->ejects[noc][stop].used;
    }
  }
  for (size_t bank = 0; bank < SIM_MAX_DRAM_BANKS; bank++) used[bank] = network->banks[bank].used;
}
