/* The setting `schedule`: one thread, and every choice of who runs and what lands from a seed. */
#pragma once

#include "sim/chip/chip.h"

tanto_status sim_schedule_seeded(sim_chip *chip);
