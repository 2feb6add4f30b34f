/* The bytes behind a pointer that a kernel hands to a primitive. */
#ifndef SIM_RUNTIME_BYTES_H
#define SIM_RUNTIME_BYTES_H

#include "sim/chip/code.h"

/* Fails unless they all lie in L1, or all in the kernel's own memory. */
sim_step sim_bytes_at(sim_kernel *kernel, uint32_t address, uint32_t bytes, uint8_t **out);

#endif
