// What the math kernels that Ronin generates call: an init for each unit, apart from the others'.
#pragma once

#include <tanto/metal/reduce.h>
#include <tanto/objects.h>

using _sim::tanto_compute_init, _sim::tanto_pack_col_init, _sim::tanto_pack_init,
    _sim::tanto_pack_row_init, _sim::tanto_pack_scalar_init;

#define TANTO_UNPACK_ONE(name, work)                   \
  ALWI void tanto_unpack_##name##_init(uint32 in) {    \
    _sim::tanto_unpack_init(_sim::work, 0, in, in, 0); \
  }
#define TANTO_UNPACK_TWO(name, work, dim)                    \
  ALWI void tanto_unpack_##name##_init(uint32 a, uint32 b) { \
    _sim::tanto_unpack_init(_sim::work, dim, a, b, 0);       \
  }
#define TANTO_FPU(name, work, op, dim) \
  ALWI void tanto_##name##_init() { _sim::tanto_math_init(_sim::work, op, dim, false); }
#define TANTO_ELTWISE(unpack, suffix, dim)     \
  TANTO_UNPACK_TWO(unpack, Eltwise, dim)       \
  TANTO_FPU(add##suffix, Eltwise, ELWADD, dim) \
  TANTO_FPU(sub##suffix, Eltwise, ELWSUB, dim) \
  TANTO_FPU(mul##suffix, Eltwise, ELWMUL, dim)
#define TANTO_REDUCE(name, dim)                  \
  TANTO_UNPACK_TWO(reduce_##name, Reduce, dim)   \
  TANTO_FPU(reduce_sum_##name, Reduce, SUM, dim) \
  TANTO_FPU(reduce_max_##name, Reduce, MAX, dim)

TANTO_UNPACK_ONE(unary, Copy)
TANTO_UNPACK_ONE(transpose, Transpose)
TANTO_UNPACK_ONE(untilize_block, Untilize)
TANTO_FPU(copy, Copy, 0, 0)
TANTO_FPU(transpose, Transpose, 0, 0)
TANTO_FPU(tilize_block, Tilize, 0, 0)
TANTO_FPU(untilize_block, Untilize, 0, 0)
TANTO_ELTWISE(binary, , NONE)
TANTO_ELTWISE(bcast_rows, _bcast_rows, ROW)
TANTO_ELTWISE(bcast_cols, _bcast_cols, COL)
TANTO_ELTWISE(bcast_scalar, _bcast_scalar, SCALAR)
TANTO_REDUCE(rows, REDUCE_ROW)
TANTO_REDUCE(cols, REDUCE_COL)
TANTO_REDUCE(scalar, REDUCE_SCALAR)

ALWI void tanto_unpack_tilize_block_init(uint32 in, uint32 tiles) {
  _sim::tanto_unpack_init(_sim::Tilize, 0, in, in, tiles);
}
ALWI void tanto_unpack_matmul_init(uint32 a, uint32 b, bool transpose) {
  _sim::tanto_unpack_init(_sim::Matmul, 0, a, b, transpose);
}
ALWI void tanto_matmul_init(bool transpose) {
  _sim::tanto_math_init(_sim::Matmul, 0, 0, transpose);
}

#define TANTO_SFPU(name, init) \
  ALWI void tanto_##name##_init() { _sim::init(); }
#define TANTO_SFPU_SLOT(row, name, init) TANTO_SFPU(name, init)
#define TANTO_SFPU_SLOTS(row, name, init) TANTO_SFPU(name##_dst, init)
TANTO_SFPU_slot(TANTO_SFPU_SLOT)
TANTO_SFPU_scalar(TANTO_SFPU_SLOT)
TANTO_SFPU_exponent(TANTO_SFPU_SLOT)
TANTO_SFPU_pair(TANTO_SFPU_SLOTS)
TANTO_SFPU(binary_scalar, binop_with_scalar_tile_init)
TANTO_SFPU(cast, typecast_tile_init)
TANTO_SFPU(copy_dst, copy_dest_values_init)
TANTO_SFPU(logical_not, logical_not_unary_tile_init)
TANTO_SFPU(max, binary_max_tile_init)
TANTO_SFPU(power_dst, power_binary_tile_init)

// Ronin's SFPU calls have the names of Metalium's, but mean what Tanto's methods do.
constexpr bool FAST_AND_APPROX = false;

namespace _ronin {
#define TANTO_ON_SLOT(row, ...) \
  ALWI void row(uint32 dst, bool = FAST_AND_APPROX) { _contract::row(dst); }
#define TANTO_WITH_SCALAR(row, ...) using _contract::row;
#define TANTO_ON_SLOTS(row, ...) \
  ALWI void row(uint32 dst, uint32 other) { _contract::row(dst, other, dst); }
TANTO_SFPU_slot(TANTO_ON_SLOT)
TANTO_SFPU_scalar(TANTO_WITH_SCALAR)
TANTO_SFPU_exponent(TANTO_WITH_SCALAR)
TANTO_SFPU_pair(TANTO_ON_SLOTS)
} // namespace _ronin

ALWI void tanto_max_tile(uint32 dst) { _ronin::binary_max_tile(dst, dst + 1); }
ALWI void tanto_cast_bf16_u16(uint32 dst) {
  _contract::typecast_tile(dst, uint32(DataFormat::Float16_b), uint32(DataFormat::UInt16));
}
ALWI void tanto_cast_u16_bf16(uint32 dst) {
  _contract::typecast_tile(dst, uint32(DataFormat::UInt16), uint32(DataFormat::Float16_b));
}

#define copy_dest_values _contract::copy_dest_values
#define div_unary_tile _sim::tanto_div_unary_tile
#define relu_min_tile _sim::tanto_relu_min_tile
#define log_with_base_tile _sim::tanto_log_with_base_tile
#define logical_not_tile _ronin::logical_not_unary_tile
#define abs_tile _ronin::abs_tile
#define acos_tile _ronin::acos_tile
#define asin_tile _ronin::asin_tile
#define atan_tile _ronin::atan_tile
#define ceil_tile _ronin::ceil_tile
#define cos_tile _ronin::cos_tile
#define eqz_tile _ronin::eqz_tile
#define erf_tile _ronin::erf_tile
#define erfc_tile _ronin::erfc_tile
#define erfinv_tile _ronin::erfinv_tile
#define exp_tile _ronin::exp_tile
#define exp2_tile _ronin::exp2_tile
#define expm1_tile _ronin::expm1_tile
#define floor_tile _ronin::floor_tile
#define gelu_tile _ronin::gelu_tile
#define gez_tile _ronin::gez_tile
#define gtz_tile _ronin::gtz_tile
#define i0_tile _ronin::i0_tile
#define isfinite_tile _ronin::isfinite_tile
#define isinf_tile _ronin::isinf_tile
#define isnan_tile _ronin::isnan_tile
#define isneginf_tile _ronin::isneginf_tile
#define isposinf_tile _ronin::isposinf_tile
#define lez_tile _ronin::lez_tile
#define log_tile _ronin::log_tile
#define ltz_tile _ronin::ltz_tile
#define nez_tile _ronin::nez_tile
#define recip_tile _ronin::recip_tile
#define relu_tile _ronin::relu_tile
#define rsqrt_tile _ronin::rsqrt_tile
#define sigmoid_tile _ronin::sigmoid_tile
#define sign_tile _ronin::sign_tile
#define signbit_tile _ronin::signbit_tile
#define sin_tile _ronin::sin_tile
#define sqrt_tile _ronin::sqrt_tile
#define square_tile _ronin::square_tile
#define tan_tile _ronin::tan_tile
#define tanh_tile _ronin::tanh_tile
#define add_unary_tile _ronin::add_unary_tile
#define sub_unary_tile _ronin::sub_unary_tile
#define rsub_unary_tile _ronin::rsub_unary_tile
#define mul_unary_tile _ronin::mul_unary_tile
#define elu_tile _ronin::elu_tile
#define fill_tile_bitcast _ronin::fill_tile_bitcast
#define heaviside_tile _ronin::heaviside_tile
#define leaky_relu_tile _ronin::leaky_relu_tile
#define relu_max_tile _ronin::relu_max_tile
#define power_tile _ronin::power_tile
#define add_binary_tile _ronin::add_binary_tile
#define sub_binary_tile _ronin::sub_binary_tile
#define rsub_binary_tile _ronin::rsub_binary_tile
#define mul_binary_tile _ronin::mul_binary_tile
#define div_binary_tile _ronin::div_binary_tile
#define power_binary_tile _ronin::power_binary_tile
