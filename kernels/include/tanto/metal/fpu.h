// Copies and elementwise operations, from buffers into DST through the matrix engine.
#pragma once

namespace ckernel {

// Copy and transpose

using _sim::copy_block_matmul_partials, _sim::copy_tile, _sim::transpose_wh_tile;

ALWI void copy_tile_init(uint32_t in, TANTO_LINE) {
  state_configure(in, line), _sim::copy_tile_init(in);
}
ALWI void copy_tile_to_dst_init_short(uint32_t in = 0, uint32_t transpose_faces = 0,
                                      uint32_t transpose_within_faces = 0, TANTO_LINE) {
  state_configure(in, line);
  _sim::copy_tile_to_dst_init_short(in, transpose_faces, transpose_within_faces);
}
ALWI void copy_tile_to_dst_init_short_with_dt(uint32_t old, uint32_t in, uint32_t transpose = 0) {
  reconfig_data_format_srca(old, in);
  copy_tile_to_dst_init_short(in, transpose);
}
ALWI void copy_init(uint32_t in) { copy_tile_init(in); }

ALWI void transpose_wh_init(uint32_t in, uint32_t out, TANTO_LINE) {
  _sim::watch_unary(in, out, line), _sim::transpose_wh_init(in, out);
}
ALWI void transpose_wh_init_short(uint32_t in, TANTO_LINE) {
  state_configure(in, line), _sim::transpose_wh_init_short(in);
}
ALWI void transpose_init(uint32_t in) { transpose_wh_init_short(in); }
ALWI void transpose_tile(uint32_t in, uint32_t tile, uint32_t dst) {
  transpose_wh_tile(in, tile, dst);
}
template <bool is_32bit = false> ALWI void transpose_wh_dest_init_short() {
  _sim::transpose_wh_dest_init_short(is_32bit);
}
template <bool is_32bit = false> ALWI void transpose_wh_dest(uint32_t dst) {
  _sim::transpose_wh_dest(dst, is_32bit);
}

// Element by element

using _sim::add_tiles, _sim::mul_tiles, _sim::sub_tiles;

ALWI void add_tiles_init(uint32_t a, uint32_t b, bool onto_dst = false, TANTO_LINE) {
  state_configure(a, b, line), _sim::add_tiles_init(a, b, onto_dst);
}
ALWI void sub_tiles_init(uint32_t a, uint32_t b, bool onto_dst = false, TANTO_LINE) {
  state_configure(a, b, line), _sim::sub_tiles_init(a, b, onto_dst);
}
ALWI void mul_tiles_init(uint32_t a, uint32_t b, TANTO_LINE) {
  state_configure(a, b, line), _sim::mul_tiles_init(a, b);
}

template <bool unpacker_too, EltwiseBinaryType op = ELWADD>
ALWI void binary_tiles_init(uint32_t a, uint32_t b, bool onto_dst = false, TANTO_LINE) {
  if (!unpacker_too)
    state_configure(a, b, line), _sim::llk_math_eltwise_binary_init(op, NONE, onto_dst);
  else if (op == ELWMUL) mul_tiles_init(a, b, line);
  else if (op == ELWADD) add_tiles_init(a, b, onto_dst, line);
  else sub_tiles_init(a, b, onto_dst, line);
}

#define TANTO_REUSE \
  EltwiseBinaryType op = ELWADD, EltwiseBinaryReuseDestType reuse = EltwiseBinaryReuseDestType::NONE
template <TANTO_REUSE> ALWI void binary_dest_reuse_tiles_init(uint32_t in, TANTO_LINE) {
  state_configure(in, line), _sim::binary_dest_reuse_tiles_init(op, uint32_t(reuse), in);
}
template <TANTO_REUSE> ALWI void binary_dest_reuse_tiles(uint32_t in, uint32_t tile, uint32_t dst) {
  _sim::binary_dest_reuse_tiles(op, uint32_t(reuse), in, tile, dst);
}
#undef TANTO_REUSE

// Broadcasts

template <EltwiseBinaryType op, BroadcastType dim>
ALWI void init_bcast(uint32_t a, uint32_t b, uint32_t out, TANTO_LINE) {
  binary_op_init_common(a, b, out, line);
  _sim::any_bcast_init_short(op, dim, a, b);
}

template <EltwiseBinaryType op, BroadcastType dim>
ALWI void any_tiles_bcast(uint32_t a, uint32_t b, uint32_t tile_a, uint32_t tile_b, uint32_t dst,
                          uint32_t row = 0) {
  _sim::any_tiles_bcast(op, dim, a, b, tile_a, tile_b, dst, row);
}

#define TANTO_BROADCAST(op, name, spelling)                                  \
  ALWI void spelling(uint32_t a, uint32_t b, TANTO_LINE) {                   \
    state_configure(a, b, line), _sim::op##_bcast_##name##_init_short(a, b); \
  }
#define TANTO_BROADCASTS(op, name)                                \
  TANTO_BROADCAST(op, name, op##_bcast_##name##_init_short)       \
  TANTO_BROADCAST(op, name, op##_tiles_bcast_##name##_init_short) \
  TANTO_BROADCAST(op, name, op##_bcast_##name##_init)
#define TANTO_ELTWISE(op, type)                                                                \
  TANTO_BROADCASTS(op, rows)                                                                   \
  TANTO_BROADCASTS(op, cols)                                                                   \
  TANTO_BROADCASTS(op, scalar)                                                                 \
  using _sim::op##_tiles_bcast_cols, _sim::op##_tiles_bcast_scalar;                            \
  ALWI void op##_tiles_bcast_rows(uint32_t a, uint32_t b, uint32_t tile_a, uint32_t tile_b,    \
                                  uint32_t dst, uint32_t row = 0) {                            \
    _sim::op##_tiles_bcast_rows(a, b, tile_a, tile_b, dst, row);                               \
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
#undef TANTO_BROADCASTS
#undef TANTO_BROADCAST

template <BroadcastType dim> ALWI void unary_bcast_init(uint32_t in, uint32_t out, TANTO_LINE) {
  _sim::watch_unary(in, out, line), _sim::unary_bcast_init(dim, in, out);
}
template <BroadcastType dim> ALWI void unary_bcast(uint32_t in, uint32_t tile, uint32_t dst) {
  _sim::unary_bcast(dim, in, tile, dst);
}
template <BroadcastType> ALWI void unary_bcast_uninit(uint32_t in) { _sim::unary_bcast_uninit(in); }

template <BroadcastType old_dim, BroadcastType dim>
ALWI void reconfigure_unary_bcast(uint32_t old_in, uint32_t in, uint32_t old_out, uint32_t out) {
  bool has_new_format = !_sim::unpack_alike(old_in, in);
  if (has_new_format) _sim::reconfig_data_format(in, in, true);
  if (has_new_format || old_dim != dim) _sim::unary_bcast_init_short(dim, in);
  pack_reconfig_data_format(old_out, out);
}

} // namespace ckernel
