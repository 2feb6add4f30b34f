/* The SFPU's ops that work across a tile's elements. sfpu_ops.h explains the columns. */
#pragma once

/* clang-format off */
#define SIM_SFPU_ACROSS(X) \
  X(cumsum, SCALARS, FLOATS, SERIES, "running sums", REPLAY) \
  X(welford, OTHER, FLOATS, SERIES, "running means", .init = "welford_init", REPLAY, OWN_INIT) \
  X(ema, OTHER, FLOATS, SERIES, "moving averages", .init = "ema_init", OWN_INIT) \
  X(tiled_prod, OTHER, FLOATS, SIMPLE, "running products", ) \
  X(sum_int, OTHER, INTEGERS, SIMPLE, "partial sums", .init = "sfpu_sum_int_init") \
  X(column_reduce, OTHER, BOTH, SIMPLE, "a value for each column", .init = "sfpu_reduce_init", REPLAY, OWN_INIT) \
  X(add_top_row, OTHER, BOTH, SIMPLE, "sums of four rows", .init = "sfpu_add_top_row_init", REPLAY) \
  X(reshuffle_rows, OTHER, FLOATS, SERIES, "sums of chosen rows", ) \
  X(alt_complex_rotate90, OTHER, FLOATS, SIMPLE, "products with i", ) \
  X(topk, OTHER, BOTH, SERIES, "a stage of a sort", LANE_MODE, SPOILS(REPLAY)) \
  X(argmax, OTHER, BOTH, SERIES, "the greatest of some rows", .init = "max_reduce_with_indices_init", LANE_MODE, OWN_INIT)
/* clang-format on */
