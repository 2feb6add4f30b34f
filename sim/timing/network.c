#include "timing/network.h"

#include "timing/costs.h"

enum { LONGEST_PATH = SIM_TORUS_WIDTH + SIM_TORUS_HEIGHT + 2 };

/* A packet on its way: the queues that it has joined, and the one that it leaves last. */
typedef struct passage {
  double now, done;
  uint32_t source;
  double sharing_cost;
  uint32_t length, slowest;
  sim_link *path[2 * SIM_STOPS + LONGEST_PATH];
} passage;

static inline double later(double a, double b) { return a > b ? a : b; }

static inline void join(passage *p, sim_link *link, double cycles) {
  link->free_at = later(link->free_at, p->now) + cycles;
  link->used += cycles;
  if (link->free_at > p->done) {
    p->done = link->free_at;
    p->slowest = p->length;
  }
  p->path[p->length++] = link;
}

/* From one router to the next. */
static inline void cross(passage *p, sim_link *link, double cycles) {
  bool shared = (link->free_at > p->now) & (link->source != p->source);
  link->source = p->source;
  link->free_at += shared * p->sharing_cost * cycles;
  join(p, link, cycles);
}

/* NoC 0 runs towards higher coordinates and NoC 1 towards lower ones. Both wrap. */
static inline uint8_t step(uint32_t noc, uint32_t at, uint32_t size) {
  if (noc == 0) return (uint8_t)(at + 1 == size ? 0 : at + 1);
  return (uint8_t)(at == 0 ? size - 1 : at - 1);
}

static inline uint32_t gap(uint32_t noc, uint32_t from, uint32_t to, uint32_t size) {
  uint32_t ahead = noc == 0 ? size + to - from : size + from - to;
  return ahead >= size ? ahead - size : ahead;
}

static uint32_t hops(uint32_t noc, sim_stop from, sim_stop to) {
  return gap(noc, from.x, to.x, SIM_TORUS_WIDTH) + gap(noc, from.y, to.y, SIM_TORUS_HEIGHT);
}

static double latency(uint32_t hop_count) { return NOC_ENTER_AND_LEAVE + NOC_HOP * hop_count; }

static inline sim_link *link_at(sim_network *network, uint32_t noc, sim_stop at, int kind) {
  return &network->links[noc][sim_stop_index(at)][kind];
}

/* NoC 0 goes along x and then y; NoC 1 along y and then x. */
static inline void route(sim_network *network, passage *p, uint32_t noc, sim_stop at, sim_stop to,
                         double cycles) {
  for (; noc == 1 && at.y != to.y; at.y = step(noc, at.y, SIM_TORUS_HEIGHT))
    cross(p, link_at(network, noc, at, SIM_ALONG_Y), cycles);
  for (; at.x != to.x; at.x = step(noc, at.x, SIM_TORUS_WIDTH))
    cross(p, link_at(network, noc, at, SIM_ALONG_X), cycles);
  for (; at.y != to.y; at.y = step(noc, at.y, SIM_TORUS_HEIGHT))
    cross(p, link_at(network, noc, at, SIM_ALONG_Y), cycles);
}

/* Routers cut through, so a packet that waits lies in the links behind it, but for what their
   buffers take. Returns when its tail leaves the source. */
static inline double hold_links_behind(passage *p) {
  double tail = p->done;
  for (uint32_t i = p->slowest; i-- > 0;) {
    tail -= NOC_ROUTER_BUFFER;
    p->path[i]->free_at = later(p->path[i]->free_at, tail);
  }
  return p->path[0]->free_at;
}

static double link_cycles(uint32_t bytes) {
  return NOC_FLIT * (double)(1 + sim_divide_up(bytes, NOC_FLIT_BYTES));
}

static double bank_cycles(const sim_packet *packet) {
  if (packet->kind == SIM_UNICAST && packet->bytes < DRAM_WHOLE_WRITE_BYTES)
    return DRAM_PARTIAL_WRITE;
  return later(packet->bytes * (1 / DRAM_BYTES_PER_CYCLE), DRAM_LEAST_ACCESS);
}

static sim_journey send_to_one(sim_network *network, const sim_packet *packet, passage *p) {
  uint32_t noc = packet->noc;
  bool responds = packet->kind == SIM_RESPONSE, in_dram = packet->bank != SIM_NO_BANK;
  double cycles = link_cycles(packet->bytes);
  if (responds && in_dram) join(p, &network->banks[packet->bank], bank_cycles(packet));
  join(p, link_at(network, noc, packet->from, SIM_INJECT),
       responds && !in_dram ? later(cycles, packet->bytes * (1 / L1_RESPONSE_BYTES_PER_CYCLE))
                            : cycles);
  route(network, p, noc, packet->from, packet->to, cycles);
  join(p, link_at(network, noc, packet->to, SIM_EJECT), cycles);
  if (!responds && in_dram) join(p, &network->banks[packet->bank], bank_cycles(packet));

  double left = hold_links_behind(p);
  double landed = p->done + latency(hops(noc, packet->from, packet->to));
  if (in_dram) landed += DRAM_LATENCY;
  /* The other way goes a write's acknowledgement, and came a read's request. */
  return (sim_journey){left, landed, landed + latency(hops(noc, packet->to, packet->from))};
}

/* The tree runs to the rectangle's nearest corner, along its edge, and from there down each line.
 */
static sim_journey send_to_many(sim_network *network, const sim_packet *packet, passage *p) {
  uint32_t noc = packet->noc;
  sim_stop first = noc == 0 ? packet->to : packet->high,
           last = noc == 0 ? packet->high : packet->to;
  double cycles = link_cycles(packet->bytes);
  join(p, link_at(network, noc, packet->from, SIM_INJECT), cycles);
  route(network, p, noc, packet->from, first, cycles);
  route(network, p, noc, first, (sim_stop){last.x, first.y}, cycles);
  uint32_t lead = hops(noc, packet->from, first), round_trip = 0;
  for (sim_stop at = packet->to; at.x <= packet->high.x; at.x++) {
    route(network, p, noc, (sim_stop){at.x, first.y}, (sim_stop){at.x, last.y}, cycles);
    for (at.y = packet->to.y; at.y <= packet->high.y; at.y++) {
      join(p, link_at(network, noc, at, SIM_EJECT), cycles);
      round_trip =
          (uint32_t)sim_max(round_trip, lead + hops(noc, first, at) + hops(noc, at, packet->from));
    }
  }
  uint32_t depth = lead + hops(noc, first, last);
  double left = packet->has_reserved ? later(p->done + NOC_ACK_AMID_DATA * packet->receivers,
                                             p->now + NOC_ACK * packet->receivers)
                                     : p->done + NOC_RESERVE + NOC_RESERVE_HOP * depth;
  return (sim_journey){left, left + latency(depth), left + latency(round_trip) + latency(0)};
}

sim_journey sim_network_send(sim_network *network, const sim_packet *packet, double now) {
  passage p;
  p.now = p.done = now;
  p.length = p.slowest = 0;
  p.source = sim_stop_index(packet->from);
  p.sharing_cost = packet->kind == SIM_UNICAST ? NOC_SHARED_CHANNEL : 0;
  return packet->kind == SIM_MULTICAST ? send_to_many(network, packet, &p)
                                       : send_to_one(network, packet, &p);
}
