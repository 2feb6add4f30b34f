#include "timing/network.h"

#include <string.h>

#include "timing/costs.h"

static inline double later(double a, double b) { return a > b ? a : b; }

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

static inline uint16_t link_at(uint32_t noc, sim_stop at, uint32_t kind) {
  return (uint16_t)((noc * SIM_STOPS + sim_stop_index(at)) * SIM_LINK_KINDS + kind);
}

/* NoC 0 goes along x and then y; NoC 1 along y and then x. Returns where the links end. */
static uint16_t *add_route(uint16_t *links, uint32_t noc, sim_stop at, sim_stop to) {
  for (; noc == 1 && at.y != to.y; at.y = step(noc, at.y, SIM_TORUS_HEIGHT))
    *links++ = link_at(noc, at, SIM_ALONG_Y);
  for (; at.x != to.x; at.x = step(noc, at.x, SIM_TORUS_WIDTH))
    *links++ = link_at(noc, at, SIM_ALONG_X);
  for (; at.y != to.y; at.y = step(noc, at.y, SIM_TORUS_HEIGHT))
    *links++ = link_at(noc, at, SIM_ALONG_Y);
  return links;
}

static inline const sim_route *route_of(sim_routes *routes, const sim_packet *packet) {
  uint32_t noc = packet->noc;
  sim_route *route = &routes->of[noc][sim_stop_index(packet->from)][sim_stop_index(packet->to)];
  if (route->known) return route;
  *route = (sim_route){{link_at(noc, packet->from, SIM_INJECT)}, .known = true};
  *add_route(route->links + 1, noc, packet->from, packet->to) = link_at(noc, packet->to, SIM_EJECT);
  route->hops = (uint8_t)hops(noc, packet->from, packet->to);
  route->hops_back = (uint8_t)hops(noc, packet->to, packet->from);
  return route;
}

/* Returns when the packet's tail has passed. */
static inline double join(sim_link *link, double now, double cycles) {
  link->used += cycles;
  return link->free_at = later(link->free_at, now) + cycles;
}

static double link_cycles(uint32_t bytes) {
  return NOC_FLIT * (double)(1 + sim_divide_up(bytes, NOC_FLIT_BYTES));
}

static double bank_cycles(const sim_packet *packet) {
  if (packet->kind == SIM_UNICAST && packet->bytes < DRAM_WHOLE_WRITE_BYTES)
    return DRAM_PARTIAL_WRITE;
  return later(packet->bytes * (1 / DRAM_BYTES_PER_CYCLE), DRAM_LEAST_ACCESS);
}

/* Routers cut through, so a packet that waits lies in the links behind it, but for what their
   buffers take. `tail` is when it has passed the link after the last of these. */
static inline void hold(sim_link *links, const uint16_t *path, const uint16_t *end, double tail) {
  while (end > path) {
    sim_link *link = &links[*--end];
    tail -= NOC_ROUTER_BUFFER;
    link->free_at = later(link->free_at, tail);
  }
}

static inline sim_journey send_to_one(sim_network *network, const sim_packet *packet,
                                      const sim_route *way, double now, bool responds) {
  sim_link *links = network->links;
  uint32_t source = sim_stop_index(packet->from);
  bool in_dram = packet->bank != SIM_NO_BANK;
  uint16_t bank = SIM_FIRST_BANK_LINK + packet->bank, path[SIM_LONGEST_ROUTE + 3], *first = path;
  double cycles = link_cycles(packet->bytes), done = now, sending = cycles;
  if (responds && in_dram) done = join(&links[ *first++ = bank], now, bank_cycles(packet));
  else if (responds) sending = later(cycles, packet->bytes * (1 / L1_RESPONSE_BYTES_PER_CYCLE));
  memcpy(first, way->links, sizeof way->links);
  uint32_t hop_count = way->hops;
  uint16_t *end = first + 1 + hop_count, *slowest = path;

#define JOIN(at, cycles)                              \
  do {                                                \
    double passed = join(&links[*(at)], now, cycles); \
    slowest = passed > done ? (at) : slowest;         \
    done = later(passed, done);                       \
  } while (0)

  JOIN(first, sending);
  const double sharing[] = {0, NOC_SHARED_CHANNEL * cycles};
  for (uint16_t *at = first + 1; at < end; at++) {
    sim_link *link = &links[*at];
    if (!responds) {
      link->free_at += sharing[(link->free_at > now) & (link->source != source)];
      link->source = source;
    }
    JOIN(at, cycles);
  }
  JOIN(end, cycles);
  if (!responds && in_dram) {
    *++end = bank;
    JOIN(end, bank_cycles(packet));
  }
  hold(links, path, slowest, done);

  double landed = done + latency(hop_count) + (in_dram ? DRAM_LATENCY : 0);
  /* The other way goes a write's acknowledgement, and came a read's request. */
  return (sim_journey){links[*path].free_at, landed, landed + latency(way->hops_back)};
}

/* The tree runs to the rectangle's nearest corner, along its edge, and from there down each line.
 */
static sim_journey send_to_many(sim_network *network, const sim_packet *packet, double now) {
  uint32_t noc = packet->noc;
  sim_stop first = noc == 0 ? packet->to : packet->high,
           last = noc == 0 ? packet->high : packet->to;
  uint16_t tree[2 * SIM_STOPS + SIM_LONGEST_ROUTE], *end = tree;
  *end++ = link_at(noc, packet->from, SIM_INJECT);
  end = add_route(end, noc, packet->from, first);
  end = add_route(end, noc, first, (sim_stop){last.x, first.y});
  uint32_t lead = hops(noc, packet->from, first), round_trip = 0;
  for (sim_stop at = packet->to; at.x <= packet->high.x; at.x++) {
    end = add_route(end, noc, (sim_stop){at.x, first.y}, (sim_stop){at.x, last.y});
    for (at.y = packet->to.y; at.y <= packet->high.y; at.y++) {
      *end++ = link_at(noc, at, SIM_EJECT);
      round_trip =
          (uint32_t)sim_max(round_trip, lead + hops(noc, first, at) + hops(noc, at, packet->from));
    }
  }
  double done = now;
  for (const uint16_t *at = tree; at < end; at++)
    done = later(done, join(&network->links[*at], now, link_cycles(packet->bytes)));
  uint32_t depth = lead + hops(noc, first, last);
  double left = packet->has_reserved ? later(done + NOC_ACK_AMID_DATA * packet->receivers,
                                             now + NOC_ACK * packet->receivers)
                                     : done + NOC_RESERVE + NOC_RESERVE_HOP * depth;
  return (sim_journey){left, left + latency(depth), left + latency(round_trip) + latency(0)};
}

sim_journey sim_network_send(sim_network *network, sim_routes *routes, const sim_packet *packet,
                             double now) {
  if (packet->kind == SIM_MULTICAST) return send_to_many(network, packet, now);
  if (packet->kind == SIM_RESPONSE)
    return send_to_one(network, packet, route_of(routes, packet), now, true);
  return send_to_one(network, packet, route_of(routes, packet), now, false);
}
