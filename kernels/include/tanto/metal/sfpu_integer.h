// The vector engine's operations on integers, and its conversions.
#pragma once

namespace _sim {
// The baseline names a DataFormat, and older releases whether the data is in sign and magnitude.
// Without a format, the integers are as wide as DST.
struct IntegerOptions {
  uint32_t format = 0;
  bool sign_magnitude = false, is_valid = true;

  constexpr void take(bool flag) { sign_magnitude = flag; }
  constexpr void take(DataFormat named) {
    format = uint32_t(named);
    is_valid =
        named == DataFormat::Int32 || named == DataFormat::UInt32 || named == DataFormat::UInt16;
  }
  template <typename... Options> constexpr IntegerOptions(Options... options) {
    (take(options), ...);
  }
};

template <auto... options> constexpr IntegerOptions integer_options() {
  static_assert(IntegerOptions(options...).is_valid, "the format must be Int32, UInt32 or UInt16");
  return {options...};
}
} // namespace _sim

namespace ckernel {

template <uint32_t from = 0, uint32_t to = 0> ALWI void typecast_tile_init() {
  _sim::typecast_tile_init(from, to);
}
template <uint32_t from, uint32_t to> ALWI void typecast_tile(uint32_t dst) {
  _sim::typecast_tile(dst, from, to);
}

using _sim::abs_tile_int32, _sim::add_unary_tile_int32, _sim::bitwise_and_tile,
    _sim::bitwise_not_tile, _sim::bitwise_or_tile, _sim::bitwise_xor_tile, _sim::clamp_tile_int32,
    _sim::dequant_tile_init, _sim::div_int32_floor_tile_init, _sim::div_int32_trunc_tile_init,
    _sim::eqz_tile_int32, _sim::eqz_tile_uint16, _sim::eqz_tile_uint32, _sim::fmod_int32_tile_init,
    _sim::gez_tile_int32, _sim::gtz_tile_int32, _sim::left_shift_tile, _sim::lez_tile_int32,
    _sim::logical_not_unary_tile_int32, _sim::logical_not_unary_tile_uint16,
    _sim::logical_not_unary_tile_uint32, _sim::ltz_tile_int32, _sim::negative_tile_int32,
    _sim::nez_tile_int32, _sim::nez_tile_uint16, _sim::nez_tile_uint32, _sim::quant_tile_init,
    _sim::relu_max_tile_int32, _sim::relu_min_tile_int32, _sim::relu_tile_int32,
    _sim::remainder_int32_tile_init, _sim::requant_tile_init, _sim::right_shift_tile,
    _sim::rsub_unary_int32_tile, _sim::signbit_tile_int32, _sim::sub_unary_tile_int32,
    _sim::unary_eq_tile_int32, _sim::unary_ge_tile_int32, _sim::unary_gt_tile_int32,
    _sim::unary_le_tile_int32, _sim::unary_lt_tile_int32, _sim::unary_max_int32_tile,
    _sim::unary_min_int32_tile, _sim::unary_ne_tile_int32;

ALWI void identity_tile_uint32(uint32_t dst) {
  _expect_dst_of<DataFormat::UInt32>();
  identity_tile(dst);
}

// With two slots, as these once had, the result replaces the first.
#define TANTO_PAIR(name) \
  using _sim::name;      \
  ALWI void name(uint32_t a, uint32_t b) { name(a, b, a); }
#define TANTO_TYPED(name, row, ...)                                                 \
  template <auto... options> ALWI void name(uint32_t a, uint32_t b, uint32_t out) { \
    constexpr auto chosen = _sim::integer_options<__VA_ARGS__ options...>();        \
    _sim::row(a, b, out, chosen.format, chosen.sign_magnitude);                     \
  }                                                                                 \
  template <auto... options> ALWI void name(uint32_t a, uint32_t b) { name<options...>(a, b, a); }
#define TANTO_WITH_FORMAT(name) TANTO_TYPED(name, name, )
#define TANTO_AS_INT32(op) TANTO_TYPED(op##_int32_tile, op##_int_tile, DataFormat::Int32, )

// clang-format off
TANTO_PAIR(lt_int32_tile) TANTO_PAIR(le_int32_tile) TANTO_PAIR(gt_int32_tile) TANTO_PAIR(ge_int32_tile)
TANTO_PAIR(binary_max_int32_tile) TANTO_PAIR(binary_min_int32_tile)
TANTO_PAIR(div_int32_tile) TANTO_PAIR(div_int32_floor_tile) TANTO_PAIR(div_int32_trunc_tile)
TANTO_PAIR(fmod_int32_tile) TANTO_PAIR(remainder_int32_tile) TANTO_PAIR(gcd_tile) TANTO_PAIR(lcm_tile)
TANTO_PAIR(quant_tile) TANTO_PAIR(requant_tile) TANTO_PAIR(dequant_tile)
TANTO_WITH_FORMAT(add_int_tile) TANTO_WITH_FORMAT(sub_int_tile)
TANTO_WITH_FORMAT(rsub_int_tile) TANTO_WITH_FORMAT(mul_int_tile)
TANTO_WITH_FORMAT(bitwise_and_binary_tile) TANTO_WITH_FORMAT(bitwise_or_binary_tile)
TANTO_WITH_FORMAT(bitwise_xor_binary_tile) TANTO_WITH_FORMAT(binary_left_shift_tile)
TANTO_WITH_FORMAT(binary_right_shift_tile) TANTO_WITH_FORMAT(binary_logical_right_shift_tile)
TANTO_AS_INT32(add) TANTO_AS_INT32(sub) TANTO_AS_INT32(mul)
#undef TANTO_AS_INT32
#undef TANTO_WITH_FORMAT
#undef TANTO_TYPED
#undef TANTO_PAIR

template <auto... options> ALWI void mul_int_tile_init() {
  _sim::mul_int_tile_init(_sim::integer_options<options...>().format);
}
ALWI void mul_int32_tile_init() { mul_int_tile_init<DataFormat::Int32>(); }
TANTO_SAME_AS(add_int32_tile_init, add_int_tile_init)
TANTO_SAME_AS(sub_int32_tile_init, sub_int_tile_init)
TANTO_SAME_AS(binary_max_int32_tile_init, binary_max_tile_init)
TANTO_SAME_AS(binary_min_int32_tile_init, binary_min_tile_init)
TANTO_SAME_AS(max_tile_init, binary_max_tile_init)
TANTO_SAME_AS(max_tile, binary_max_tile)

// The baseline has no unsigned forms of these, so they go by what the slot holds.
#define TANTO_UNSIGNED(name) \
  TANTO_SAME_AS(name##_uint32, _contract::name) TANTO_SAME_AS(name##_uint16, _contract::name)
TANTO_UNSIGNED(abs_tile) TANTO_UNSIGNED(negative_tile) TANTO_UNSIGNED(relu_tile)
TANTO_UNSIGNED(ltz_tile) TANTO_UNSIGNED(lez_tile) TANTO_UNSIGNED(gtz_tile) TANTO_UNSIGNED(gez_tile)
#undef TANTO_UNSIGNED
// clang-format on

} // namespace ckernel
