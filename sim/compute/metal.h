/* What the tables of Metal's compute primitives share. */
#ifndef SIM_COMPUTE_METAL_H
#define SIM_COMPUTE_METAL_H

#include "compute/init.h"

/* name, signature, function, effect, then the variant and the states */
#define ROW(name, signature, ...) {name, signature, SIM_IN_MATH, __VA_ARGS__},

#define CONFIGURED "HW: INITIALIZED"
#define READY(what) "SFPU: " what "_INITIALIZED"

/* From the values of Metal's enums. Each fails for one that it does not know. */
sim_step sim_metal_eltwise(sim_kernel *kernel, uint32_t type, uint32_t broadcast,
                           sim_operation *operation);
sim_step sim_metal_reduction(sim_kernel *kernel, uint32_t pool, uint32_t dim,
                             sim_operation *operation);
sim_step sim_metal_format(sim_kernel *kernel, uint32_t number, tanto_data_format *format);

enum { SIM_METAL_ADD = 2 };

#endif
