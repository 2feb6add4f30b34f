// The Compute API contract, where a function's name states its scope:
//   OP_tensor    L1 to L1, any number of tiles; it waits, locks DST and packs
//   OP_block     L1 to DST, within one bank that the caller has locked
//   pack_*_block DST to L1, likewise
//   OP_dest      DST to DST, one tile
//   ez_OP        OP_tensor with its inits
// A prefix of sfpu_ means the vector engine. `first` counts tiles from a buffer's front.
#pragma once

#include <tanto/metal/reduce.h>

namespace compute {

using Cb = uint32_t;
using Count = uint32_t;
using Slot = uint32_t;

ALWI void pack_block(Slot dst, Cb out, Count n) { pack_tile_block(dst, out, n); }

ALWI void pack_untilize_init(Cb out, Count width) {
  _sim::pack_untilize_dest_init(width, width, out, TILE_R_DIM, TILE_C_DIM);
}
ALWI void pack_untilize_block(Slot dst, Cb out, Count width) {
  _sim::pack_untilize_dest(width, width, out, 1, 0, dst, TILE_R_DIM, TILE_C_DIM);
}
using ckernel::pack_untilize_uninit;

namespace detail {
// Makes `n` tiles, each of which `fill` leaves in slot 0.
template <typename Fill> ALWI void produce(Cb out, Count n, Fill fill) {
  for (Count i = 0; i < n; i++) {
    tile_regs_acquire();
    fill(i);
    tile_regs_commit();
    cb_reserve_back(out, 1);
    tile_regs_wait();
    pack_tile(0, out);
    tile_regs_release();
    cb_push_back(out, 1);
  }
}

template <typename Use> ALWI void consume(Cb in, Count n, Use use) {
  cb_wait_front(in, n);
  use();
  cb_pop_front(in, n);
}

// One buffer may be both operands.
template <typename Use> ALWI void consume_both(Cb a, Cb b, Use use) {
  if (a != b) cb_wait_front(b, 1);
  consume(a, 1, use);
  if (a != b) cb_pop_front(b, 1);
}

// The primitives take a float as its bits, so a plain conversion would turn 0.5f into 0.
template <typename T> ALWI T word(T scalar) { return scalar; }
ALWI uint32_t word(float scalar) { return __builtin_bit_cast(uint32_t, scalar); }
ALWI uint32_t word(double scalar) { return word(float(scalar)); }
} // namespace detail

// Inlined, so that a report can name the kernel's line.
#define TANTO_DO(...) \
  [&](auto...) __attribute__((always_inline)) { __VA_ARGS__; }

#define TANTO_MOVE(op, init, tile)                                                       \
  ALWI void op##_init(Cb in) { init(in); }                                               \
  ALWI void op##_block(Cb in, Count first, Slot dst, Count n) {                          \
    for (Count i = 0; i < n; i++) tile(in, first + i, dst + i);                          \
  }                                                                                      \
  ALWI void op##_tensor(Cb in, Cb out, Count n) {                                        \
    detail::produce(out, n, TANTO_DO(detail::consume(in, 1, TANTO_DO(tile(in, 0, 0))))); \
  }                                                                                      \
  ALWI void ez_##op(Cb in, Cb out, Count n) {                                            \
    _sim::Stateful stateful;                                                             \
    op##_init(in), op##_tensor(in, out, n);                                              \
  }
TANTO_MOVE(copy, copy_tile_init, copy_tile)
TANTO_MOVE(transpose, transpose_wh_init_short, transpose_wh_tile)

ALWI void transpose_dest_init() { transpose_wh_dest_init_short(); }
ALWI void transpose_dest(Slot dst) { transpose_wh_dest(dst); }
ALWI void sfpu_copy_init() { _sim::copy_dest_values_init(); }
ALWI void sfpu_copy_dest(Slot from, Slot to) { _contract::copy_dest_values(to, from); }

#define TANTO_EZ_BINARY(op)                        \
  ALWI void ez_##op(Cb a, Cb b, Cb out, Count n) { \
    _sim::Stateful stateful;                       \
    op##_init(a, b), op##_tensor(a, b, out, n);    \
  }

// One tile of `b` serves all of `a`.
#define TANTO_BROADCAST(op, dim)                                                                   \
  ALWI void op##_bcast_##dim##_init(Cb a, Cb b) { op##_bcast_##dim##_init_short(a, b); }           \
  ALWI void op##_bcast_##dim##_block(Cb a, Cb b, Count first_a, Count tile_b, Slot dst, Count n) { \
    for (Count i = 0; i < n; i++) op##_tiles_bcast_##dim(a, b, first_a + i, tile_b, dst + i);      \
  }                                                                                                \
  ALWI void op##_bcast_##dim##_tensor(Cb a, Cb b, Cb out, Count n) {                               \
    auto one = TANTO_DO(detail::consume(a, 1, TANTO_DO(op##_tiles_bcast_##dim(a, b, 0, 0, 0))));   \
    detail::consume(b, 1, TANTO_DO(detail::produce(out, n, one)));                                 \
  }                                                                                                \
  TANTO_EZ_BINARY(op##_bcast_##dim)

#define TANTO_ELTWISE(op)                                                                       \
  ALWI void op##_init(Cb a, Cb b) { op##_tiles_init(a, b); }                                    \
  ALWI void op##_block(Cb a, Cb b, Count first_a, Count first_b, Slot dst, Count n) {           \
    for (Count i = 0; i < n; i++) op##_tiles(a, b, first_a + i, first_b + i, dst + i);          \
  }                                                                                             \
  ALWI void op##_tensor(Cb a, Cb b, Cb out, Count n) {                                          \
    detail::produce(out, n,                                                                     \
                    TANTO_DO(detail::consume_both(a, b, TANTO_DO(op##_tiles(a, b, 0, 0, 0))))); \
  }                                                                                             \
  TANTO_EZ_BINARY(op)                                                                           \
  TANTO_BROADCAST(op, rows) TANTO_BROADCAST(op, cols) TANTO_BROADCAST(op, scalar)
TANTO_ELTWISE(add)
TANTO_ELTWISE(sub)
TANTO_ELTWISE(mul)

// `a` is rows x inner tiles and `b` inner x columns, both row by row.
ALWI void matmul_init(Cb a, Cb b, bool transpose = false) { mm_init_short(a, b, transpose); }

ALWI void matmul_block(Cb a, Cb b, Count first_a, Count first_b, Slot dst, Count rows,
                       Count columns, Count inner) {
  for (Count k = 0; k < inner; k++)
    for (Count row = 0; row < rows; row++)
      for (Count column = 0; column < columns; column++)
        matmul_tiles(a, b, first_a + row * inner + k, first_b + k * columns + column,
                     dst + row * columns + column);
}

// It holds all of `b`, and a row of `a`.
ALWI void matmul_tensor(Cb a, Cb b, Cb out, Count rows, Count columns, Count inner) {
  auto product = [&](Count column) __attribute__((always_inline)) {
    for (Count k = 0; k < inner; k++) matmul_tiles(a, b, k, k * columns + column, 0);
  };
  cb_wait_front(b, inner * columns);
  for (Count row = 0; row < rows; row++)
    detail::consume(a, inner, TANTO_DO(detail::produce(out, columns, product)));
  cb_pop_front(b, inner * columns);
}

ALWI void ez_matmul(Cb a, Cb b, Cb out, Count rows, Count columns, Count inner) {
  _sim::Stateful stateful;
  matmul_init(a, b), matmul_tensor(a, b, out, rows, columns, inner);
}

// `n` tiles make each result. The scaler stays in its buffer.
using ckernel::reduce_uninit;
#define TANTO_REDUCE(op, pool, dim)                                                                \
  ALWI void op##_init(Cb in, Cb scaler, Cb out) { _sim::reduce_init(pool, dim, in, scaler, out); } \
  ALWI void op##_block(Cb in, Cb scaler, Count first, Slot dst, Count n) {                         \
    for (Count i = 0; i < n; i++) reduce_tile<pool, dim>(in, scaler, first + i, 0, dst);           \
  }                                                                                                \
  ALWI void op##_tensor(Cb in, Cb scaler, Cb out, Count results, Count n) {                        \
    auto fold = TANTO_DO(op##_block(in, scaler, 0, 0, 1));                                         \
    cb_wait_front(scaler, 1);                                                                      \
    detail::produce(out, results,                                                                  \
                    TANTO_DO(for (Count i = 0; i < n; i++) detail::consume(in, 1, fold)));         \
  }                                                                                                \
  ALWI void ez_##op(Cb in, Cb scaler, Cb out, Count results, Count n) {                            \
    _sim::Stateful stateful;                                                                       \
    op##_init(in, scaler, out), op##_tensor(in, scaler, out, results, n), reduce_uninit();         \
  }
TANTO_REDUCE(reduce_sum_rows, SUM, REDUCE_ROW)
TANTO_REDUCE(reduce_sum_cols, SUM, REDUCE_COL)
TANTO_REDUCE(reduce_sum_scalar, SUM, REDUCE_SCALAR)
TANTO_REDUCE(reduce_max_rows, MAX, REDUCE_ROW)
TANTO_REDUCE(reduce_max_cols, MAX, REDUCE_COL)
TANTO_REDUCE(reduce_max_scalar, MAX, REDUCE_SCALAR)

// The data is `rows` rows of `width` tiles, in buffers whose pages have a tile's size.
using _sim::tilize_init, _sim::tilize_uninit, _sim::untilize_init, _sim::untilize_uninit;

ALWI void tilize_block(Cb in, Count width, Count first, Slot dst, Count n) {
  for (Count i = 0; i < n; i++) _sim::tilize_tile(in, width, first + i, dst + i);
}

#define TANTO_ROWS(op)                                                           \
  ALWI void op##_tensor(Cb in, Cb out, Count width, Count rows) {                \
    for (Count row = 0; row < rows; row++) {                                     \
      cb_reserve_back(out, width);                                               \
      detail::consume(in, width, TANTO_DO(ckernel::op##_block(in, width, out))); \
      cb_push_back(out, width);                                                  \
    }                                                                            \
  }
TANTO_ROWS(tilize)
TANTO_ROWS(untilize)

ALWI void ez_tilize(Cb in, Cb out, Count width, Count rows) {
  _sim::Stateful stateful;
  tilize_init(in, width, out), tilize_tensor(in, out, width, rows), tilize_uninit(in, out);
}
ALWI void ez_untilize(Cb in, Cb out, Count width, Count rows) {
  _sim::Stateful stateful;
  untilize_init(in), untilize_tensor(in, out, width, rows), untilize_uninit(in);
}

// The SFPU's block and tensor forms copy their operands in, and so need copy_init too. Unlike
// Metal's calls, all its forms are precise, and go by whether a slot holds floats or integers.
#define TANTO_SFPU_IN_DST(row, op)                                                          \
  template <typename... Scalars> ALWI void sfpu_##op##_dest(Slot dst, Scalars... scalars) { \
    _contract::row(dst, detail::word(scalars)...);                                          \
  }                                                                                         \
  template <typename... Scalars>                                                            \
  ALWI void sfpu_##op##_block(Cb in, Count first, Slot dst, Count n, Scalars... scalars) {  \
    for (Count i = 0; i < n; i++)                                                           \
      copy_tile(in, first + i, dst + i), sfpu_##op##_dest(dst + i, scalars...);             \
  }

#define TANTO_SFPU_FORMS(row, op)                                            \
  TANTO_SFPU_IN_DST(row, op)                                                 \
  template <typename... Scalars>                                             \
  ALWI void sfpu_##op##_tensor(Cb in, Cb out, Count n, Scalars... scalars) { \
    auto one = TANTO_DO(sfpu_##op##_block(in, 0, 0, 1, scalars...));         \
    detail::produce(out, n, TANTO_DO(detail::consume(in, 1, one)));          \
  }

#define TANTO_SFPU(row, op, init)                                                                \
  ALWI void sfpu_##op##_init() { _sim::init(); }                                                 \
  TANTO_SFPU_FORMS(row, op)                                                                      \
  template <typename... Scalars> ALWI void ez_##op(Cb in, Cb out, Count n, Scalars... scalars) { \
    _sim::Stateful stateful;                                                                     \
    copy_init(in), _sim::init(), sfpu_##op##_tensor(in, out, n, scalars...);                     \
  }
TANTO_SFPU_slot(TANTO_SFPU)
TANTO_SFPU_scalar(TANTO_SFPU)
TANTO_SFPU_exponent(TANTO_SFPU)
TANTO_SFPU_scalars(TANTO_SFPU)
ALWI void sfpu_where_init() { _sim::where_tile_init(); }
ALWI void sfpu_where_dest(Slot condition, Slot yes, Slot no, Slot out) {
  _contract::where_tile(condition, yes, no, out);
}

// A tile's mask lies in the next slot. The tensor form brings it there from a second buffer.
#define TANTO_SFPU_MASK(row, op, init)                                             \
  ALWI void sfpu_##op##_init() { _sim::init(); }                                   \
  TANTO_SFPU_IN_DST(row, op)                                                       \
  ALWI void sfpu_##op##_tensor(Cb in, Cb mask, Cb out, Count n) {                  \
    auto one = TANTO_DO(copy_tile(mask, 0, 1), sfpu_##op##_block(in, 0, 0, 1, 1)); \
    detail::produce(out, n, TANTO_DO(detail::consume_both(in, mask, one)));        \
  }                                                                                \
  ALWI void ez_##op(Cb in, Cb mask, Cb out, Count n) {                             \
    _sim::Stateful stateful;                                                       \
    copy_init(in), _sim::init(), sfpu_##op##_tensor(in, mask, out, n);             \
  }
TANTO_SFPU_mask(TANTO_SFPU_MASK)

// Dropout's probability is an integer, of which INT_MAX means certainty.
template <typename Scale> void sfpu_dropout_dest(Slot dst, float probability, Scale scale) = delete;
template <typename Scale>
void sfpu_dropout_dest(Slot dst, double probability, Scale scale) = delete;

#define TANTO_SFPU_SEEDED(row, op, init)                                               \
  ALWI void sfpu_##op##_init(uint32_t seed) { _sim::init(seed); }                      \
  TANTO_SFPU_FORMS(row, op)                                                            \
  template <typename First, typename Scale>                                            \
  ALWI void ez_##op(Cb in, Cb out, Count n, First first, Scale scale, uint32_t seed) { \
    _sim::Stateful stateful;                                                           \
    copy_init(in), _sim::init(seed), sfpu_##op##_tensor(in, out, n, first, scale);     \
  }
TANTO_SFPU_seeded(TANTO_SFPU_SEEDED)

// A block uses the slot after its last for `b`.
#define TANTO_SFPU_PAIRS(row, op, init)                                                      \
  ALWI void sfpu_##op##_init() { _sim::init(); }                                             \
  ALWI void sfpu_##op##_dest(Slot a, Slot b, Slot out) { _contract::row(a, b, out); }        \
  ALWI void sfpu_##op##_block(Cb a, Cb b, Count first_a, Count first_b, Slot dst, Count n) { \
    for (Count i = 0; i < n; i++) {                                                          \
      copy_tile(a, first_a + i, dst + i), copy_tile(b, first_b + i, dst + n);                \
      _contract::row(dst + i, dst + n, dst + i);                                             \
    }                                                                                        \
  }                                                                                          \
  ALWI void sfpu_##op##_tensor(Cb a, Cb b, Cb out, Count n) {                                \
    auto one = TANTO_DO(sfpu_##op##_block(a, b, 0, 0, 0, 1));                                \
    detail::produce(out, n, TANTO_DO(detail::consume_both(a, b, one)));                      \
  }                                                                                          \
  ALWI void ez_sfpu_##op(Cb a, Cb b, Cb out, Count n) {                                      \
    _sim::Stateful stateful;                                                                 \
    copy_init(a), _sim::init(), sfpu_##op##_tensor(a, b, out, n);                            \
  }
TANTO_SFPU_pair(TANTO_SFPU_PAIRS)

ALWI void ez_div(Cb a, Cb b, Cb out, Count n) { ez_sfpu_div(a, b, out, n); }

} // namespace compute
