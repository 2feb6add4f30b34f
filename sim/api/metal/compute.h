/* What the tables of Metal's compute primitives share. */
#pragma once

#include "sim/compute/sfpu.h"

/* name, signature, function, effect, and then named fields */
#define ROW(name, signature, ...) {name, signature, SIM_IN_MATH, __VA_ARGS__},
#define STARTUP "compute_kernel_hw_startup"
#define CONFIGURED "HW: INITIALIZED"
#define READY(what) "SFPU: " what "_INITIALIZED"
#define IN_PLACE .needs = "DST[idst]: HAS_DATA", .produces = "DST[idst]: MODIFIED"
#define FILLS .needs = "DST[idst]: ACQUIRED", .produces = "DST[idst]: HAS_DATA"

/* From the values of Metal's enums. Each fails for one that it does not know. */
sim_step sim_metal_eltwise(sim_kernel *kernel, uint32_t type, uint32_t broadcast,
                           sim_operation *operation);
sim_step sim_metal_reduction(sim_kernel *kernel, uint32_t pool, uint32_t dim,
                             sim_operation *operation);
sim_step sim_metal_format(sim_kernel *kernel, uint32_t number, tanto_data_format *format);

/* For the SFPU's operations that work on a copy of their slots. `from` is the set of slots whose
   undefined elements make the same elements of the result undefined. */
sim_step sim_metal_take(sim_kernel *kernel, uint32_t slot, sim_tile *copy);
sim_step sim_metal_put(sim_kernel *kernel, uint32_t slot, const sim_tile *tile,
                       tanto_data_format format, uint32_t from);
/* Rounds them to DST's format. */
sim_step sim_metal_put_floats(sim_kernel *kernel, uint32_t slot, sim_tile *tile, uint32_t from);

enum { SIM_METAL_ADD = 2 };
