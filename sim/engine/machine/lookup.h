/* Lookup tables for plans. Most plans apply one function to each element of a slot, and a bfloat16
   has only 65,536 values. Once such a plan has run often, its results for all values are computed
   and then looked up. */
#pragma once

#include "sim/engine/machine/plan.h"

/* For a plan on this shelf. Returns false, having done nothing, if it must be run instead. */
bool sim_plan_look_up(sim_plan *plan, sim_machine *m, sim_shelf *shelf);
