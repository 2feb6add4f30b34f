/* Builds the silicon engine's loops for one instruction set, as a table named LOOPS. Include a
   header from lanes/ first. */
#include "sim/engine/lanes/vector.h"
#include "sim/engine/silicon/engine.h"

#include "sim/engine/lanes/integers.h"
#include "sim/engine/silicon/sources.h"

#include "sim/engine/silicon/accumulate.h"

#include "sim/engine/silicon/eltwise.h"
#include "sim/engine/silicon/packer.h"
#include "sim/engine/silicon/products.h"

const silicon_loops LOOPS = {
    .load = load_source,
    .move = move,
    .eltwise = eltwise,
    .matmul = matmul,
    .pool = pool,
    .store = store_result,
    .pack = pack,
};
