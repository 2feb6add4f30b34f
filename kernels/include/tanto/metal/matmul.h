// Matrix products. The init decides whether a product transposes its second tile.
#pragma once

namespace ckernel {
#define TANTO_BLOCK \
  uint32_t transpose = 0, uint32_t columns = 1, uint32_t rows = 1, uint32_t inner = 1

ALWI void mm_init(uint32_t a, uint32_t b, uint32_t out, uint32_t transpose = 0, TANTO_LINE) {
  state_configure(b, a, out, line), _sim::mm_init(a, b, out, transpose);
}
ALWI void mm_init_short(uint32_t a, uint32_t b, uint32_t transpose = 0, TANTO_LINE) {
  state_configure(b, a, line), _sim::mm_init_short(a, b, transpose);
}
ALWI void mm_init_short_with_dt(uint32_t a, uint32_t b, uint32_t old_b, uint32_t transpose = 0) {
  reconfig_data_format_srca(old_b, b);
  mm_init_short(a, b, transpose);
}

ALWI void mm_block_init(uint32_t a, uint32_t b, uint32_t out, TANTO_BLOCK, TANTO_LINE) {
  state_configure(b, a, out, line), _sim::mm_block_init(a, b, out, transpose, columns, rows, inner);
}
ALWI void mm_block_init_short(uint32_t a, uint32_t b, TANTO_BLOCK, TANTO_LINE) {
  state_configure(b, a, line), _sim::mm_block_init_short(a, b, transpose, columns, rows, inner);
}
ALWI void mm_block_init_short_with_dt(uint32_t a, uint32_t b, uint32_t old_b, TANTO_BLOCK) {
  reconfig_data_format_srca(old_b, b);
  mm_block_init_short(a, b, transpose, columns, rows, inner);
}
ALWI void mm_block_init_short_with_both_dt(uint32_t a, uint32_t b, uint32_t old_a, uint32_t old_b,
                                           TANTO_BLOCK) {
  reconfig_data_format(old_b, b, old_a, a);
  mm_block_init_short(a, b, transpose, columns, rows, inner);
}
#undef TANTO_BLOCK

TANTO_SAME_AS(matmul_init, mm_init_short)
TANTO_SAME_AS(matmul_block_init, mm_block_init_short)

ALWI void matmul_tiles(uint32_t a, uint32_t b, uint32_t tile_a, uint32_t tile_b, uint32_t dst,
                       uint32_t = 0) {
  _sim::matmul_tiles(a, b, tile_a, tile_b, dst);
}
ALWI void matmul_block(uint32_t a, uint32_t b, uint32_t tile_a, uint32_t tile_b, uint32_t dst,
                       uint32_t, uint32_t columns, uint32_t rows, uint32_t inner, TANTO_LINE) {
  state_configure(b, a, line), _sim::matmul_block(a, b, tile_a, tile_b, dst, columns, rows, inner);
}
// Upstream does not use the number of faces either.
template <uint32_t = 4> ALWI void matmul_tiles_math(uint32_t dst) { _sim::matmul_tiles_math(dst); }
} // namespace ckernel
