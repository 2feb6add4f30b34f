/* Checks that a raw address lies in memory that the host has allocated. */
#pragma once

#include "sim/chip/chip.h"

/* Fails unless the bytes lie within one circular buffer, one L1 buffer, or the program's own part
   of L1. This core's buffers also count on another core, since kernels use their own pointers as
   remote addresses. The device's rule decides about unowned memory. */
sim_step sim_check_region(sim_kernel *kernel, uint32_t core, uint32_t address, uint32_t bytes,
                          bool writes);

/* The same for a transfer's local and remote ends. A bad read may only leave junk: see junk.h. */
sim_step sim_check_near(sim_kernel *kernel, const sim_transfer *transfer);
sim_step sim_check_far(sim_kernel *kernel, const sim_transfer *transfer, uint32_t core,
                       uint32_t address);

__attribute__((cold)) sim_step sim_report_outside_l1(sim_kernel *kernel, uint64_t address,
                                                     uint64_t bytes);

static inline sim_step sim_check_in_l1(sim_kernel *kernel, uint64_t address, uint64_t bytes) {
  if (address + bytes <= kernel->chip->arch->l1_bytes) return SIM_OK;
  return sim_report_outside_l1(kernel, address, bytes);
}

/* After an overrun that `allow` has let through. Fails unless the bytes lie in L1. */
sim_step sim_reach_anyway(sim_kernel *kernel, uint64_t address, uint64_t bytes);

/* Finds the memory that follows the first `done` bytes of a transfer with a DRAM bank. The piece
   may be longer than the rest of the transfer. */
sim_step sim_find_dram(sim_kernel *kernel, sim_page start, const sim_transfer *transfer,
                       uint32_t done, sim_piece *piece);
