/* Runs a launch from start to end: begins its observers, runs its kernels, and ends its
   observers. */
#pragma once

#include "sim/chip/chip.h"

/* Uses the calling thread and the pool's workers. A chip runs one launch at a time. */
tanto_status sim_run_launch(sim_chip *chip, const sim_launch *launch);
