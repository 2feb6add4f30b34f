/* One path's engine, named ENGINE. */
#include "sim/engine/lanes/vector.h"

#include "sim/engine/ieee/fpu.h"
#include "sim/engine/ieee/narrow_floats.h"
#include "sim/engine/ieee/sfpu.h"

#define SFPU_ENTRY(name, ...) sfpu_##name,

const sim_engine ENGINE = {
    .from_bfloat16 = from_bfloat16,
    .to_bfloat16 = to_bfloat16,
    .high_halves = high_halves,
    .from_bfloat8 = from_bfloat8,
    .to_bfloat8 = to_bfloat8,
    .eltwise = eltwise,
    .matmul = matmul,
    .reduce = reduce,
    .sfpu = {SIM_SFPU_FLOAT_OPS(SFPU_ENTRY)},
    .dropout = dropout,
};
