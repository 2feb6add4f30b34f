/* The IEEE engine's SFPU, which chooses the loop for a step. */
#pragma once

#include "sim/engine/ieee/engine.h"

void ieee_sfpu(sim_target to, const sim_sfpu_step *step);
/* An elementwise op, on tiles that hold `format`. */
void ieee_sfpu_apply(sim_target to, sim_sfpu_id op, tanto_data_format format, const sim_tile *a,
                     const sim_tile *b, uint32_t param);
