/* The SFPU's operations on DST slots, and their inits. */
#ifndef SIM_COMPUTE_SFPU_H
#define SIM_COMPUTE_SFPU_H

#include "sim/compute/inits.h"

/* X(name, its Metal name, whether it loads constants over those of the last such init) */
/* clang-format off */
#define SIM_SFPU_INITS(X) \
  X(ABS, abs_tile_init, 0)                     X(ACOS, acos_tile_init, 0) \
  X(ASIN, asin_tile_init, 0)                   X(ATAN, atan_tile_init, 1) \
  X(COS, cos_tile_init, 0)                     X(ELU, elu_tile_init, 0) \
  X(EQZ, eqz_tile_init, 0)                     X(ERF, erf_tile_init, 0) \
  X(ERFC, erfc_tile_init, 0)                   X(ERFINV, erfinv_tile_init, 1) \
  X(EXP, exp_tile_init, 1)                     X(EXP2, exp2_tile_init, 1) \
  X(EXPM1, expm1_tile_init, 1)                 X(FILL, fill_tile_init, 0) \
  X(GELU, gelu_tile_init, 1)                   X(GEZ, gez_tile_init, 0) \
  X(GTZ, gtz_tile_init, 0)                     X(HEAVISIDE, heaviside_tile_init, 0) \
  X(I0, i0_tile_init, 0)                       X(ISFINITE, isfinite_tile_init, 0) \
  X(ISINF, isinf_tile_init, 0)                 X(ISNAN, isnan_tile_init, 0) \
  X(ISNEGINF, isneginf_tile_init, 0)           X(ISPOSINF, isposinf_tile_init, 0) \
  X(LEAKY_RELU, leaky_relu_tile_init, 0)       X(LEZ, lez_tile_init, 0) \
  X(LOG, log_tile_init, 1)                     X(LOG1P, log1p_tile_init, 1) \
  X(LOG_WITH_BASE, log_with_base_tile_init, 1) X(LOGICAL_NOT, logical_not_unary_tile_init, 0) \
  X(LTZ, ltz_tile_init, 0)                     X(NEGATIVE, negative_tile_init, 0) \
  X(NEZ, nez_tile_init, 0)                     X(POWER, power_tile_init, 1) \
  X(RECIP, recip_tile_init, 1)                 X(RELU, relu_tile_init, 0) \
  X(RELU_MAX, relu_max_tile_init, 0)           X(RELU_MIN, relu_min_tile_init, 0) \
  X(ROUNDING, rounding_op_tile_init, 0)        X(RSQRT, rsqrt_tile_init, 1) \
  X(SIGMOID, sigmoid_tile_init, 1)             X(SIGN, sign_tile_init, 0) \
  X(SIGNBIT, signbit_tile_init, 0)             X(SILU, silu_tile_init, 1) \
  X(SIN, sin_tile_init, 0)                     X(SQRT, sqrt_tile_init, 1) \
  X(SQUARE, square_tile_init, 0)               X(TAN, tan_tile_init, 0) \
  X(TANH, tanh_tile_init, 1)                   X(BINOP_WITH_SCALAR, binop_with_scalar_tile_init, 0) \
  X(ADD_BINARY, add_binary_tile_init, 0)       X(SUB_BINARY, sub_binary_tile_init, 0) \
  X(RSUB_BINARY, rsub_binary_tile_init, 0)     X(MUL_BINARY, mul_binary_tile_init, 0) \
  X(DIV_BINARY, div_binary_tile_init, 1)       X(POWER_BINARY, power_binary_tile_init, 1) \
  X(MAX, binary_max_tile_init, 0)              X(MIN, binary_min_tile_init, 0) \
  X(COPY_DEST, copy_dest_values_init, 0)       X(TYPECAST, typecast_tile_init, 0) \
  X(WHERE, where_tile_init, 0)                 X(UNARY_EQ, unary_eq_tile_init, 0) \
  X(UNARY_NE, unary_ne_tile_init, 0)           X(UNARY_LT, unary_lt_tile_init, 0) \
  X(UNARY_LE, unary_le_tile_init, 0)           X(UNARY_GT, unary_gt_tile_init, 0) \
  X(UNARY_GE, unary_ge_tile_init, 0)           X(UNARY_MAX, unary_max_tile_init, 0) \
  X(UNARY_MIN, unary_min_tile_init, 0)         X(LT_INT32, lt_int32_tile_init, 0) \
  X(LE_INT32, le_int32_tile_init, 0)           X(GT_INT32, gt_int32_tile_init, 0) \
  X(GE_INT32, ge_int32_tile_init, 0)           X(BITWISE, binary_bitwise_tile_init, 0) \
  X(SHIFT, binary_shift_tile_init, 0)          X(XLOGY, xlogy_binary_tile_init, 1) \
  X(MASK, mask_tile_init, 0) \
  X(THRESHOLD, threshold_tile_init, 0)         X(CLAMP, clamp_tile_init, 0) \
  X(ACOSH, acosh_tile_init, 0)                 X(ASINH, asinh_tile_init, 0) \
  X(ATANH, atanh_tile_init, 0)                 X(CBRT, cbrt_tile_init, 0) \
  X(COSH, cosh_tile_init, 0)                   X(SINH, sinh_tile_init, 0) \
  X(HARDMISH, hardmish_tile_init, 0)           X(HARDSIGMOID, hardsigmoid_tile_init, 0) \
  X(SOFTSIGN, softsign_tile_init, 0)           X(CELU, celu_tile_init, 0) \
  X(SELU, selu_tile_init, 0)                   X(SOFTPLUS, softplus_tile_init, 0) \
  X(SOFTSHRINK, softshrink_tile_init, 0)       X(FMOD, fmod_tile_init, 0) \
  X(REMAINDER, remainder_tile_init, 0)         X(RDIV, rdiv_tile_init, 0) \
  X(RPOW, rpow_tile_init, 0)                   X(LOGSIGMOID, logsigmoid_tile_init, 0) \
  X(ADDCMUL, addcmul_tile_init, 0)             X(CUMSUM, cumsum_tile_init, 0) \
  X(TOPK, topk_tile_init, 0)                   X(WELFORD, welford_init, 0) \
  X(SUM_INT, sfpu_sum_int_init, 0)
/* clang-format on */

#define SIM_INIT_ENUMERATOR(name, ...) SIM_INIT_##name,
typedef enum sim_sfpu_init {
  SIM_SFPU_INITS(SIM_INIT_ENUMERATOR) SIM_INIT_DROPOUT,
  SIM_INIT_RAND,
  SIM_SFPU_INIT_COUNT
} sim_sfpu_init;
#undef SIM_INIT_ENUMERATOR

void sim_init_sfpu(sim_kernel *kernel, sim_sfpu_init init);
void sim_init_dropout(sim_kernel *kernel, uint32_t seed);
sim_step sim_sfpu_expect_init(sim_kernel *kernel, sim_sfpu_init init);

sim_step sim_sfpu_unary(sim_kernel *kernel, sim_sfpu_op op, uint32_t slot, uint32_t param);
sim_step sim_sfpu_with_two(sim_kernel *kernel, sim_sfpu_op op, uint32_t slot, uint32_t first,
                           uint32_t second);
sim_step sim_sfpu_binary(sim_kernel *kernel, sim_sfpu_op op, uint32_t a, uint32_t b, uint32_t slot);
sim_step sim_sfpu_copy(sim_kernel *kernel, uint32_t slot, uint32_t from);
sim_step sim_sfpu_fill_integer(sim_kernel *kernel, uint32_t slot, uint32_t value);
sim_step sim_sfpu_where(sim_kernel *kernel, uint32_t condition, uint32_t yes, uint32_t no,
                        uint32_t slot);
sim_step sim_sfpu_typecast(sim_kernel *kernel, uint32_t slot, tanto_data_format from,
                           tanto_data_format format);
sim_step sim_sfpu_dropout(sim_kernel *kernel, uint32_t slot, uint32_t probability, uint32_t scale);
sim_step sim_sfpu_random(sim_kernel *kernel, uint32_t slot, float least, float range);

#endif
