// Reductions. Their defaults are macros of the kernel's, so it has to include this itself.
#pragma once

#ifndef COMPILE_FOR_TRISC
#error "this header is for math kernels, but the host made this kernel a reader or a writer"
#endif

#ifdef REDUCE_OP
#define TANTO_POOL PoolType pool = REDUCE_OP
#else
#define TANTO_POOL PoolType pool
#endif
#ifdef REDUCE_DIM
#define TANTO_REDUCTION TANTO_POOL, ReduceDim dim = REDUCE_DIM
#else
#define TANTO_REDUCTION TANTO_POOL, ReduceDim dim
#endif

namespace ckernel {
// `in_float32` matters only to silicon numerics: IEEE's keep all of a sum's bits anyway.
template <TANTO_REDUCTION, bool in_float32 = false>
ALWI void reduce_init(uint32_t in, uint32_t scaler, uint32_t out, TANTO_LINE) {
  static_assert(!in_float32 || DST_ACCUM_MODE, "accumulating in float32 needs a 32-bit DST");
  state_configure(in, scaler, out, line), _sim::reduce_init(pool, dim, in, scaler, out);
  if (in_float32) _sim::llk_math_set_source_format(NUM_CIRCULAR_BUFFERS);
}

template <TANTO_REDUCTION, bool in_float32 = false>
ALWI void reduce_tile(uint32_t in, uint32_t scaler, uint32_t tile, uint32_t scaler_tile,
                      uint32_t dst) {
  if (in_float32) _sim::llk_math_keep_next_sums();
  _sim::reduce_tile(pool, dim, in, scaler, tile, scaler_tile, dst);
}
template <TANTO_REDUCTION, bool in_float32 = false>
ALWI void reduce_tile_math(uint32_t dst, uint32_t faces = 4) {
  if (in_float32) _sim::llk_math_keep_next_sums();
  _sim::reduce_tile_math(pool, dim, dst, faces);
}

template <bool in_float32 = false> ALWI void reduce_uninit(uint32_t in = 0) {
  if (in_float32) _sim::llk_math_set_source_format(in);
  _sim::reduce_uninit();
}

#if defined(REDUCE_OP) && defined(REDUCE_DIM)
// Without the first flag, what lies under a face's rows is 0.
template <bool neginf = true, bool = false>
ALWI void tilizeA_B_reduce_init(uint32_t in, uint32_t scaler, uint32_t tiles, uint32_t out,
                                uint32_t faces = 4, uint32_t face_rows = 16, TANTO_LINE) {
  state_configure(in, scaler, out, line);
  _sim::tilizeA_B_reduce_init(REDUCE_OP, REDUCE_DIM, neginf, in, scaler, tiles, out, faces,
                              face_rows);
}
#endif

// The spellings from before compute_kernel_hw_startup.
template <auto at_start, TANTO_REDUCTION>
ALWI auto reduce_init(uint32_t in, uint32_t scaler, uint32_t out)
    -> std::enable_if_t<std::is_same_v<decltype(at_start), bool>> {
  binary_op_init_common(in, scaler, out);
  _sim::reduce_init(pool, dim, in, scaler, out);
}
template <bool at_start, TANTO_REDUCTION>
ALWI void reduce_init_delta(uint32_t in, uint32_t scaler, uint32_t out) {
  _sim::reduce_init(pool, dim, in, scaler, out);
}
template <auto...> ALWI void reduce_revert_delta(uint32_t = 0) { reduce_uninit(); }
} // namespace ckernel

#undef TANTO_REDUCTION
#undef TANTO_POOL
