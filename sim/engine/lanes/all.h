/* One path's engine, named ENGINE. */
#include "engine/lanes/vector.h"

#include "engine/lanes/convert.h"
#include "engine/lanes/fpu.h"
#include "engine/lanes/sfpu.h"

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
