/* The bandwidth of the links and the DRAM banks. Once a packet has its channels, it joins the
   queues of its whole way at one instant, and the way's latency is added at the end: so sending
   packets in the order of time is all that causality needs. */
#pragma once

#include "sim/observers/timing/torus.h"

enum { SIM_NO_BANK = 0xFF };

/* In a tally, links go by NoC, stop and kind. Then come the banks. */
enum { SIM_FIRST_BANK_LINK = SIM_NOCS * SIM_STOPS * SIM_LINK_KINDS };
enum { SIM_LINKS = SIM_FIRST_BANK_LINK + SIM_MAX_DRAM_BANKS };

typedef struct sim_network sim_network;

static inline double sim_later(double a, double b) { return a > b ? a : b; }

typedef enum sim_packet_kind {
  SIM_READ_HEADER, /* it comes back as the response */
  SIM_RESPONSE,
  SIM_UNICAST,
  SIM_MULTICAST,
} sim_packet_kind;

/* Thousands wait at once, so it is small. */
typedef struct sim_packet {
  uint16_t bytes;
  uint8_t kind, noc;
  uint8_t near;      /* the stop of the core that issued it */
  uint8_t far;       /* that of a read's source, a write's target or a multicast's low corner */
  uint8_t bank;      /* at `far`, or SIM_NO_BANK */
  uint8_t high;      /* a multicast's other corner */
  bool with_self;    /* a multicast that its sender receives too */
  bool has_reserved; /* a multicast that is linked to the one before */
  bool is_linked;    /* one that keeps its tree for the next */
} sim_packet;

typedef struct sim_journey {
  double left;      /* its source can send the next, and its channels are free */
  double landed;    /* at the last of its targets */
  double completed; /* as the kernel that asked for it sees it */
} sim_journey;

/* NULL without memory. */
sim_network *sim_network_create(void);
void sim_network_destroy(sim_network *network);
sim_ways *sim_network_ways(sim_network *network);
/* `now` must not go back from call to call. A response has waited for its channels `since`. */
sim_journey sim_network_respond(sim_network *network, const sim_packet *packet, sim_way *way,
                                double since, double now);
sim_journey sim_network_write(sim_network *network, const sim_packet *packet, sim_way *way,
                              double now);
/* Adds the time for which others' reservations hold it up to `blocked`. */
sim_journey sim_network_multicast(sim_network *network, const sim_chip *chip,
                                  const sim_packet *packet, double now, double *blocked);
/* Whether another's chain of linked multicasts holds a part of this one's tree. */
bool sim_network_is_held(const sim_network *network, const sim_packet *packet);
void sim_network_end_chains(sim_network *network);
/* The cycles in which each link carried something. */
void sim_network_tally(const sim_network *network, double used[SIM_LINKS]);
