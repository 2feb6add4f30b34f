/* The IEEE engine's FPU, which prepares a step's operands and chooses its loop. */
#pragma once

#include "sim/engine/ieee/engine.h"

void ieee_eltwise(sim_target to, const sim_fpu_step *step);
void ieee_matmul(sim_target to, const sim_fpu_step *step);
void ieee_reduce(sim_target to, const sim_fpu_step *step);
