/* The IEEE engine's FPU, which prepares a step's operands and chooses its loop. */
#pragma once

#include "sim/engine/ieee/engine.h"

void ieee_eltwise(sim_target to, const sim_fpu_step *step);
void ieee_matmul(sim_target to, const sim_fpu_step *step);
void ieee_reduce(sim_target to, const sim_fpu_step *step);

typedef struct ieee_tiles {
  const sim_source *tiles;
  uint32_t count;
} ieee_tiles;

enum { IEEE_MOST_KEPT = 4 };

/* As ieee_matmul of each left tile with each right one, into the targets row by row. The tiles hold
   floats, one side has at most IEEE_MOST_KEPT of them, and the fidelity is not SIM_HIFI3. */
void ieee_matmul_block(const sim_target *to, const sim_fpu_step *step, ieee_tiles left,
                       ieee_tiles right);
