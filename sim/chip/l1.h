/* A processor's own loads and stores in its core's L1, for use by primitives. The caller has
   checked the bounds, and that an element or a semaphore is aligned to its size. */
#pragma once

#include "sim/chip/chip.h"

/* `bytes` is 1, 2 or 4. */
sim_step sim_l1_load(sim_kernel *kernel, uint32_t address, uint32_t bytes, uint32_t *value);
sim_step sim_l1_store(sim_kernel *kernel, uint32_t address, uint32_t bytes, uint32_t value);
/* The two may overlap. */
sim_step sim_l1_copy(sim_kernel *kernel, uint32_t to, uint32_t from, uint32_t bytes);

/* The device's rule for an overrun from `start` to `end`, or SIM_FORBIDDEN if it reaches a
   buffer. */
sim_rule sim_l1_rule(const sim_kernel *kernel, uint32_t start, uint32_t end);

bool sim_has_semaphore(const sim_launch *launch, uint32_t core, uint32_t index);
sim_step sim_semaphore_set(sim_kernel *kernel, uint32_t address, uint32_t value);
sim_step sim_semaphore_wait(sim_kernel *kernel, sim_wait wait);
