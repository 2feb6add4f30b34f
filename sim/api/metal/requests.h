/* From a command buffer's registers to the chip's transfers. A NoC address is two words: an offset
   of 36 bits, then x and y of 6 bits each, and for a multicast the start corner likewise. */
#pragma once

#include "sim/chip/fault.h"

#define SIM_WHOLE_WORD 0xFU /* as a mask of bytes */

sim_step sim_check_noc(sim_kernel *kernel, uint32_t noc);
sim_step sim_check_id(sim_kernel *kernel, uint32_t id);
/* Checks a word of a core's L1. The chip ignores the low bits of its address. */
sim_step sim_check_word(sim_kernel *kernel, uint32_t core, uint32_t *address);

/* `near` is the address in this core's L1. Inline writes and increments use neither it nor `bytes`.
 */
sim_step sim_send_unicast(sim_kernel *kernel, uint32_t noc, const sim_command *command,
                          uint32_t near, uint32_t bytes);

typedef struct sim_multicast_call {
  uint32_t near, num_dests;
  bool linked, with_self;
} sim_multicast_call;

sim_step sim_send_multicast(sim_kernel *kernel, uint32_t noc, const sim_command *command,
                            sim_multicast_call call);
