// Puts each tile through FUNCTION, which takes and returns a vFloat.
#ifdef TRISC_MATH
inline void on_face() {
  for (int i = 0; i < 8; i++) {
    dst_reg[0] = FUNCTION(dst_reg[0]);
    dst_reg++;
  }
}
#endif

void kernel_main() {
  constexpr uint32_t in = get_compile_time_arg_val(0), out = get_compile_time_arg_val(1);
  init_sfpu(in, out);
  for (uint32_t left = get_arg_val<uint32_t>(0); left > 0; left--) {
    cb_wait_front(in, 1);
    tile_regs_acquire();
    copy_tile(in, 0, 0);
    MATH(_llk_math_eltwise_unary_sfpu_params_<false>(on_face, 0));
    tile_regs_commit();
    cb_pop_front(in, 1);

    cb_reserve_back(out, 1);
    tile_regs_wait();
    pack_tile(0, out);
    tile_regs_release();
    cb_push_back(out, 1);
  }
}
