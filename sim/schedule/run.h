/* A launch from start to end: its observers begin, its kernels run, and its observers end. */
#pragma once

#include "sim/chip/chip.h"

/* On the calling thread and the workers. A chip runs one at a time. */
tanto_status sim_run_launch(sim_chip *chip, const sim_launch *launch);
