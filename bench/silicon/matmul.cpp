// Metal: the inner loop of TT-Metalium's large matmuls, on tiles that are already in L1. Each block
// of 4 by 2 tiles takes 16 steps, and is then packed.
#include "compute_kernel_api/matmul.h"

namespace NAMESPACE {
void MAIN {
  constexpr uint32_t A = 0, B = 1, OUT = 16, ROWS = 4, COLUMNS = 2, STEPS = 16;
  mm_block_init(A, B, OUT, 0, COLUMNS, ROWS, STEPS);
  cb_wait_front(A, ROWS * STEPS);
  cb_wait_front(B, ROWS * STEPS);
  for (uint32_t block = 0; block < get_compile_time_arg_val(0); block++) {
    tile_regs_acquire();
    for (uint32_t step = 0; step < STEPS; step++)
      matmul_block(A, B, step, step * COLUMNS, 0, 0, COLUMNS, ROWS, STEPS);
    tile_regs_commit();
    cb_reserve_back(OUT, ROWS * COLUMNS);
    tile_regs_wait();
    for (uint32_t slot = 0; slot < ROWS * COLUMNS; slot++) pack_tile(slot, OUT);
    tile_regs_release();
    cb_push_back(OUT, ROWS * COLUMNS);
  }
}
} // namespace NAMESPACE
