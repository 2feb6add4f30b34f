/* The scheduler, which gives whole cores to host threads until every kernel has returned, one has
   failed, or none can continue. */
#pragma once

#include "sim/chip/chip.h"

tanto_status sim_schedule(sim_chip *chip, uint32_t threads);
/* Runs a kernel that has not returned for about `fuel` instructions, and applies the step limit. */
sim_step sim_run_kernel(sim_kernel *kernel, uint64_t fuel);
