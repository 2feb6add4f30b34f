// Between rows and tiles.
#pragma once

namespace ckernel {
using _sim::pack_untilize_uninit, _sim::unpack_tilizeA_B_uninit, _sim::untilize_uninit;
using _sim::tilize_uninit, _sim::tilize_uninit_no_pack, _sim::tilize_uninit_with_dt;

ALWI void tilize_init(uint32_t in, uint32_t tiles, uint32_t out, TANTO_LINE) {
  _sim::watch_unary(in, out, line), _sim::tilize_init(in, tiles, out);
}
ALWI void tilize_block(uint32_t in, uint32_t tiles, uint32_t out, uint32_t in_index = 0,
                       uint32_t out_index = 0) {
  _sim::tilize_block(in, tiles, out, in_index, out_index);
}
ALWI void tilize_init_short_with_dt(uint32_t old, uint32_t in, uint32_t tiles, uint32_t out) {
  reconfig_data_format_srca(old, in);
  tilize_init(in, tiles, out);
}
ALWI void fast_tilize_init_with_dt(uint32_t in, uint32_t tiles, uint32_t out) {
  _sim::reconfig_data_format(in, in, true);
  tilize_init(in, tiles, out);
}
TANTO_SAME_AS(tilize_init_short, tilize_init)
TANTO_SAME_AS(fast_tilize_init, tilize_init)
TANTO_SAME_AS(fast_tilize_block, tilize_block)
TANTO_SAME_AS(fast_tilize_uninit, tilize_uninit)

// The flags that matter are the init's.
template <bool = true, uint32_t = true, bool zero = false, bool = false>
ALWI void unpack_tilizeA_B_block(uint32_t a, uint32_t b, uint32_t tiles, uint32_t tile_b,
                                 uint32_t faces = 4, uint32_t = 16) {
  static_assert(!zero, "unpacking for a dot product is not simulated");
  _sim::unpack_tilizeA_B_block(a, b, tiles, tile_b, faces);
}

ALWI void untilize_init_short(uint32_t in, TANTO_LINE) {
  state_configure(in, line), _sim::untilize_init(in);
}
// With an output, it is the full init that it once was.
ALWI void untilize_init(uint32_t in, uint32_t out = NUM_CIRCULAR_BUFFERS, TANTO_LINE) {
  if (out < NUM_CIRCULAR_BUFFERS) unary_op_init_common(in, out, line);
  untilize_init_short(in, line);
}
template <uint32_t at_a_time = 1>
ALWI void untilize_block(uint32_t in, uint32_t tiles, uint32_t out) {
  if (at_a_time > _sim::dst_tiles || tiles % at_a_time != 0)
    _sim::fail("untilize_block's template argument must fit DST, and divide the row's tiles");
  _sim::untilize_block(in, tiles, out);
}

template <uint32_t block = 8, uint32_t width = block>
ALWI void pack_untilize_init(uint32_t in, uint32_t out, TANTO_LINE) {
  _sim::watch_unary(in, out, line), _sim::pack_untilize_init(block, width, in, out);
}
template <uint32_t block = 8, uint32_t width = block>
ALWI void pack_untilize_block(uint32_t in, uint32_t rows, uint32_t out, uint32_t block_index = 0) {
  _sim::pack_untilize_block(block, width, in, rows, out, block_index);
}

template <uint32_t block = 8, uint32_t width = block, bool narrow = false,
          uint32_t columns = TILE_C_DIM>
ALWI void pack_untilize_dest_init(uint32_t out, uint32_t face_rows = 16, uint32_t faces = 4,
                                  TANTO_LINE) {
  state_configure<Operand::PACK>(out, line);
  _sim::pack_untilize_dest_init(block, width, out, _sim::untilized_rows(narrow, face_rows, faces),
                                _sim::untilized_columns(width, narrow, columns, faces));
}

template <uint32_t block = 8, uint32_t width = block, bool diagonal = false, bool narrow = false,
          uint32_t columns = TILE_C_DIM, uint32_t first_slot = 0>
ALWI void pack_untilize_dest(uint32_t out, uint32_t rows = 1, uint32_t block_index = 0,
                             uint32_t face_rows = 16, uint32_t faces = 4, uint32_t skipped = 0) {
  if (diagonal) _sim::fail("no init of the API prepares the packer for a diagonal");
  _sim::pack_untilize_dest(block, width, out, rows, block_index, first_slot + skipped,
                           _sim::untilized_rows(narrow, face_rows, faces),
                           _sim::untilized_columns(width, narrow, columns, faces));
}

template <uint32_t block = 8, uint32_t width = block, bool diagonal = false, bool narrow = false,
          uint32_t columns = TILE_C_DIM, typename... Words>
ALWI void pack_untilize_dst_init_short(Words... words) {
  static_assert(!diagonal, "packing a diagonal is not simulated");
  pack_untilize_dest_init<block, width, narrow, columns>(words...);
}
template <auto... shape, typename... Words> ALWI void pack_untilize_dst(Words... words) {
  pack_untilize_dest<shape...>(words...);
}
} // namespace ckernel
