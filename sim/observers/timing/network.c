#include "sim/observers/timing/network.h"

#include "sim/chip/chip.h"
#include "sim/memory/backing.h"
#include "sim/observers/timing/costs.h"

/* The banks queue like links. */
enum { FIRST_BANK = SIM_TORUS_LINKS, LINKS = FIRST_BANK + SIM_MAX_DRAM_BANKS };

struct sim_network {
  sim_ways ways;
  double free_at[LINKS];
  double used[LINKS];                     /* busy cycles, apart from the ways' own flits */
  double reserved_until[SIM_FIRST_EJECT]; /* the multicasts' channel */
  uint8_t holders[SIM_FIRST_EJECT];       /* the linked chain that holds that channel, or 0 */
};

sim_network *sim_network_create(void) { return (sim_network *)sim_map(sizeof(sim_network)); }

void sim_network_destroy(sim_network *network) { sim_unmap((uint8_t *)network, sizeof *network); }

sim_ways *sim_network_ways(sim_network *network) { return &network->ways; }

static double latency(uint32_t hops) { return NOC_ENTER_AND_LEAVE + NOC_HOP * hops; }

/* Returns when the packet's tail has passed. */
static inline double join(double *free_at, double now, double cycles) {
  return *free_at = sim_later(*free_at, now) + cycles;
}

static inline double use(sim_network *network, size_t link, double now, double cycles) {
  network->used[link] += cycles;
  return join(&network->free_at[link], now, cycles);
}

static inline double use_way(sim_network *network, sim_way *way, double now, uint32_t flits) {
  double passed = now, cycles = NOC_FLIT * flits;
  way->flits += flits;
  for (const uint16_t *link = way->links; link <= way->links + way->hops; link++)
    passed = sim_later(passed, join(&network->free_at[*link], now, cycles));
  return passed;
}

static uint32_t flits_of(const sim_packet *packet) {
  return 1 + (uint32_t)sim_divide_up(packet->bytes, NOC_FLIT_BYTES);
}

static double bank_cycles(const sim_packet *packet) {
  if (packet->kind == SIM_UNICAST && packet->bytes < DRAM_WHOLE_WRITE_BYTES)
    return DRAM_PARTIAL_WRITE;
  return sim_later(packet->bytes * (1 / DRAM_BYTES_PER_CYCLE), DRAM_LEAST_ACCESS);
}

/* The way back carries a write's acknowledgement, and has carried a read's request. */
static inline sim_journey journey_of(const sim_packet *packet, const sim_way *way, double left,
                                     double done) {
  double landed = done + latency(way->hops) + (packet->bank != SIM_NO_BANK ? DRAM_LATENCY : 0);
  return (sim_journey){left, landed, landed + latency(way->hops_back)};
}

sim_journey sim_network_respond(sim_network *network, const sim_packet *packet, sim_way *way,
                                double since, double now) {
  double cycles = NOC_FLIT * flits_of(packet), sending = cycles, fetched = now;
  if (packet->bank == SIM_NO_BANK) {
    sending = sim_later(cycles, packet->bytes * (1 / L1_RESPONSE_BYTES_PER_CYCLE));
  } else {
    double start = sim_later(since, now - DRAM_BUFFER_BYTES / DRAM_BYTES_PER_CYCLE);
    fetched = use(network, FIRST_BANK + packet->bank, start, bank_cycles(packet));
  }
  double sent =
      sim_later(fetched, use(network, sim_end_link(SIM_FIRST_INJECT, packet->noc, packet->far), now,
                             sending));
  double done = sim_later(sent, use_way(network, way, now, flits_of(packet)));
  return journey_of(packet, way, sim_later(now, done - NOC_BUFFER), done);
}

sim_journey sim_network_write(sim_network *network, const sim_packet *packet, sim_way *way,
                              double now) {
  double cycles = NOC_FLIT * flits_of(packet);
  double passed = sim_later(
      use(network, sim_end_link(SIM_FIRST_INJECT, packet->noc, packet->near), now, cycles),
      use_way(network, way, now, flits_of(packet)));
  double left = sim_later(now, passed - NOC_BUFFER);
  if (packet->bank == SIM_NO_BANK) return journey_of(packet, way, left, passed);
  double access = bank_cycles(packet),
         stored = use(network, FIRST_BANK + packet->bank, now, access);
  double buffered = access * DRAM_BUFFER_BYTES / (NOC_FLIT_BYTES * flits_of(packet));
  return journey_of(packet, way, sim_later(left, stored - buffered), sim_later(passed, stored));
}

/* A multicast goes along x to its rectangle's first column, along that column to the last row, and
   from there along each row. It is taken to serve the cores that it passes on the way. */
typedef struct tree {
  uint16_t links[SIM_TORUS_WIDTH + SIM_TORUS_HEIGHT + SIM_STOPS];
  uint32_t count, depth;
} tree;

static void add_leg(tree *t, sim_leg leg) {
  for (uint32_t hop = 0; hop < leg.hops; hop++) t->links[t->count++] = sim_link_of(leg, hop);
}

static tree tree_of(const sim_packet *packet) {
  uint32_t noc = packet->noc;
  sim_xy from = sim_places_of(noc, packet->near);
  sim_xy first = sim_places_of(noc, noc == 0 ? packet->far : packet->high);
  sim_xy last = sim_places_of(noc, noc == 0 ? packet->high : packet->far);
  bool is_among_rows = from.y > first.y && from.y <= last.y;
  tree t = {0};
  add_leg(&t, sim_leg_of(noc, SIM_ALONG_X, from.y, from.x, first.x));
  add_leg(&t, sim_leg_of(noc, SIM_ALONG_Y, first.x, from.y, is_among_rows ? from.y - 1 : last.y));
  t.depth = t.count + last.x - first.x;
  for (uint32_t y = first.y; y <= last.y; y++) {
    bool has_passed = y == from.y && from.x > first.x && from.x < last.x;
    add_leg(&t, sim_leg_of(noc, SIM_ALONG_X, y, first.x, has_passed ? from.x : last.x));
  }
  return t;
}

/* Reserves the multicast channel on the tree's links until `time`. Returns when all were free. */
static double reserve(sim_network *network, const tree *t, double time) {
  double free_at = 0;
  for (uint32_t i = 0; i < t->count; i++) {
    double *until = &network->reserved_until[t->links[i]];
    free_at = sim_later(free_at, *until);
    *until = sim_later(*until, time);
  }
  return free_at;
}

static uint8_t holder_of(const sim_packet *packet) {
  return (uint8_t)(1 + packet->noc * SIM_STOPS + packet->near);
}

bool sim_network_is_held(const sim_network *network, const sim_packet *packet) {
  tree t = tree_of(packet);
  for (uint32_t i = 0; i < t.count; i++) {
    uint8_t holder = network->holders[t.links[i]];
    if (holder && holder != holder_of(packet)) return true;
  }
  return false;
}

void sim_network_end_chains(sim_network *network) {
  memset(network->holders, 0, sizeof network->holders);
}

static void hold(sim_network *network, const tree *t, const sim_packet *packet) {
  uint8_t own = holder_of(packet);
  if (packet->is_linked)
    for (uint32_t i = 0; i < t->count; i++) network->holders[t->links[i]] = own;
  else if (packet->has_reserved)
    for (size_t link = 0; link < SIM_COUNT(network->holders); link++)
      network->holders[link] = network->holders[link] == own ? 0 : network->holders[link];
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
                                  const sim_packet *packet, double now, double *blocked) {
  uint32_t noc = packet->noc, round_trip = 0;
  tree t = tree_of(packet);
  uint8_t receivers[SIM_STOPS];
  size_t count = list_receivers(chip->arch, packet, receivers);
  double cycles = NOC_FLIT * flits_of(packet);
  double left = use(network, sim_end_link(SIM_FIRST_INJECT, noc, packet->near), now, cycles);
  for (uint32_t i = 0; i < t.count; i++)
    left = sim_later(left, use(network, t.links[i], now, cycles));
  for (size_t i = 0; i < count; i++)
    left = sim_later(left,
                     use(network, sim_end_link(SIM_FIRST_EJECT, noc, receivers[i]), now, cycles));
  double free_at = reserve(network, &t, 0);
  *blocked += sim_later(0, free_at - now);
  left = sim_later(left, free_at + cycles);
  if (!packet->has_reserved) left += NOC_RESERVE + NOC_RESERVE_HOP * t.depth;
  hold(network, &t, packet);
  reserve(network, &t, left);
  double landed = left + latency(t.depth), answered = left + latency(0);
  for (size_t i = 0; i < count; i++) {
    sim_way *back = sim_way_between(&network->ways, noc, receivers[i], packet->near);
    left = sim_later(left, use_way(network, back, now, 1));
    round_trip = (uint32_t)sim_max(round_trip, back->hops + back->hops_back);
  }
  answered = sim_later(answered, left) + latency(round_trip);
  return (sim_journey){left, landed, sim_later(landed, answered)};
}

/* Whole flits add up exactly, so links with the same traffic tie. */
void sim_network_tally(const sim_network *network, double used[SIM_LINKS]) {
  double own[LINKS] = {0};
  for (size_t i = 0; i < network->ways.known_count; i++) {
    const sim_way *way = network->ways.known[i];
    for (size_t at = 0; at <= way->hops; at++) own[way->links[at]] += (double)way->flits;
  }
  for (size_t link = 0; link < LINKS; link++)
    own[link] = NOC_FLIT * own[link] + network->used[link];
  for (uint32_t noc = 0; noc < SIM_NOCS; noc++) {
    for (uint32_t stop = 0; stop < SIM_STOPS; stop++, used += SIM_LINK_KINDS) {
      sim_xy at = sim_places_of(noc, stop);
      used[SIM_ALONG_X] = own[sim_link_of(sim_leg_of(noc, SIM_ALONG_X, at.y, at.x, at.x), 0)];
      used[SIM_ALONG_Y] = own[sim_link_of(sim_leg_of(noc, SIM_ALONG_Y, at.x, at.y, at.y), 0)];
      used[SIM_INJECT] = own[sim_end_link(SIM_FIRST_INJECT, noc, stop)];
      used[SIM_EJECT] = own[sim_end_link(SIM_FIRST_EJECT, noc, stop)];
    }
  }
  for (size_t bank = 0; bank < SIM_MAX_DRAM_BANKS; bank++) used[bank] = own[FIRST_BANK + bank];
}
