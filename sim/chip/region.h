/* Whether a raw address lies in memory that the host has given out. */
#pragma once

#include "sim/chip/chip.h"

/* Fails unless the bytes lie within one circular buffer, L1 buffer, or the program's own part of
   L1. On another core, this core's buffers count too, as kernels use their pointers there.
   Memory that nothing owns goes by the device's rule. */
sim_step sim_check_region(sim_kernel *kernel, uint32_t core, uint32_t address, uint32_t bytes,
                          bool writes);

sim_step sim_check_in_l1(sim_kernel *kernel, uint64_t address, uint64_t bytes);
/* After an overrun that `allow` has let through. Fails unless the bytes lie in L1. */
sim_step sim_reach_anyway(sim_kernel *kernel, uint64_t address, uint64_t bytes);

/* The piece that follows the first `done` of so many bytes in a DRAM bank. It may go on past them.
 */
sim_step sim_find_dram(sim_kernel *kernel, sim_page start, uint32_t bytes, uint32_t done,
                       sim_piece *piece);
