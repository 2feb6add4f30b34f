/* Tiles on their way between a circular buffer and DST. */
#pragma once

#include "sim/compute/inits.h"

/* A tile of a buffer, counted from its front. */
typedef struct sim_input {
  uint32_t cb, tile;
} sim_input;

/* The distance between a buffer's tiles. Metal's are one to a page, and Tanto's are dense. */
uint32_t sim_tile_stride(const sim_kernel *kernel, uint32_t cb);

/* These check `bytes` at `offset` from the front or the back of a buffer that exists. */
sim_step sim_reach_front(sim_kernel *kernel, uint32_t index, uint64_t offset, uint64_t bytes,
                         sim_operand *operand);
sim_step sim_reach_back(sim_kernel *kernel, uint32_t index, uint64_t offset, uint64_t bytes,
                        sim_operand *operand);

/* Checks the tile, the format of the port that it goes through, and that DST is wide enough. */
sim_step sim_reach_tile(sim_kernel *kernel, sim_input input, sim_port port, sim_operand *operand);

/* Fails for a block format, which has no rows. The buffer must exist. */
sim_step sim_check_rows(sim_kernel *kernel, uint32_t cb);

/* Under pedantic, reports float32 that silicon would cut short. `direct`: the path can bypass the
   source registers. */
void sim_note_lossy(sim_kernel *kernel, tanto_data_format format, bool direct);

static inline sim_source sim_source_of(const sim_kernel *kernel, sim_operand tile) {
  return (sim_source){kernel->core->l1 + tile.address, tile.format};
}
