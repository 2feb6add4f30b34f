/* One step of a blocked matrix product, as Metal's matmul_block does it. */
#pragma once

#include "sim/compute/unpacker.h"

/* A column of `rows` tiles that starts at `left`, `left_stride` apart, times a row of `columns`
   tiles that starts at `right`. */
typedef struct sim_tile_block {
  sim_input left, right;
  uint32_t rows, columns, left_stride;
} sim_tile_block;

/* Adds the products onto the slots from `slot` on, row by row. */
sim_step sim_multiply_block(sim_kernel *kernel, sim_operation operation, sim_tile_block block,
                            uint32_t slot);
