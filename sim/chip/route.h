/* Finds the cores that a kernel's NoC coordinates name, for a unicast or a multicast. */
#pragma once

#include "sim/chip/code.h"
#include "sim/tables/arch.h"

typedef struct sim_multicast {
  sim_xy start, end;
  bool with_self;
  uint32_t num_dests;
} sim_multicast;

/* The worker at physical or translated coordinates. */
sim_step sim_route_to_core(sim_kernel *kernel, sim_xy at, uint32_t *core);

/* Puts the corners in the order that the NoC wants. */
void sim_order_corners(sim_multicast *multicast, uint32_t noc);
/* The cores that a multicast reaches. Fails for one that would hang the chip. */
sim_step sim_route_multicast(sim_kernel *kernel, uint32_t noc, sim_multicast multicast,
                             sim_cores *targets);
