/* Metal's SFPU calls on integers, its typecasts and its quantisation, with the chip's exact
   bits. */
#pragma once

#include "sim/engine/engine.h"

/* Returns false, having done nothing, unless the step is one of those calls. */
bool ieee_integer_call(sim_target to, const sim_sfpu_step *step);
