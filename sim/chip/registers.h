/* What a processor reaches by a load or a store outside memory: the wall clock, and each circular
   buffer's counters and interface. A kernel's headers have the same layout, in registers.h. */
#pragma once

#include "sim/chip/chip.h"

/* The chip's own addresses lie where a kernel has its RAM here. */
#define SIM_REGISTERS_BASE 0xFFD00000U
/* Far from the rest, so that code which reads it can be told by this constant. */
#define SIM_CLOCK_ADDRESS 0xFFD80000U

bool sim_is_clock(uint32_t address);
bool sim_is_register(const sim_kernel *kernel, uint32_t address);

/* For an aligned access of 1, 2 or 4 bytes. The clock needs `kernel->steps` to be current. */
sim_step sim_register_load(sim_kernel *kernel, uint32_t address, uint32_t bytes, uint32_t *value);
sim_step sim_register_store(sim_kernel *kernel, uint32_t address, uint32_t bytes, uint32_t value);

/* The word around an address, with no effect on the chip. False if there is no such register. */
bool sim_register_peek(const sim_kernel *kernel, uint32_t address, uint32_t *word);
/* The set of a math kernel's threads that have this byte of a register. */
unsigned sim_register_threads(uint32_t address);
