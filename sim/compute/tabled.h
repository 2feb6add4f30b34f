/* Lookup tables for costly SFPU functions. A bfloat16 has only 65,536 values. Once a launch has
   applied a function to many tiles of them, it computes the results for the ranges that occur, and
   looks them up from then on. */
#pragma once

#include "sim/engine/engine.h"
#include "sim/engine/machine/shelf.h"

/* Does as the engine's `sfpu` does. */
void sim_tabled_sfpu(sim_shelf *shelf, const sim_engine *engine, sim_target to,
                     const sim_sfpu_step *step);
