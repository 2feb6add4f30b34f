#include "compute_kernel_api/eltwise_unary/exp.h"
#include "compute_kernel_api/eltwise_unary/eltwise_unary.h"
#include "compute_kernel_api/tile_move_copy.h"

void kernel_main() {
  constexpr uint32_t in = get_compile_time_arg_val(0), out = get_compile_time_arg_val(1);
  init_sfpu(in, out);
  exp_tile_init();

  for (uint32_t left = get_arg_val<uint32_t>(0); left > 0; left--) {
    cb_wait_front(in, 1);
    tile_regs_acquire();
    copy_tile(in, 0, 0);
    exp_tile(0);
    tile_regs_commit();
    cb_pop_front(in, 1);

    cb_reserve_back(out, 1);
    tile_regs_wait();
    pack_tile(0, out);
    tile_regs_release();
    cb_push_back(out, 1);
  }
}
