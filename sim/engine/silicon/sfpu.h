/* The SFPU's functions are the IEEE engine's. Their results are stored as the chip stores them. */
#pragma once

#include "sim/engine/silicon/engine.h"

void silicon_sfpu(sim_target to, const sim_sfpu_step *step);
/* One op of a slot and a number, in Tanto's meaning and in place. */
void silicon_sfpu_apply(sim_target slot, sim_sfpu_id op, uint32_t param);
