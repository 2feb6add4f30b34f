/* The SFPU's ops that work across a tile's elements. sfpu_ops.h explains the columns. */
#pragma once

/* clang-format off */
#define SIM_SFPU_ACROSS(X) \
  X(cumsum, SCALARS, FLOATS, SERIES, "running sums", ) \
  X(welford, OTHER, FLOATS, SERIES, "running means", .init = "welford_init") \
  X(sum_int, OTHER, INTEGERS, SIMPLE, "partial sums", .init = "sfpu_sum_int_init") \
  X(topk, OTHER, BOTH, SERIES, "a stage of a sort", )
/* clang-format on */
