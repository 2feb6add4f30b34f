/* Builds the ieee engine's loops for one instruction set, as a table named LOOPS. Include a header
   from lanes/ first. */
#include "sim/base/ahead.h"
#include "sim/base/random.h"
#include "sim/engine/ieee/convert.h"
#include "sim/engine/ieee/engine.h"
#include "sim/engine/lanes/vector.h"

#include "sim/engine/ieee/conversions.h"
#include "sim/engine/ieee/estimates.h"
#include "sim/engine/ieee/fpu.h"
#include "sim/engine/ieee/matmul.h"
#include "sim/engine/ieee/sfpu.h"

#include "sim/engine/ieee/chip_floats.h"

#include "sim/engine/ieee/approximations.h"
#include "sim/engine/ieee/metal_sfpu.h"

#define WIDENER(upper, name, ...) from_##name,
#define NARROWER(upper, name, ...) to_##name,
#define ON_FLOATS(name) sfpu_##name,
#define ON_BOTH(name) sfpu_##name,
#define ON_INTEGERS(name) NULL,
#define SFPU_ENTRY(name, shape, takes, ...) ON_##takes(name)

const ieee_loops LOOPS = {
    .widen = {TANTO_FORMAT_MAP(WIDENER)},
    .narrow = {TANTO_FORMAT_MAP(NARROWER)},
    .high_halves = high_halves,
    .eltwise = eltwise,
    .matmul = matmul,
    .reduce = reduce,
    .sfpu = {SIM_SFPU_ELEMENTWISE(SFPU_ENTRY)},
    .metal_sfpu = metal_sfpu,
    .bands_of = bands_of,
    .draw = draw,
    .unsign_zeroes = unsign_zeroes,
    .dropout = dropout,
};
