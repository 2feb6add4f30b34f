/* Repeats a check on each of the engines' paths that this processor has. */
#pragma once

#include "sim/engine/simd.h"

static inline bool take_path(sim_path path) {
  sim_limit_path(path);
  return sim_current_path() == path;
}

/* The portable path comes first. After the loop, the widest one is current again. */
#define EACH_PATH(path) for (sim_path path = SIM_PATH_PORTABLE; take_path(path); (path)++)
