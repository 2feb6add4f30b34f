/* Memory-mapped registers: the wall clock, and each circular buffer's counters and interface. The
   registers.h among a kernel's headers has the same layout. */
#pragma once

#include "sim/chip/chip.h"

/* The chip's real addresses cannot be used, because a kernel's RAM lies there in the simulator. */
#define SIM_REGISTERS_BASE 0xFFD00000U
/* Far from the other registers, so that code which reads the clock can be recognised by this
   address. */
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
