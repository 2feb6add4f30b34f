/* Most plans put each element of a slot through one function. A bfloat16 has few values, so once
   such a plan has run often, its results for all of them are worked out and then looked up. */
#pragma once

#include "sim/engine/machine/plan.h"

/* For a plan on this shelf. Returns false, having done nothing, if it must be run instead. */
bool sim_plan_look_up(sim_plan *plan, sim_machine *m, sim_shelf *shelf);
