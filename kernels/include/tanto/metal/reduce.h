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
template <TANTO_REDUCTION, bool...>
ALWI void reduce_init(uint32_t in, uint32_t scaler, uint32_t out) {
  _sim::reduce_init(pool, dim, in, scaler, out);
}

template <TANTO_REDUCTION, bool...>
ALWI void reduce_tile(uint32_t in, uint32_t scaler, uint32_t tile, uint32_t scaler_tile,
                      uint32_t dst) {
  _sim::reduce_tile(pool, dim, in, scaler, tile, scaler_tile, dst);
}

template <bool...> ALWI void reduce_uninit(uint32_t = 0) { _sim::reduce_uninit(); }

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
