/* A bfloat16 has few values. So once a launch has often applied a costly function to such tiles, it
   works out the function's results for the range that they lie in, and then looks them up. */
#pragma once

#include "sim/engine/engine.h"
#include "sim/engine/machine/shelf.h"

/* Does as the engine's `sfpu` does. */
void sim_tabled_sfpu(sim_shelf *shelf, const sim_engine *engine, sim_target to,
                     const sim_sfpu_step *step);
