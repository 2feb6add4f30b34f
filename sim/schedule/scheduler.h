/* Gives whole cores to host threads until every kernel has returned, or none can. */
#pragma once

#include "sim/chip/chip.h"

tanto_status sim_schedule(sim_chip *chip, uint32_t threads);
/* One turn of a kernel that has not returned. */
sim_step sim_run_kernel(sim_kernel *kernel, uint64_t fuel);
