/* What Metal's integer calls, its typecasts and its quantisation make of a slot's bits. */
#pragma once

#include "sim/engine/engine.h"

/* Does nothing, and says so, unless a Metal call's step is one of those. */
bool ieee_integer_call(sim_target to, const sim_sfpu_step *step);
