/* The SFPU's operations. A new one is a line here and a function in lanes/sfpu.h.
   X(name, its Metal name, the init that it needs, what it computes) */
#ifndef SIM_ENGINE_SFPU_OPS_H
#define SIM_ENGINE_SFPU_OPS_H

/* clang-format off */
#define SIM_SFPU_UNARY(X) \
  X(abs, abs_tile, ABS, "y = |x|") \
  X(acos, acos_tile, ACOS, "y = acos(x)") \
  X(asin, asin_tile, ASIN, "y = asin(x)") \
  X(atan, atan_tile, ATAN, "y = atan(x)") \
  X(ceil, ceil_tile, ROUNDING, "y = ceil(x)") \
  X(cos, cos_tile, COS, "y = cos(x)") \
  X(eqz, eqz_tile, EQZ, "y = 1 if x == 0, else 0") \
  X(erf, erf_tile, ERF, "y = erf(x)") \
  X(erfc, erfc_tile, ERFC, "y = 1 - erf(x)") \
  X(erfinv, erfinv_tile, ERFINV, "y = erfinv(x), the inverse of erf") \
  X(exp, exp_tile, EXP, "y = exp(x)") \
  X(exp2, exp2_tile, EXP2, "y = 2^x") \
  X(expm1, expm1_tile, EXPM1, "y = exp(x) - 1") \
  X(floor, floor_tile, ROUNDING, "y = floor(x)") \
  X(gelu, gelu_tile, GELU, "y = gelu(x), in its tanh form") \
  X(gez, gez_tile, GEZ, "y = 1 if x >= 0, else 0") \
  X(gtz, gtz_tile, GTZ, "y = 1 if x > 0, else 0") \
  X(i0, i0_tile, I0, "y = I0(x), the modified Bessel function") \
  X(isfinite, isfinite_tile, ISFINITE, "y = 1 if x is finite, else 0") \
  X(isinf, isinf_tile, ISINF, "y = 1 if x is infinite, else 0") \
  X(isnan, isnan_tile, ISNAN, "y = 1 if x is NaN, else 0") \
  X(isneginf, isneginf_tile, ISNEGINF, "y = 1 if x is -inf, else 0") \
  X(isposinf, isposinf_tile, ISPOSINF, "y = 1 if x is +inf, else 0") \
  X(lez, lez_tile, LEZ, "y = 1 if x <= 0, else 0") \
  X(log, log_tile, LOG, "y = log(x)") \
  X(log1p, log1p_tile, LOG1P, "y = log(1 + x)") \
  X(logical_not, logical_not_unary_tile, LOGICAL_NOT, "y = 0 if x != 0, else 1") \
  X(ltz, ltz_tile, LTZ, "y = 1 if x < 0, else 0") \
  X(negative, negative_tile, NEGATIVE, "y = -x") \
  X(nez, nez_tile, NEZ, "y = 1 if x != 0, else 0") \
  X(recip, recip_tile, RECIP, "y = 1/x") \
  X(relu, relu_tile, RELU, "y = 0 if x < 0, else x") \
  X(round, round_tile, ROUNDING, "y = the whole number nearest x, ties to even") \
  X(rsqrt, rsqrt_tile, RSQRT, "y = 1/sqrt(x)") \
  X(sigmoid, sigmoid_tile, SIGMOID, "y = 1/(1+exp(-x))") \
  X(sign, sign_tile, SIGN, "y = -1 if x < 0, 1 if x > 0, 0 if x == 0") \
  X(signbit, signbit_tile, SIGNBIT, "y = 1 if the sign bit of x is set, else 0") \
  X(silu, silu_tile, SILU, "y = x/(1+exp(-x))") \
  X(sin, sin_tile, SIN, "y = sin(x)") \
  X(sqrt, sqrt_tile, SQRT, "y = sqrt(x)") \
  X(square, square_tile, SQUARE, "y = x^2") \
  X(tan, tan_tile, TAN, "y = tan(x)") \
  X(tanh, tanh_tile, TANH, "y = tanh(x)") \
  X(trunc, trunc_tile, ROUNDING, "y = x, rounded towards 0")

#define SIM_SFPU_METAL_UNARY(X) \
  X(acosh, acosh_tile, ACOSH, "y = acosh(x)") \
  X(asinh, asinh_tile, ASINH, "y = asinh(x)") \
  X(atanh, atanh_tile, ATANH, "y = atanh(x)") \
  X(cbrt, cbrt_tile, CBRT, "y = the cube root of x") \
  X(cosh, cosh_tile, COSH, "y = cosh(x)") \
  X(frac, frac_tile, ROUNDING, "y = x - trunc(x)") \
  X(hardmish, hardmish_tile, HARDMISH, "y = x * clamp(x + 2.8, 0, 5) / 5") \
  X(hardsigmoid, hardsigmoid_tile, HARDSIGMOID, "y = clamp(x + 3, 0, 6) / 6") \
  X(sinh, sinh_tile, SINH, "y = sinh(x)") \
  X(softsign, softsign_tile, SOFTSIGN, "y = x / (1 + |x|)")

/* The parameter is a float's bits. */
#define SIM_SFPU_SCALAR(X) \
  X(add_scalar, add_unary_tile, BINOP_WITH_SCALAR, "y = x + param") \
  X(sub_scalar, sub_unary_tile, BINOP_WITH_SCALAR, "y = x - param") \
  X(rsub_scalar, rsub_unary_tile, BINOP_WITH_SCALAR, "y = param - x") \
  X(mul_scalar, mul_unary_tile, BINOP_WITH_SCALAR, "y = x * param") \
  X(div_scalar, tanto_div_unary_tile, BINOP_WITH_SCALAR, "y = x / param") \
  X(elu, elu_tile, ELU, "y = param * (exp(x) - 1) if x <= 0, else x") \
  X(fill, fill_tile_bitcast, FILL, "y = param") \
  X(heaviside, heaviside_tile, HEAVISIDE, "y = 0 if x < 0, 1 if x > 0, param if x == 0") \
  X(leaky_relu, leaky_relu_tile, LEAKY_RELU, "y = param * x if x <= 0, else x") \
  X(log_with_base, tanto_log_with_base_tile, LOG_WITH_BASE, "y = log(x) / log(param)") \
  X(relu_max, relu_max_tile, RELU_MAX, "y = param if x > param, 0 if x < 0, else x") \
  X(relu_min, tanto_relu_min_tile, RELU_MIN, "y = 0 if x < param, else x")

/* Metal's alone. It gives the first three names another meaning than Tanto does. */
#define SIM_SFPU_METAL_SCALAR(X) \
  X(scaled_log, log_with_base_tile, LOG_WITH_BASE, "y = log(x) * param") \
  X(at_least, relu_min_tile, RELU_MIN, "y = param if x < param, else x") \
  X(by_inverse, div_unary_tile, BINOP_WITH_SCALAR, "y = x * param, the divisor's inverse") \
  X(max_scalar, unary_max_tile, UNARY_MAX, "y = max(x, param)") \
  X(min_scalar, unary_min_tile, UNARY_MIN, "y = min(x, param)") \
  X(eq_scalar, unary_eq_tile, UNARY_EQ, "y = 1 if x == param, else 0") \
  X(ne_scalar, unary_ne_tile, UNARY_NE, "y = 1 if x != param, else 0") \
  X(lt_scalar, unary_lt_tile, UNARY_LT, "y = 1 if x < param, else 0") \
  X(le_scalar, unary_le_tile, UNARY_LE, "y = 1 if x <= param, else 0") \
  X(gt_scalar, unary_gt_tile, UNARY_GT, "y = 1 if x > param, else 0") \
  X(ge_scalar, unary_ge_tile, UNARY_GE, "y = 1 if x >= param, else 0") \
  X(celu, celu_tile, CELU, "y = param * (exp(x / param) - 1) if x <= 0, else x") \
  X(fmod, fmod_tile, FMOD, "y = x modulo param, with the sign of x") \
  X(remainder, remainder_tile, REMAINDER, "y = x modulo param, with the sign of param") \
  X(rpow, rpow_tile, RPOW, "y = param^x") \
  X(softshrink, softshrink_tile, SOFTSHRINK, "y = x - clamp(x, -param, param)")

/* These have rows of their own. The parameter of `power` is a signed integer. The last four
   have a second parameter, which comes as a second tile. */
#define SIM_SFPU_SPECIAL(X) \
  X(rdiv, , RDIV, ) X(real_power, , POWER, ) X(power, , POWER, ) \
  X(mask, , MASK, ) X(mask_posinf, , MASK, ) \
  X(threshold, , THRESHOLD, ) X(clamp, , CLAMP, ) X(selu, , SELU, ) X(softplus, , SOFTPLUS, )

#define SIM_SFPU_BINARY(X) \
  X(add_dst, add_binary_tile, ADD_BINARY, "y = a + b") \
  X(sub_dst, sub_binary_tile, SUB_BINARY, "y = a - b") \
  X(rsub_dst, rsub_binary_tile, RSUB_BINARY, "y = b - a") \
  X(mul_dst, mul_binary_tile, MUL_BINARY, "y = a * b") \
  X(div_dst, div_binary_tile, DIV_BINARY, "y = a / b") \
  X(power_dst, power_binary_tile, POWER_BINARY, "y = a^b") \
  X(max_dst, binary_max_tile, MAX, "y = max(a, b)") \
  X(min_dst, binary_min_tile, MIN, "y = min(a, b)")

#define SIM_SFPU_METAL_BINARY(X) \
  X(xlogy, xlogy_binary_tile, XLOGY, "y = a * log(b)") \
  X(logsigmoid, logsigmoid_tile, LOGSIGMOID, "y = log(sigmoid(a)), for which the chip needs b = exp(-a)")

/* Metal's alone, for integers alone: their functions are in integer.c. */
#define SIM_SFPU_INTEGER_BINARY(X) \
  X(bitwise_and, bitwise_and_binary_tile, BITWISE, "y = a & b") \
  X(bitwise_or, bitwise_or_binary_tile, BITWISE, "y = a | b") \
  X(bitwise_xor, bitwise_xor_binary_tile, BITWISE, "y = a xor b") \
  X(left_shift, binary_left_shift_tile, SHIFT, "y = a << b, or 0 unless b is 0 to 31") \
  X(right_shift, binary_right_shift_tile, SHIFT, "y = a >> b with its sign, or 0 unless b is 0 to 31") \
  X(logical_shift, binary_logical_right_shift_tile, SHIFT, "y = a >> b, or 0 unless b is 0 to 31") \
  X(lt, lt_int32_tile, LT_INT32, "y = 1 if a < b, else 0") \
  X(le, le_int32_tile, LE_INT32, "y = 1 if a <= b, else 0") \
  X(gt, gt_int32_tile, GT_INT32, "y = 1 if a > b, else 0") \
  X(ge, ge_int32_tile, GE_INT32, "y = 1 if a >= b, else 0")

#define SIM_SFPU_FLOAT_OPS(X) \
  SIM_SFPU_UNARY(X) SIM_SFPU_METAL_UNARY(X) SIM_SFPU_SCALAR(X) SIM_SFPU_METAL_SCALAR(X) \
  SIM_SFPU_SPECIAL(X) SIM_SFPU_BINARY(X) SIM_SFPU_METAL_BINARY(X)
#define SIM_SFPU_OPS(X) SIM_SFPU_FLOAT_OPS(X) SIM_SFPU_INTEGER_BINARY(X)
/* clang-format on */

#define SIM_SFPU_ENUMERATOR(name, ...) SIM_SFPU_##name,
typedef enum sim_sfpu_op { SIM_SFPU_OPS(SIM_SFPU_ENUMERATOR) SIM_SFPU_OP_COUNT } sim_sfpu_op;
#undef SIM_SFPU_ENUMERATOR

enum { SIM_SFPU_FLOAT_OP_COUNT = SIM_SFPU_bitwise_and };

#endif
