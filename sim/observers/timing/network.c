#include "sim/observers/timing/network.h"

#include "sim/memory/backing.h"
#include "sim/observers/timing/costs.h"

enum { MOST_HOPS = SIM_TORUS_WIDTH + SIM_TORUS_HEIGHT - 2 };
enum { STOP_BITS = 7, ROUTES = 2 * SIM_NOCS << 2 * STOP_BITS };

/* It fills a cache line. A stop has one bank at most, so the two stops settle the bank too. */
typedef struct route {
  /* Into the network, from router to router, and out of it. A bank comes first or last. */
  uint16_t links[MOST_HOPS + 3];
  uint8_t first, last; /* where the two links into and out of the network are; `last` is not 0 */
  float latency, latency_back;
  uint64_t flits;
} route;

/* Routes are found as they are needed. Their links' use is added up at the end. */
struct sim_network {
  route routes[ROUTES];
  double free_at[SIM_LINKS];
  uint8_t source[SIM_LINKS]; /* the stop that its last write came from */
  double used[SIM_LINKS];    /* beyond the routes' flits */
  size_t known_count;
  const route *known[ROUTES];
};

sim_network *sim_network_create(void) { return (sim_network *)sim_map(sizeof(sim_network)); }

void sim_network_destroy(sim_network *network) { sim_unmap((uint8_t *)network, sizeof *network); }

/* NoC 0 runs towards higher coordinates and NoC 1 towards lower ones. Both wrap. */
static inline uint32_t step(uint32_t noc, uint32_t at, uint32_t size) {
  if (noc == 0) return at + 1 == size ? 0 : at + 1;
  return at == 0 ? size - 1 : at - 1;
}

static inline uint32_t gap(uint32_t noc, uint32_t from, uint32_t to, uint32_t size) {
  uint32_t ahead = noc == 0 ? size + to - from : size + from - to;
  return ahead >= size ? ahead - size : ahead;
}

static uint32_t hops(uint32_t noc, sim_xy from, sim_xy to) {
  return gap(noc, from.x, to.x, SIM_TORUS_WIDTH) + gap(noc, from.y, to.y, SIM_TORUS_HEIGHT);
}

static double latency(uint32_t hop_count) { return NOC_ENTER_AND_LEAVE + NOC_HOP * hop_count; }

static inline uint16_t link_at(uint32_t noc, sim_xy at, uint32_t kind) {
  return (uint16_t)((noc * SIM_STOPS + sim_stop_at(at)) * SIM_LINK_KINDS + kind);
}

/* NoC 0 goes along x and then y; NoC 1 along y and then x. Returns where the links end. */
static uint16_t *add_route(uint16_t *links, uint32_t noc, sim_xy at, sim_xy to) {
  for (; noc == 1 && at.y != to.y; at.y = step(noc, at.y, SIM_TORUS_HEIGHT))
    *links++ = link_at(noc, at, SIM_ALONG_Y);
  for (; at.x != to.x; at.x = step(noc, at.x, SIM_TORUS_WIDTH))
    *links++ = link_at(noc, at, SIM_ALONG_X);
  for (; at.y != to.y; at.y = step(noc, at.y, SIM_TORUS_HEIGHT))
    *links++ = link_at(noc, at, SIM_ALONG_Y);
  return links;
}

__attribute__((noinline)) static void find_route(sim_network *network, route *way,
                                                 const sim_packet *packet) {
  uint32_t noc = packet->noc;
  bool responds = packet->kind == SIM_RESPONSE, in_dram = packet->bank != SIM_NO_BANK;
  sim_xy near = sim_stop_xy(packet->near), far = sim_stop_xy(packet->far);
  sim_xy from = responds ? far : near, to = responds ? near : far;
  way->first = in_dram && responds;
  way->last = (uint8_t)(way->first + hops(noc, from, to) + 1);
  way->links[way->first] = link_at(noc, from, SIM_INJECT);
  *add_route(way->links + way->first + 1, noc, from, to) = link_at(noc, to, SIM_EJECT);
  if (in_dram) way->links[way->first ? 0 : way->last + 1] = SIM_FIRST_BANK_LINK + packet->bank;
  way->latency = (float)latency(hops(noc, from, to));
  way->latency_back = (float)latency(hops(noc, to, from));
  network->known[network->known_count++] = way;
}

/* Returns when the packet's tail has passed. */
static inline double join(double *free_at, double now, double cycles) {
  return *free_at = sim_later(*free_at, now) + cycles;
}

static inline double use(sim_network *network, size_t link, double now, double cycles) {
  network->used[link] += cycles;
  return join(&network->free_at[link], now, cycles);
}

static uint32_t flits_of(uint32_t bytes) {
  return 1 + (uint32_t)sim_divide_up(bytes, NOC_FLIT_BYTES);
}

static double bank_cycles(const sim_packet *packet) {
  if (packet->kind == SIM_UNICAST && packet->bytes < DRAM_WHOLE_WRITE_BYTES)
    return DRAM_PARTIAL_WRITE;
  return sim_later(packet->bytes * (1 / DRAM_BYTES_PER_CYCLE), DRAM_LEAST_ACCESS);
}

/* Routers cut through, so a packet that waits lies in the links behind it, but for what their
   buffers take. `tail` is when it has passed the link after the last of these. */
static inline void hold(double *free_at, const uint16_t *path, const uint16_t *end, double tail) {
  while (end > path) {
    double *link = &free_at[*--end];
    tail -= NOC_ROUTER_BUFFER;
    *link = sim_later(*link, tail);
  }
}

/* The link that a packet is last to pass, of those so far. */
typedef struct slowest {
  const uint16_t *link;
  double passed;
} slowest;

static inline void compare(slowest *most, const uint16_t *link, double passed) {
  most->link = passed > most->passed ? link : most->link;
  most->passed = sim_later(most->passed, passed);
}

SIM_INLINE sim_journey send_to_one(sim_network *network, const sim_packet *packet, route *way,
                                   double now, bool responds) {
  double *free_at = network->free_at;
  const uint16_t *path = way->links, *at = path, *last = path + way->last;
  bool in_dram = packet->bank != SIM_NO_BANK;
  uint8_t source = packet->near;
  uint32_t flits = flits_of(packet->bytes);
  double cycles = NOC_FLIT * flits, sending = cycles;
  way->flits += flits;
  slowest most = {path, now};
  if (responds && in_dram) {
    most.passed = use(network, *at++, now, bank_cycles(packet));
  } else if (responds) {
    sending = sim_later(cycles, packet->bytes * (1 / L1_RESPONSE_BYTES_PER_CYCLE));
    network->used[*at] += sending - cycles;
  }
  compare(&most, at, join(&free_at[*at], now, sending));
  const double sharing[] = {0, NOC_SHARED_CHANNEL * cycles};
  for (at++; at < last; at++) {
    size_t link = *at;
    double free = free_at[link];
    if (!responds) {
      free += sharing[(free > now) & (network->source[link] != source)];
      network->source[link] = source;
    }
    compare(&most, at, free_at[link] = sim_later(free, now) + cycles);
  }
  compare(&most, last, join(&free_at[*last], now, cycles));
  if (!responds && in_dram)
    compare(&most, last + 1, use(network, last[1], now, bank_cycles(packet)));
  hold(free_at, path, most.link, most.passed);

  double landed = most.passed + way->latency + (in_dram ? DRAM_LATENCY : 0);
  /* The other way goes a write's acknowledgement, and came a read's request. */
  return (sim_journey){free_at[*path], landed, landed + way->latency_back};
}

/* The tree runs to the rectangle's nearest corner, along its edge, and from there down each line.
 */
__attribute__((noinline)) static sim_journey send_to_many(sim_network *network,
                                                          const sim_packet *packet, double now) {
  uint32_t noc = packet->noc;
  sim_xy from = sim_stop_xy(packet->near), low = sim_stop_xy(packet->far),
         high = sim_stop_xy(packet->high);
  sim_xy first = noc == 0 ? low : high, last = noc == 0 ? high : low;
  uint16_t tree[2 * SIM_STOPS + MOST_HOPS + 1], *end = tree;
  *end++ = link_at(noc, from, SIM_INJECT);
  end = add_route(end, noc, from, first);
  end = add_route(end, noc, first, (sim_xy){last.x, first.y});
  uint32_t lead = hops(noc, from, first), round_trip = 0;
  for (sim_xy at = low; at.x <= high.x; at.x++) {
    end = add_route(end, noc, (sim_xy){at.x, first.y}, (sim_xy){at.x, last.y});
    for (at.y = low.y; at.y <= high.y; at.y++) {
      *end++ = link_at(noc, at, SIM_EJECT);
      round_trip = (uint32_t)sim_max(round_trip, lead + hops(noc, first, at) + hops(noc, at, from));
    }
  }
  double done = now;
  for (const uint16_t *at = tree; at < end; at++)
    done = sim_later(done, use(network, *at, now, NOC_FLIT * flits_of(packet->bytes)));
  uint32_t depth = lead + hops(noc, first, last);
  double left = packet->has_reserved ? sim_later(done + NOC_ACK_AMID_DATA * packet->receivers,
                                                 now + NOC_ACK * packet->receivers)
                                     : done + NOC_RESERVE + NOC_RESERVE_HOP * depth;
  return (sim_journey){left, left + latency(depth), left + latency(round_trip) + latency(0)};
}

sim_journey sim_network_send(sim_network *network, const sim_packet *packet, double now) {
  if (packet->kind == SIM_MULTICAST) return send_to_many(network, packet, now);
  size_t sort = packet->kind * SIM_NOCS + packet->noc;
  route *way = network->routes + ((sort << STOP_BITS | packet->far) << STOP_BITS | packet->near);
  if (way->last == 0) find_route(network, way, packet);
  if (packet->kind == SIM_RESPONSE) return send_to_one(network, packet, way, now, true);
  return send_to_one(network, packet, way, now, false);
}

/* Whole flits add up exactly, so links with the same traffic tie. */
void sim_network_tally(const sim_network *network, double used[SIM_LINKS]) {
  for (size_t link = 0; link < SIM_LINKS; link++) used[link] = 0;
  for (size_t i = 0; i < network->known_count; i++) {
    const route *way = network->known[i];
    for (size_t at = way->first; at <= way->last; at++) used[way->links[at]] += (double)way->flits;
  }
  for (size_t link = 0; link < SIM_LINKS; link++)
    used[link] = NOC_FLIT * used[link] + network->used[link];
}
