// From DST into buffers, as tiles.
#pragma once

namespace ckernel {
using _sim::pack_reconfig_l1_acc, _sim::pack_rows_init, _sim::pack_rows_uninit,
    _sim::pack_tile_block;

// Unless `out_of_order` is set, the tile goes to the next place, and `index` is ignored.
template <bool out_of_order = false>
ALWI void pack_tile(uint32_t dst, uint32_t out, uint32_t index = 0) {
  if (out_of_order) _sim::pack_tile_at(dst, out, index);
  else _sim::pack_tile(dst, out);
}

ALWI void pack_rows(uint32_t dst, uint32_t out, uint32_t index = 0) {
  _sim::pack_rows(dst, out, index);
}

TANTO_SAME_AS(matmul_pack_tile, pack_tile_block)
} // namespace ckernel
