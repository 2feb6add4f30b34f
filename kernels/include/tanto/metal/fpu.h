// What goes from buffers into DST through the matrix engine. Reductions are in reduce.h.
#pragma once

namespace _sim {
ALWI void first_row_only(uint32_t row) {
  if (row != 0) fail("a broadcast of any row but the first is not simulated");
}
} // namespace _sim

namespace ckernel {

// Copy and transpose

using _sim::copy_block_matmul_partials, _sim::copy_tile, _sim::copy_tile_init;
using _sim::transpose_wh_init, _sim::transpose_wh_init_short, _sim::transpose_wh_tile;

ALWI void copy_tile_to_dst_init_short(uint32_t in = 0, uint32_t transpose_faces = 0,
                                      uint32_t transpose_within_faces = 0) {
  if (!transpose_faces != !transpose_within_faces)
    _sim::fail("a copy that does half of a transpose is not simulated");
  _sim::copy_tile_to_dst_init_short(in, transpose_faces);
}
ALWI void copy_tile_to_dst_init_short_with_dt(uint32_t old, uint32_t in, uint32_t transpose = 0) {
  reconfig_data_format_srca(old, in);
  copy_tile_to_dst_init_short(in, transpose);
}
ALWI void copy_init(uint32_t in) { copy_tile_init(in); }

ALWI void transpose_init(uint32_t in) { transpose_wh_init_short(in); }
ALWI void transpose_tile(uint32_t in, uint32_t tile, uint32_t dst) {
  transpose_wh_tile(in, tile, dst);
}
template <bool...> ALWI void transpose_wh_dest_init_short() {
  _sim::transpose_wh_dest_init_short();
}
template <bool...> ALWI void transpose_wh_dest(uint32_t dst) { _sim::transpose_wh_dest(dst); }

// Element by element

using _sim::add_tiles, _sim::mul_tiles, _sim::mul_tiles_init, _sim::sub_tiles;

ALWI void add_tiles_init(uint32_t a, uint32_t b, bool onto_dst = false) {
  _sim::add_tiles_init(a, b, onto_dst);
}
ALWI void sub_tiles_init(uint32_t a, uint32_t b, bool onto_dst = false) {
  _sim::sub_tiles_init(a, b, onto_dst);
}

template <bool full_init, EltwiseBinaryType op = ELWADD>
ALWI void binary_tiles_init(uint32_t a, uint32_t b, bool onto_dst = false) {
  if (op == ELWMUL) mul_tiles_init(a, b);
  else if (op == ELWADD) add_tiles_init(a, b, onto_dst);
  else sub_tiles_init(a, b, onto_dst);
}

template <EltwiseBinaryType op, EltwiseBinaryReuseDestType reuse>
ALWI void binary_dest_reuse_tiles_init(uint32_t in) {
  _sim::binary_dest_reuse_tiles_init(op, uint32_t(reuse), in);
}
template <EltwiseBinaryType op, EltwiseBinaryReuseDestType reuse>
ALWI void binary_dest_reuse_tiles(uint32_t in, uint32_t tile, uint32_t dst) {
  _sim::binary_dest_reuse_tiles(op, uint32_t(reuse), in, tile, dst);
}

// Broadcasts

template <EltwiseBinaryType op, BroadcastType dim>
ALWI void init_bcast(uint32_t a, uint32_t b, uint32_t out) {
  binary_op_init_common(a, b, out);
  _sim::any_bcast_init_short(op, dim, a, b);
}

template <EltwiseBinaryType op, BroadcastType dim>
ALWI void any_tiles_bcast(uint32_t a, uint32_t b, uint32_t tile_a, uint32_t tile_b, uint32_t dst,
                          uint32_t row = 0) {
  _sim::first_row_only(row);
  _sim::any_tiles_bcast(op, dim, a, b, tile_a, tile_b, dst);
}

// Kernels keep pointers to the inits, whose last parameter is the caller's line.
#define TANTO_BROADCAST(op, name)                                                     \
  ALWI void op##_bcast_##name##_init_short(uint32_t a, uint32_t b, uint32_t = 0) {    \
    _sim::op##_bcast_##name##_init_short(a, b);                                       \
  }                                                                                   \
  TANTO_SAME_AS(op##_tiles_bcast_##name##_init_short, op##_bcast_##name##_init_short) \
  TANTO_SAME_AS(op##_bcast_##name##_init, op##_bcast_##name##_init_short)
#define TANTO_ELTWISE(op, type)                                                                \
  TANTO_BROADCAST(op, rows)                                                                    \
  TANTO_BROADCAST(op, cols)                                                                    \
  TANTO_BROADCAST(op, scalar)                                                                  \
  using _sim::op##_tiles_bcast_cols, _sim::op##_tiles_bcast_scalar;                            \
  ALWI void op##_tiles_bcast_rows(uint32_t a, uint32_t b, uint32_t tile_a, uint32_t tile_b,    \
                                  uint32_t dst, uint32_t row = 0) {                            \
    _sim::first_row_only(row), _sim::op##_tiles_bcast_rows(a, b, tile_a, tile_b, dst);         \
  }                                                                                            \
  template <BroadcastType dim, typename... Words> ALWI void op##_tiles_bcast(Words... words) { \
    any_tiles_bcast<type, dim>(words...);                                                      \
  }                                                                                            \
  ALWI void op##_init(uint32_t a, uint32_t b, bool onto_dst = false) {                         \
    binary_tiles_init<true, type>(a, b, onto_dst);                                             \
  }
TANTO_ELTWISE(add, ELWADD)
TANTO_ELTWISE(sub, ELWSUB)
TANTO_ELTWISE(mul, ELWMUL)
#undef TANTO_ELTWISE
#undef TANTO_BROADCAST

// The two halves of a short init, which kernels call where the API lacks one.
template <EltwiseBinaryType op, BroadcastType dim, int fidelity = 0>
ALWI void llk_math_eltwise_binary_init() {
  _sim::tanto_math_init(_sim::Eltwise, op, dim, false);
}
template <EltwiseBinaryType op, BroadcastType dim, int fidelity = 0>
ALWI void llk_math_eltwise_binary_init_with_operands(uint32_t, uint32_t) {
  llk_math_eltwise_binary_init<op, dim>();
}
template <BroadcastType dim = NONE> ALWI void llk_unpack_AB_init(uint32_t a, uint32_t b) {
  _sim::tanto_unpack_init(_sim::Eltwise, dim, a, b, 0);
}

template <BroadcastType dim> ALWI void unary_bcast_init(uint32_t in, uint32_t out) {
  _sim::unary_bcast_init(dim, in, out);
}
template <BroadcastType dim> ALWI void unary_bcast(uint32_t in, uint32_t tile, uint32_t dst) {
  _sim::unary_bcast(dim, in, tile, dst);
}

// Matmul. Whether it transposes is its init's word, and a block's shape is its own.

ALWI void mm_block_init(uint32_t a, uint32_t b, uint32_t out, uint32_t transpose = 0, uint32_t = 1,
                        uint32_t = 1, uint32_t = 1) {
  _sim::mm_init(a, b, out, transpose);
}
ALWI void mm_init(uint32_t a, uint32_t b, uint32_t out, uint32_t transpose = 0) {
  mm_block_init(a, b, out, transpose);
}

ALWI void mm_block_init_short(uint32_t a, uint32_t b, uint32_t transpose = 0, uint32_t = 1,
                              uint32_t = 1, uint32_t = 1) {
  _sim::mm_init_short(a, b, transpose);
}
ALWI void mm_block_init_short_with_dt(uint32_t a, uint32_t b, uint32_t old_b,
                                      uint32_t transpose = 0, uint32_t = 1, uint32_t = 1,
                                      uint32_t = 1) {
  reconfig_data_format_srca(old_b, b);
  mm_block_init_short(a, b, transpose);
}
ALWI void mm_block_init_short_with_both_dt(uint32_t a, uint32_t b, uint32_t old_a, uint32_t old_b,
                                           uint32_t transpose = 0, uint32_t = 1, uint32_t = 1,
                                           uint32_t = 1) {
  reconfig_data_format(old_b, b, old_a, a);
  mm_block_init_short(a, b, transpose);
}

TANTO_SAME_AS(mm_init_short, mm_block_init_short)
TANTO_SAME_AS(mm_init_short_with_dt, mm_block_init_short_with_dt)
TANTO_SAME_AS(matmul_init, mm_block_init_short)
TANTO_SAME_AS(matmul_block_init, mm_block_init_short)

ALWI void matmul_tiles(uint32_t a, uint32_t b, uint32_t tile_a, uint32_t tile_b, uint32_t dst,
                       uint32_t = 0) {
  _sim::matmul_tiles(a, b, tile_a, tile_b, dst);
}
ALWI void matmul_block(uint32_t a, uint32_t b, uint32_t tile_a, uint32_t tile_b, uint32_t dst,
                       uint32_t, uint32_t columns, uint32_t rows, uint32_t inner) {
  _sim::matmul_block(a, b, tile_a, tile_b, dst, columns, rows, inner);
}

} // namespace ckernel
