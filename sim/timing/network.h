/* The two tori and the DRAM banks, as queues that packets share. A packet joins the queues of its
   whole route at the instant that it is sent, and the route's latency is added at the end: so
   sending packets in the order of time is all that causality needs. */
#ifndef SIM_TIMING_NETWORK_H
#define SIM_TIMING_NETWORK_H

#include "noc.h"

enum { SIM_TORUS_WIDTH = 10, SIM_TORUS_HEIGHT = 12 };
enum { SIM_STOPS = SIM_TORUS_WIDTH * SIM_TORUS_HEIGHT, SIM_NO_BANK = 0xFF };

/* A router's links: on to its neighbours, and from and to its own core or bank. */
enum { SIM_ALONG_X, SIM_ALONG_Y, SIM_INJECT, SIM_EJECT, SIM_LINK_KINDS };

typedef struct sim_link {
  double free_at;
  double used;     /* the cycles in which it carried something */
  uint32_t source; /* the stop that its last packet came from */
} sim_link;

enum { SIM_FIRST_BANK_LINK = SIM_NOCS * SIM_STOPS * SIM_LINK_KINDS };
enum { SIM_LONGEST_ROUTE = SIM_TORUS_WIDTH + SIM_TORUS_HEIGHT };

/* By NoC, stop and kind. Then come the banks, which queue like links. */
typedef struct sim_network {
  sim_link links[SIM_FIRST_BANK_LINK + SIM_MAX_DRAM_BANKS];
} sim_network;

static inline const sim_link *sim_banks_of(const sim_network *network) {
  return network->links + SIM_FIRST_BANK_LINK;
}

typedef struct sim_route {
  uint16_t links[SIM_LONGEST_ROUTE]; /* into the network, from router to router, and out of it */
  uint8_t hops, hops_back;
  bool known;
} sim_route;

/* A cache, which starts zeroed. */
typedef struct sim_routes {
  sim_route of[SIM_NOCS][SIM_STOPS][SIM_STOPS];
} sim_routes;

/* In physical coordinates. */
typedef struct sim_stop {
  uint8_t x, y;
} sim_stop;

static inline uint32_t sim_stop_index(sim_stop stop) { return stop.y * SIM_TORUS_WIDTH + stop.x; }

static inline sim_stop sim_stop_at(sim_xy at) { return (sim_stop){(uint8_t)at.x, (uint8_t)at.y}; }

typedef struct sim_packet {
  enum { SIM_RESPONSE, SIM_UNICAST, SIM_MULTICAST } kind;
  uint32_t bytes;
  sim_stop from, to; /* the data's way; `to` is a multicast's low corner */
  sim_stop high;     /* a multicast's other corner */
  uint8_t noc, bank; /* a response's source or a write's target, or SIM_NO_BANK */
  uint8_t receivers; /* of a multicast */
  bool has_reserved; /* a multicast that is linked to the one before */
} sim_packet;

typedef struct sim_journey {
  double left;      /* its source can send the next */
  double landed;    /* at the last of its targets */
  double completed; /* as the kernel that asked for it sees it */
} sim_journey;

/* `now` must not go back from call to call. */
sim_journey sim_network_send(sim_network *network, sim_routes *routes, const sim_packet *packet,
                             double now);

#endif
