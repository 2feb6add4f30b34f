/* The engines' arithmetic on tiles of 32-bit integers. Overflow wraps around. */
#pragma once

#include "sim/engine/engine.h"

void sim_integer_eltwise(sim_target to, sim_fpu_op op, const sim_tile *a, const sim_tile *b);
void sim_integer_reduce(sim_target to, sim_fpu_op op, sim_part part, const sim_tile *from,
                        uint32_t scale, bool is_signed);

typedef void sim_integer_fn(sim_tile *to, const sim_tile *a, const sim_tile *b, bool is_signed);
/* By sim_sfpu_id, for the elementwise ops that take integers. */
extern sim_integer_fn *const sim_integer_sfpu[];
