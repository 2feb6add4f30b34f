/* What a processor reaches by a load or a store outside memory: the wall clock, and each circular
   buffer's counters and interface. A kernel's headers have the same layout, in registers.h. */
#pragma once

#include "sim/chip/chip.h"

/* The chip's own addresses lie where a kernel has its RAM here. */
#define SIM_REGISTERS_BASE 0xFFD00000U

bool sim_is_register(const sim_kernel *kernel, uint32_t address);

/* For an aligned access of 1, 2 or 4 bytes. The clock reads `kernel->steps`. */
sim_step sim_register_load(sim_kernel *kernel, uint32_t address, uint32_t bytes, uint32_t *value);
sim_step sim_register_store(sim_kernel *kernel, uint32_t address, uint32_t bytes, uint32_t value);
