// The vector engine's operations on integers, and its conversions.
#pragma once

namespace ckernel {

template <uint32_t from, uint32_t to> ALWI void typecast_tile(uint32_t dst) {
  _sim::typecast_tile(dst, from, to);
}

// A slot knows whether it holds integers, so their operations are the plain ones.
#define TANTO_TYPED(name, other) \
  template <auto..., typename... Words> ALWI void name(Words... words) { other(words...); }
#define TANTO_TYPED_BINARY(name, other) \
  TANTO_TYPED(name##_tile, other##_tile) TANTO_TYPED(name##_tile_init, other##_tile_init)
TANTO_TYPED_BINARY(add_int, add_binary)
TANTO_TYPED_BINARY(sub_int, sub_binary)
TANTO_TYPED_BINARY(rsub_int, rsub_binary)
TANTO_TYPED_BINARY(mul_int, mul_binary)
TANTO_TYPED_BINARY(add_int32, add_binary)
TANTO_TYPED_BINARY(sub_int32, sub_binary)
TANTO_TYPED_BINARY(mul_int32, mul_binary)
TANTO_TYPED_BINARY(binary_max_int32, binary_max)
TANTO_TYPED_BINARY(binary_min_int32, binary_min)
TANTO_TYPED_BINARY(max, binary_max)
#define TANTO_TYPED_UNARY(name) \
  TANTO_TYPED(name##_int32, name) TANTO_TYPED(name##_uint32, name) TANTO_TYPED(name##_uint16, name)
TANTO_TYPED_UNARY(abs_tile)
TANTO_TYPED_UNARY(negative_tile)
TANTO_TYPED_UNARY(relu_tile)
TANTO_TYPED_UNARY(eqz_tile)
TANTO_TYPED_UNARY(nez_tile)
TANTO_TYPED_UNARY(ltz_tile)
TANTO_TYPED_UNARY(lez_tile)
TANTO_TYPED_UNARY(gtz_tile)
TANTO_TYPED_UNARY(gez_tile)
TANTO_TYPED_UNARY(logical_not_unary_tile)
#undef TANTO_TYPED_UNARY
#undef TANTO_TYPED_BINARY
#undef TANTO_TYPED

} // namespace ckernel
