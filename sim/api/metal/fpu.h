/* What the tables of Metal's operations on the FPU share. */
#pragma once

#include "sim/api/metal/compute.h"
#include "sim/compute/fpu.h"

/* clang-format off */
#define TWO "uint32 a, uint32 b, uint32 tile_a, uint32 tile_b, uint32 idst"
#define FILLS_SLOT .produces = "DST[idst]: HAS_DATA"
#define FROM_TWO(init) \
  .after = init, .needs = "DST[idst]: ACQUIRED, CB[a]: HAS_DATA, CB[b]: HAS_DATA", FILLS_SLOT
#define INIT(name, signature, run, what, state, ...) \
  ROW(name, signature, run, "Prepares " what ".", .after = STARTUP, .produces = READY(state), __VA_ARGS__)
/* clang-format on */

/* Adds the options that are given to an operation's init alone. */
sim_operation sim_metal_as_prepared(const sim_kernel *kernel, sim_operation operation);
/* Checks two buffers, and inits the unpacker and the FPU. */
sim_step sim_metal_init(sim_kernel *kernel, sim_operation operation, uint32_t a, uint32_t b);
