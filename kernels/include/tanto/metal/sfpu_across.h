// What the vector engine does across a tile: sums, statistics and sorting.
#pragma once

namespace _sim {
// A table of the counts' reciprocals saves the chip a division. Here it must only be long enough.
template <size_t size> using Table = const std::array<uint32_t, size> &;
} // namespace _sim

namespace ckernel {
using _sim::sfpu_sum_int_col, _sim::sfpu_sum_int_row, _sim::welford_clear;

ALWI void cumsum_tile(uint32_t dst, bool first = true) { _sim::cumsum_tile(dst, first); }

// The chip adds the next slot, whichever is named.
ALWI void sfpu_add_int(uint32_t dst, uint32_t = 2, int32_t = 8) { _sim::sfpu_add_int(dst); }

template <size_t size>
ALWI void welford_update_rows(uint32_t dst, uint32_t seen, uint32_t first_row, uint32_t rows,
                              _sim::Table<size>) {
  ASSERT(size == 0 || seen < size);
  _sim::welford_update_rows(dst, seen, first_row, rows);
}
template <size_t size>
ALWI void welford_update(uint32_t dst, uint32_t seen, _sim::Table<size> table) {
  welford_update_rows(dst, seen, 0, TILE_HEIGHT, table);
}

ALWI void welford_save_state(uint32_t dst, uint32_t group = 0) {
  _sim::welford_save_state(dst, group);
}
ALWI void welford_restore_state(uint32_t dst, uint32_t group = 0) {
  _sim::welford_restore_state(dst, group);
}

template <size_t size>
ALWI void welford_finalize_to_row(uint32_t dst, uint32_t last, _sim::Table<size>) {
  ASSERT(size == 0 || last < size);
  _sim::welford_finalize_to_row(dst, last);
}
template <size_t size>
ALWI void welford_finalize_to_face(uint32_t dst, uint32_t group, uint32_t last, _sim::Table<size>) {
  ASSERT(size == 0 || last < size);
  _sim::welford_finalize_to_face(dst, group, last);
}
template <size_t size>
ALWI void welford_finalize_to_face(uint32_t dst, uint32_t last, _sim::Table<size> table) {
  welford_finalize_to_face(dst, 0, last, table);
}

// With k of a tile or more, the iteration's number changes nothing.
template <bool stable = false>
ALWI void topk_local_sort(uint32_t dst, int ascending, int end_phase, int start_phase = 0, int = 0,
                          int = 0) {
  static_assert(!stable, "a stable sort is not simulated");
  if (start_phase != 0) _sim::fail("a sort that starts at a later phase is not simulated");
  _sim::topk_local_sort(dst, ascending, end_phase);
}
template <bool ascending = false, bool stable = false>
ALWI void topk_merge(uint32_t dst, int, int k) {
  static_assert(!stable, "a stable sort is not simulated");
  _sim::topk_merge(ascending, dst, k);
}
template <bool stable = false>
ALWI void topk_rebuild(uint32_t dst, bool ascending, int, int k, int, int) {
  static_assert(!stable, "a stable sort is not simulated");
  _sim::topk_rebuild(dst, ascending, k);
}
} // namespace ckernel
