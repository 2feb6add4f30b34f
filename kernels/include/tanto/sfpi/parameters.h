// The LLK's names for registers, modes and operations.
#pragma once

// clang-format off
enum class SfpuType {
  abs, abs_int32, acos, acosh, add1, add_int32, add_top_row, add_uint16, add_uint32, addcmul,
  alt_complex_rotate90, asin, asinh, atan, atanh, bitwise_and, bitwise_not, bitwise_or, bitwise_xor,
  cast_fp32_to_fp16a, cbrt, ceil, celu, clamp, cosh, cosine, cpy_values, cumsum, dequant_int32,
  div_int32, div_int32_floor, div_int32_trunc, dropout, elu, equal_zero, erf, erfc, erfinv, exp2,
  exp_with_base, expm1, exponential, fill, floor, fmod, fmod_int32, frac, gcd, ge, gelu, gelu_appx,
  gelu_derivative, greater_than_equal_zero, greater_than_zero, gt, hardmish, hardsigmoid, hardtanh,
  heaviside, i0, i1, isfinite, isinf, isnan, isneginf, isposinf, lcm, le, left_shift,
  less_than_equal_zero, less_than_zero, log, log1p, log_with_base, logical_not_unary, lrelu, lt,
  mask, max, max_int32, max_pool_with_indices, max_uint32, min, min_int32, min_uint32, mul_int32,
  mul_uint16, negative, not_equal_zero, power, prelu, quant_int32, rdiv, reciprocal, reduce,
  relu_max, relu_min, remainder, remainder_int32, requant_int32, reshuffle_rows, right_shift, round,
  rpow, rsqrt, selu, sigmoid, sigmoid_appx, sign, signbit, silu, sine, sinh, softplus, softshrink,
  softsign, sqrt, square, sub_int32, sub_uint16, tan, tanh, tanh_derivative, threshold, tiled_prod,
  topk_local_sort, topk_merge, topk_rebuild, trunc, typecast, unary_eq, unary_ge, unary_gt,
  unary_le, unary_lt, unary_max, unary_max_int32, unary_max_uint32, unary_min, unary_min_int32,
  unary_min_uint32, unary_ne, unused, where,
};

namespace ckernel {
struct p_sfpu {
  enum : uint32_t {
    LREG0, LREG1, LREG2, LREG3, LREG4, LREG5, LREG6, LREG7, LCONST_0_8373, LCONST_0, LCONST_1,
    LREG11, LREG12, LREG13, LREG14, LTILEID, LCONST_neg1 = 11,
    kCONST_0 = 0, kCONST_1_FP16A = 0x3C00, kCONST_1_FP16B = 0x3F80,
    kCONST_Exp_8Bit = 0, kCONST_Exp_5Bit,
  };
};

// The last two have upstream's values, which are those of rows 0 and 1.
struct p_sfpswap {
  enum : uint32_t {
    UNCONDITIONALLY, ALL_ROWS_MAX, ROWS_01_MAX, ROWS_02_MAX, ROWS_03_MAX, ROW_0_MAX, ROW_1_MAX,
    ROW_2_MAX = 5, ROW_3_MAX,
  };
};

struct p_setrwc {
  enum : uint32_t {
    CLR_NONE, CLR_A, CLR_B, CLR_AB,
    SET_A = 1, SET_B, SET_AB, SET_D, SET_AD, SET_BD, SET_ABD, SET_F, SET_A_F, SET_B_F, SET_AB_F,
    SET_D_F, SET_AD_F, SET_BD_F, SET_ABD_F,
    CR_A = 1, CR_B, CR_AB, CR_D, CR_AD, CR_BD, CR_ABD, C_TO_CR_MODE,
  };
};

struct p_stall {
  enum : uint32_t {
    NONE, THCON, UNPACK = 0x6, PACK = 0x78, MATH = 0x80, TRISC_CFG = 0x2000, WAIT_SFPU = 0x4000,
    SFPU1 = 0x4000, STALL_SYNC = 0x2, STALL_PACK = 0x4, STALL_UNPACK = 0x8, STALL_MATH = 0x40,
    STALL_CFG = 0x80, STALL_SFPU = 0x100, STALL_THREAD = 0x1FF,
  };
};
} // namespace ckernel
// clang-format on
