#include "sim/compute/block.h"

#include "sim/compute/fpu.h"
#include "sim/compute/routine.h"
#include "sim/engine/ieee/fpu_step.h"

_Static_assert((IEEE_MOST_KEPT + 1) * (IEEE_MOST_KEPT + 1) > SIM_MAX_SLOTS,
               "the shorter side of any block that fits in DST can be kept");

static sim_input left_of(sim_tile_block block, uint32_t row) {
  return (sim_input){block.left.cb, block.left.tile + row * block.left_stride};
}

static sim_input right_of(sim_tile_block block, uint32_t column) {
  return (sim_input){block.right.cb, block.right.tile + column};
}

static bool is_routine(const sim_kernel *kernel, sim_operation operation, sim_tile_block block,
                       uint32_t slot) {
  if (kernel->config->fidelity == SIM_HIFI3 || sim_compute_of(kernel)->inits.integer_math)
    return false;
  for (uint32_t i = 0; i < block.rows * block.columns; i++)
    if (!sim_is_routine(kernel, sim_unpack_side(operation), operation, slot + i)) return false;
  for (uint32_t row = 0; row < block.rows; row++)
    if (!sim_is_routine_input(kernel, left_of(block, row), SIM_SRC_B)) return false;
  for (uint32_t column = 0; column < block.columns; column++)
    if (!sim_is_routine_input(kernel, right_of(block, column), SIM_SRC_A)) return false;
  return true;
}

static void multiply_at_once(sim_kernel *kernel, bool transposes, sim_tile_block block,
                             uint32_t slot) {
  sim_source left[SIM_MAX_SLOTS], right[SIM_MAX_SLOTS];
  sim_target to[SIM_MAX_SLOTS];
  for (uint32_t row = 0, i = 0; row < block.rows; row++) {
    for (uint32_t column = 0; column < block.columns; column++, i++) {
      left[row] = sim_routine_source(kernel, left_of(block, row));
      right[column] = sim_routine_source(kernel, right_of(block, column));
      to[i] = sim_routine_target(kernel, slot + i);
    }
  }
  sim_fpu_step step = {.transposes = transposes, .fidelity = kernel->config->fidelity};
  ieee_matmul_block(to, &step, (ieee_tiles){left, block.rows}, (ieee_tiles){right, block.columns});
}

/* The general path, one tile product at a time. The chip unpacks the tiles of the shorter side
   once, in pairs, and unpacks the other side's tiles again for each pair. */
static sim_step multiply_in_turn(sim_kernel *kernel, sim_operation operation, sim_tile_block block,
                                 uint32_t slot) {
  bool is_tall = block.rows > block.columns;
  for (uint32_t row = 0; row < block.rows; row++) {
    for (uint32_t column = 0; column < block.columns; column++) {
      sim_input left = left_of(block, row), right = right_of(block, column);
      left.is_kept = is_tall ? column % 2 == 1 : column > 0;
      right.is_kept = is_tall ? row > 0 : row % 2 == 1;
      SIM_TRY(sim_fpu_binary(kernel, operation, left, right, slot++));
    }
  }
  return SIM_OK;
}

sim_step sim_multiply_block(sim_kernel *kernel, sim_operation operation, sim_tile_block block,
                            uint32_t slot) {
  SIM_TRY(sim_dst_check_reach(kernel, slot + (uint64_t)block.rows * block.columns));
  if (block.rows == 0 || block.columns == 0) return SIM_OK;
  if (!is_routine(kernel, operation, block, slot))
    return multiply_in_turn(kernel, operation, block, slot);
  multiply_at_once(kernel, operation.flag, block, slot);
  return SIM_OK;
}
