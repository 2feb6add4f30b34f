/* The elementwise ops that take or give integers. sfpu_ops.h explains the columns. Metal's calls of
   them have their rows in sim/api/metal/sfpu_integers.c, and their functions in
   sim/engine/ieee/integer_calls.c. */
#pragma once

/* clang-format off */
#define SIM_SFPU_INTEGER(X) \
  X(bitwise_and, PAIR, INTEGERS, SIMPLE, "y = a & b", .metal = "bitwise_and_binary_tile", INIT("binary_bitwise"), METAL_ONLY, OWN_ROW) \
  X(bitwise_or, PAIR, INTEGERS, SIMPLE, "y = a | b", .metal = "bitwise_or_binary_tile", INIT("binary_bitwise"), METAL_ONLY, OWN_ROW) \
  X(bitwise_xor, PAIR, INTEGERS, SIMPLE, "y = a xor b", .metal = "bitwise_xor_binary_tile", INIT("binary_bitwise"), METAL_ONLY, OWN_ROW) \
  X(left_shift, PAIR, INTEGERS, SIMPLE, "y = a << b, or 0 unless b is 0 to 31", .metal = "binary_left_shift_tile", INIT("binary_shift"), METAL_ONLY, OWN_ROW) \
  X(right_shift, PAIR, INTEGERS, SIMPLE, "y = a >> b with its sign, if b is 0 to 31", .metal = "binary_right_shift_tile", INIT("binary_shift"), METAL_ONLY, OWN_ROW) \
  X(logical_shift, PAIR, INTEGERS, SIMPLE, "y = a >> b, or 0 unless b is 0 to 31", AS("logical_right_shift"), .metal = "binary_logical_right_shift_tile", INIT("binary_shift"), METAL_ONLY, OWN_ROW) \
  X(lt, PAIR, INTEGERS, SIMPLE, "y = 1 if a < b, else 0", AS("lt_int32"), METAL_ONLY, OWN_ROW) \
  X(le, PAIR, INTEGERS, SIMPLE, "y = 1 if a <= b, else 0", AS("le_int32"), METAL_ONLY, OWN_ROW) \
  X(gt, PAIR, INTEGERS, SIMPLE, "y = 1 if a > b, else 0", AS("gt_int32"), METAL_ONLY, OWN_ROW) \
  X(ge, PAIR, INTEGERS, SIMPLE, "y = 1 if a >= b, else 0", AS("ge_int32"), METAL_ONLY, OWN_ROW)

/* Only Metal has these. Most go by the name and the init of a float op. */
#define SIM_INTEGER_CALL(X, name, cycles, formula, ...) X(name, OTHER, INTEGERS, cycles, formula, METAL_ONLY, __VA_ARGS__)
#define SIM_TYPED_CALL(X, stem, type, formula, ...) \
  SIM_INTEGER_CALL(X, stem##_##type, SIMPLE, formula, .metal = #stem "_tile_" #type, INIT(#stem), __VA_ARGS__)

#define SIM_SFPU_INTEGER_CALLS(X) \
  SIM_TYPED_CALL(X, abs, int32, "y = |x|", ) \
  SIM_TYPED_CALL(X, negative, int32, "y = -x", ) \
  SIM_TYPED_CALL(X, signbit, int32, "y = 1 if x < 0, else 0", ) \
  SIM_TYPED_CALL(X, relu, int32, "y = max(x, 0)", SWAPS) \
  SIM_TYPED_CALL(X, eqz, int32, "y = 1 if x == 0, else 0", ) \
  SIM_TYPED_CALL(X, eqz, uint32, "y = 1 if x == 0, else 0", ) \
  SIM_TYPED_CALL(X, eqz, uint16, "y = 1 if x == 0, else 0", ) \
  SIM_TYPED_CALL(X, nez, int32, "y = 1 if x != 0, else 0", ) \
  SIM_TYPED_CALL(X, nez, uint32, "y = 1 if x != 0, else 0", ) \
  SIM_TYPED_CALL(X, nez, uint16, "y = 1 if x != 0, else 0", ) \
  SIM_TYPED_CALL(X, ltz, int32, "y = 1 if x < 0, else 0", ) \
  SIM_TYPED_CALL(X, lez, int32, "y = 1 if x <= 0, else 0", ) \
  SIM_TYPED_CALL(X, gtz, int32, "y = 1 if x > 0, else 0", ) \
  SIM_TYPED_CALL(X, gez, int32, "y = 1 if x >= 0, else 0", ) \
  SIM_TYPED_CALL(X, logical_not_unary, int32, "y = 0 if x != 0, else 1", ) \
  SIM_TYPED_CALL(X, logical_not_unary, uint32, "y = 0 if x != 0, else 1", ) \
  SIM_TYPED_CALL(X, logical_not_unary, uint16, "y = 0 if x != 0, else 1", ) \
  SIM_TYPED_CALL(X, unary_eq, int32, "y = 1 if x == value, else 0", ) \
  SIM_TYPED_CALL(X, unary_ne, int32, "y = 1 if x != value, else 0", ) \
  SIM_TYPED_CALL(X, unary_lt, int32, "y = 1 if x < value, else 0", ) \
  SIM_TYPED_CALL(X, unary_le, int32, "y = 1 if x <= value, else 0", ) \
  SIM_TYPED_CALL(X, unary_gt, int32, "y = 1 if x > value, else 0", ) \
  SIM_TYPED_CALL(X, unary_ge, int32, "y = 1 if x >= value, else 0", ) \
  SIM_TYPED_CALL(X, relu_min, int32, "y = max(x, value)", SWAPS) \
  SIM_TYPED_CALL(X, relu_max, int32, "y = limit if |x| < limit and x < 0, else clamp(x, 0, limit)", ) \
  SIM_TYPED_CALL(X, clamp, int32, "y = min(max(x, low), high)", SPOILS(CONSTANTS), SWAPS) \
  SIM_TYPED_CALL(X, add_unary, int32, "y = x + value", INIT("binop_with_scalar")) \
  SIM_TYPED_CALL(X, sub_unary, int32, "y = x - value", INIT("binop_with_scalar")) \
  SIM_INTEGER_CALL(X, rsub_unary_int32, SIMPLE, "y = value - x", ) \
  SIM_INTEGER_CALL(X, unary_max_int32, SIMPLE, "y = max(x, value)", INIT("unary_max"), SPOILS(CONSTANTS), SWAPS) \
  SIM_INTEGER_CALL(X, unary_min_int32, SIMPLE, "y = min(x, value)", INIT("unary_min"), SPOILS(CONSTANTS), SWAPS) \
  SIM_INTEGER_CALL(X, bitwise_not, SIMPLE, "y = ~x", ) \
  SIM_INTEGER_CALL(X, and_scalar, SIMPLE, "y = x & value, if x >= 0", AS("bitwise_and")) \
  SIM_INTEGER_CALL(X, or_scalar, SIMPLE, "y = x | value, if x >= 0", AS("bitwise_or")) \
  SIM_INTEGER_CALL(X, xor_scalar, SIMPLE, "y = x xor value, if x >= 0", AS("bitwise_xor")) \
  SIM_INTEGER_CALL(X, left_by_scalar, SIMPLE, "y = x << (bits modulo 32)", AS("left_shift")) \
  SIM_INTEGER_CALL(X, right_by_scalar, SIMPLE, "y = x >> (bits modulo 32), with its sign", AS("right_shift")) \
  SIM_INTEGER_CALL(X, add_int, SIMPLE, "y = a + b", ) \
  SIM_INTEGER_CALL(X, sub_int, SIMPLE, "y = a - b", ) \
  SIM_INTEGER_CALL(X, rsub_int, SIMPLE, "y = b - a", ) \
  SIM_INTEGER_CALL(X, mul_int, SERIES, "y = a * b", CONSTANTS, OWN_INIT) \
  SIM_INTEGER_CALL(X, binary_max_int32, SIMPLE, "y = max(a, b)", INIT("binary_max"), SWAPS) \
  SIM_INTEGER_CALL(X, binary_min_int32, SIMPLE, "y = min(a, b)", INIT("binary_min"), SWAPS) \
  SIM_INTEGER_CALL(X, div_int32, DIVISION, "the float y = a / b", LOADS(RECIPROCAL)) \
  SIM_INTEGER_CALL(X, div_int32_floor, DIVISION, "y = a / b, rounded down", CONSTANTS, OWN_INIT) \
  SIM_INTEGER_CALL(X, div_int32_trunc, DIVISION, "y = a / b, rounded towards 0", CONSTANTS, OWN_INIT) \
  SIM_INTEGER_CALL(X, fmod_int32, DIVISION, "y = a modulo b, with the sign of a", CONSTANTS, OWN_INIT) \
  SIM_INTEGER_CALL(X, remainder_int32, DIVISION, "y = a modulo b, with the sign of b", CONSTANTS, OWN_INIT) \
  SIM_INTEGER_CALL(X, gcd, 8 * SERIES, "y = the greatest common divisor of a and b", REPLAY, .setup.content = SIM_FOR_GCD, SWAPS) \
  SIM_INTEGER_CALL(X, lcm, 6 * SERIES, "y = the least common multiple of a and b, if both are below 32768", REPLAY | 1 << SIM_IN_CONSTANTS, .setup.content = SIM_FOR_GCD, SWAPS) \
  SIM_INTEGER_CALL(X, quant, SIMPLE, "y = a * b + zero_point from two floats, rounded and clamped to -127..127", REGISTER, OWN_INIT) \
  SIM_INTEGER_CALL(X, requant, SIMPLE, "y = a * b + zero_point from an integer and a float, rounded and clamped to -127..127", REGISTER, OWN_INIT) \
  SIM_INTEGER_CALL(X, dequant, SIMPLE, "the float y = (a + zero_point) * b from an integer and a float", REGISTER, OWN_INIT) \
  X(chip_cast, OTHER, BOTH, SIMPLE, "y = x, from one DataFormat in another", AS("typecast"), METAL_ONLY, ANY_BITS)
/* clang-format on */
