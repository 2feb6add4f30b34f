/* The scheduler for the setting `schedule`. It uses one thread, and a seed decides which kernel
   runs next and when each transfer lands. */
#pragma once

#include "sim/chip/chip.h"

tanto_status sim_schedule_seeded(sim_chip *chip);
