/* Reductions of floats, face by face in the order of Metal's calls. */
#pragma once

#include "sim/engine/silicon/engine.h"

void silicon_reduce(sim_target to, const sim_fpu_step *step, const silicon_fpu *fpu);
