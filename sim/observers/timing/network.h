/* The two tori and the DRAM banks, as queues that packets share. A packet joins the queues of its
   whole route at the instant that it is sent, and the route's latency is added at the end: so
   sending packets in the order of time is all that causality needs. */
#pragma once

#include "sim/chip/noc.h"

enum { SIM_TORUS_WIDTH = 10, SIM_TORUS_HEIGHT = 12 };
enum { SIM_STOPS = SIM_TORUS_WIDTH * SIM_TORUS_HEIGHT, SIM_NO_BANK = 0xFF };

/* A router's links: on to its neighbours, and from and to its own core or bank. */
enum { SIM_ALONG_X, SIM_ALONG_Y, SIM_INJECT, SIM_EJECT, SIM_LINK_KINDS };

/* Links go by NoC, stop and kind. Then come the banks, which queue like links. */
enum { SIM_FIRST_BANK_LINK = SIM_NOCS * SIM_STOPS * SIM_LINK_KINDS };
enum { SIM_LINKS = SIM_FIRST_BANK_LINK + SIM_MAX_DRAM_BANKS };

typedef struct sim_network sim_network;

/* A router's number, from its physical coordinates. */
static inline uint8_t sim_stop_at(sim_xy at) { return (uint8_t)(at.y * SIM_TORUS_WIDTH + at.x); }

static inline sim_xy sim_stop_xy(uint32_t stop) {
  return (sim_xy){stop % SIM_TORUS_WIDTH, stop / SIM_TORUS_WIDTH};
}

static inline double sim_later(double a, double b) { return a > b ? a : b; }

typedef enum sim_packet_kind { SIM_RESPONSE, SIM_UNICAST, SIM_MULTICAST } sim_packet_kind;

/* Thousands wait at once, so it is small. */
typedef struct sim_packet {
  uint16_t bytes;
  uint8_t kind, noc;
  uint8_t near;      /* the stop of the core that issued it */
  uint8_t far;       /* that of a response's source, a write's target or a multicast's low corner */
  uint8_t bank;      /* at `far`, or SIM_NO_BANK */
  uint8_t high;      /* a multicast's other corner */
  uint8_t receivers; /* of a multicast */
  bool has_reserved; /* a multicast that is linked to the one before */
} sim_packet;

typedef struct sim_journey {
  double left;      /* its source can send the next */
  double landed;    /* at the last of its targets */
  double completed; /* as the kernel that asked for it sees it */
} sim_journey;

/* NULL without memory. */
sim_network *sim_network_create(void);
void sim_network_destroy(sim_network *network);
/* `now` must not go back from call to call. */
sim_journey sim_network_send(sim_network *network, const sim_packet *packet, double now);
/* The cycles in which each link carried something. */
void sim_network_tally(const sim_network *network, double used[SIM_LINKS]);
