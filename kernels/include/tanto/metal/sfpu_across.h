// What the vector engine does across a tile: sums, statistics and sorting.
#pragma once

namespace _sim {
// The reciprocals of the counts from 1. Without any, the chip divides.
template <size_t size> using Table = const std::array<uint32_t, size> &;

template <size_t size> ALWI uint32_t address_of(Table<size> table, uint32_t index) {
  ASSERT(size == 0 || index < size);
  return size ? reinterpret_cast<uintptr_t>(&table) : 0;
}

constexpr bool is_32_bits(DataFormat format) {
  return format == DataFormat::Float32 || format == DataFormat::Int32 ||
         format == DataFormat::UInt32;
}

template <DataFormat format> constexpr uint32_t reduced_format() {
  static_assert(is_32_bits(format) || format == DataFormat::UInt16 ||
                    format == DataFormat::Float16_b,
                "the format must be Float32, Float16_b, Int32, UInt32 or UInt16");
  return uint32_t(format);
}
} // namespace _sim

namespace ckernel {
using _sim::alt_complex_rotate90_tile, _sim::ema_clear_previous_output, _sim::ema_init,
    _sim::ema_tile, _sim::reshuffle_rows_tile, _sim::sfpu_sum_int_col, _sim::sfpu_sum_int_row,
    _sim::tiled_prod_tile, _sim::welford_clear, _sim::welford_init;

ALWI void cumsum_tile(uint32_t dst, bool first = true) { _sim::cumsum_tile(dst, first); }

// The chip adds the whole of the next slot, whatever the other arguments say.
ALWI void sfpu_add_int(uint32_t dst, uint32_t = 2, int32_t = 8) { _sim::sfpu_add_int(dst); }

template <PoolType pool, DataFormat format> ALWI void sfpu_reduce_init() {
  _sim::sfpu_reduce_init(pool, _sim::reduced_format<format>());
}
template <PoolType pool, DataFormat format, ReduceDim dim = REDUCE_COL>
ALWI void sfpu_reduce(uint32_t dst) {
  static_assert(dim == REDUCE_COL, "the SFPU reduces only columns");
  _sim::sfpu_reduce(dst, pool, _sim::reduced_format<format>());
}

template <DataFormat format> ALWI void sfpu_add_top_row(uint32_t a, uint32_t b, uint32_t out) {
  static_assert(_sim::is_32_bits(format), "the format must be Float32, Int32 or UInt32");
  _sim::sfpu_add_top_row(a, b, out, uint32_t(format));
}

template <size_t size>
ALWI void welford_update_rows(uint32_t dst, uint32_t seen, uint32_t first_row, uint32_t rows,
                              _sim::Table<size> table) {
  _sim::welford_update_rows(dst, seen, first_row, rows, _sim::address_of(table, seen));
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
ALWI void welford_finalize_to_row(uint32_t dst, uint32_t last, _sim::Table<size> table) {
  _sim::welford_finalize_to_row(dst, last, _sim::address_of(table, last));
}
template <size_t size>
ALWI void welford_finalize_to_face(uint32_t dst, uint32_t group, uint32_t last,
                                   _sim::Table<size> table) {
  _sim::welford_finalize_to_face(dst, group, last, _sim::address_of(table, last));
}
template <size_t size>
ALWI void welford_finalize_to_face(uint32_t dst, uint32_t last, _sim::Table<size> table) {
  welford_finalize_to_face(dst, 0, last, table);
}

template <bool stable = false>
ALWI void topk_local_sort(uint32_t dst, int ascending, int end_phase, int start_phase = 0,
                          int end_step = 0, int start_step = 0) {
  _sim::topk_local_sort(dst, ascending, end_phase, start_phase, end_step, start_step, stable);
}
template <bool ascending = false, bool stable = false>
ALWI void topk_merge(uint32_t dst, int iteration, int k) {
  _sim::topk_merge(ascending, dst, k, iteration, stable);
}
// To the primitive, a logk of 0 means that of k.
template <bool stable = false>
ALWI void topk_rebuild(uint32_t dst, bool ascending, int iteration, int k, int logk,
                       int skip_second) {
  _sim::topk_rebuild(dst, ascending, logk ? k : 1, iteration, logk, skip_second, stable);
}

namespace sfpu {
// An LLK call, with which kernels end a sort.
ALWI void _init_sfpu_config_reg() { _sim::reset_lane_mode(); }
// Another, for kernels that must build on a card, where sfpu_reduce_init does not.
template <PoolType pool, DataFormat format> ALWI void _init_reduce_() {
  sfpu_reduce_init<pool, format>();
}
} // namespace sfpu

template <DataLayout layout = DataLayout::TILE> ALWI void max_reduce_with_indices_init() {
  _sim::max_reduce_with_indices_init(uint32_t(layout));
}
// The chip takes no notice of the last template argument.
template <int rows = 9, DataLayout layout = DataLayout::TILE, bool accumulate = false, int = 8>
ALWI void max_reduce_with_indices(uint32_t dst, uint32_t indices, uint32_t chunk = 0) {
  static_assert(rows <= 32, "there must be at most 32 rows");
  static_assert(layout == DataLayout::ROW_MAJOR || (rows <= 9 && !accumulate),
                "more than 9 rows, and accumulation, need ROW_MAJOR");
  _sim::max_reduce_with_indices(dst, indices, chunk, rows, uint32_t(layout), accumulate);
}
} // namespace ckernel
