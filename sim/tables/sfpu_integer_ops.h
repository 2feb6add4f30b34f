/* The elementwise ops that take only integers. sfpu_ops.h explains the columns. */
#pragma once

/* clang-format off */
#define SIM_SFPU_INTEGER(X) \
  X(bitwise_and, PAIR, INTEGERS, SIMPLE, "y = a & b", .metal = "bitwise_and_binary_tile", INIT("binary_bitwise"), METAL_ONLY) \
  X(bitwise_or, PAIR, INTEGERS, SIMPLE, "y = a | b", .metal = "bitwise_or_binary_tile", INIT("binary_bitwise"), METAL_ONLY) \
  X(bitwise_xor, PAIR, INTEGERS, SIMPLE, "y = a xor b", .metal = "bitwise_xor_binary_tile", INIT("binary_bitwise"), METAL_ONLY) \
  X(left_shift, PAIR, INTEGERS, SIMPLE, "y = a << b, or 0 unless b is 0 to 31", .metal = "binary_left_shift_tile", INIT("binary_shift"), METAL_ONLY) \
  X(right_shift, PAIR, INTEGERS, SIMPLE, "y = a >> b with its sign, or 0 unless b is 0 to 31", .metal = "binary_right_shift_tile", INIT("binary_shift"), METAL_ONLY) \
  X(logical_shift, PAIR, INTEGERS, SIMPLE, "y = a >> b, or 0 unless b is 0 to 31", AS("logical_right_shift"), .metal = "binary_logical_right_shift_tile", INIT("binary_shift"), METAL_ONLY) \
  X(lt, PAIR, INTEGERS, SIMPLE, "y = 1 if a < b, else 0", AS("lt_int32"), METAL_ONLY) \
  X(le, PAIR, INTEGERS, SIMPLE, "y = 1 if a <= b, else 0", AS("le_int32"), METAL_ONLY) \
  X(gt, PAIR, INTEGERS, SIMPLE, "y = 1 if a > b, else 0", AS("gt_int32"), METAL_ONLY) \
  X(ge, PAIR, INTEGERS, SIMPLE, "y = 1 if a >= b, else 0", AS("ge_int32"), METAL_ONLY)
/* clang-format on */
