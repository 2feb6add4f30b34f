/* The silicon engine's SFPU. It computes with the ieee engine, and stores results as the chip
   does. */
#pragma once

#include "sim/engine/silicon/engine.h"

void silicon_sfpu(sim_target to, const sim_sfpu_step *step);
/* One op of a slot and a number, in Tanto's meaning and in place. */
void silicon_sfpu_apply(sim_target slot, sim_sfpu_id op, uint32_t param);
