// The reductions that attention's kernels and Blackhole have besides the plain ones.
#pragma once

namespace ckernel {
template <uint32_t tiles> ALWI void reduce_block_max_row_init() {
  _sim::reduce_block_max_row_init(tiles);
}
template <uint32_t tiles>
ALWI void reduce_block_max_row(uint32_t in, uint32_t scaler, uint32_t first, uint32_t dst) {
  _sim::reduce_block_max_row(tiles, in, scaler, first, dst);
}
template <bool = false> ALWI void reduce_block_max_row_uninit(uint32_t in) {
  _sim::reduce_block_max_row_uninit(in);
}

#ifdef ARCH_BLACKHOLE
ALWI void mul_reduce_scalar_init(uint32_t a, uint32_t b) { mul_tiles_init(a, b); }
// It sums, whatever its template argument says.
template <PoolType = SUM>
ALWI void mul_reduce_scalar_tile(uint32_t a, uint32_t b, uint32_t tiles, float scaler = 1) {
  for (uint32_t i = 0; i < tiles; i++) mul_tiles(a, b, i, i, i);
  _sim::reduce_slots(tiles, __builtin_bit_cast(uint32_t, scaler));
}
ALWI void mul_reduce_scalar_uninit() { _sim::reduce_uninit(); }
#endif
} // namespace ckernel
