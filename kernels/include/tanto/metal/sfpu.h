// The vector engine. The lists of its operations come from the catalogue. Template flags choose
// among approximations on the chip, and here there is one result. A vector mode lets the chip skip
// faces, and here the whole tile is computed.
#pragma once

namespace ckernel {

#define TANTO_INIT(name) \
  template <auto...> ALWI void name() { _sim::name(); }
#define TANTO_UNARY(name, ...) \
  template <auto...> ALWI void name(uint32_t dst) { _sim::name(dst); }
#define TANTO_SCALAR(name, ...) \
  template <auto...> ALWI void name(uint32_t dst, uint32_t scalar) { _sim::name(dst, scalar); }
// With two slots, as it once had, the result replaces the first.
#define TANTO_BINARY(name, ...)                                                       \
  template <auto...> ALWI void name(uint32_t a, uint32_t b, uint32_t out, int = RC) { \
    _sim::name(a, b, out);                                                            \
  }                                                                                   \
  ALWI void name(uint32_t a, uint32_t b) { _sim::name(a, b, a); }
TANTO_PLAIN_INITS(TANTO_INIT)
TANTO_PLAIN_slot(TANTO_UNARY) TANTO_PLAIN_scalar(TANTO_SCALAR) TANTO_PLAIN_exponent(TANTO_SCALAR)
    TANTO_PLAIN_pair(TANTO_BINARY)
#undef TANTO_INIT
#undef TANTO_UNARY
#undef TANTO_SCALAR
#undef TANTO_BINARY

        using _sim::clamp_tile,
    _sim::dropout_tile, _sim::fill_tile_int, _sim::rand_tile, _sim::selu_tile, _sim::threshold_tile;

ALWI void dropout_kernel_init(uint32_t seed = 0) { _sim::dropout_kernel_init(seed); }
ALWI void rand_tile_init(uint32_t seed = 0) { _sim::rand_tile_init(seed); }

// The host also passes these a reciprocal, which saves the chip a division.
ALWI void celu_tile(uint32_t dst, uint32_t alpha, uint32_t) { celu_tile(dst, alpha); }
ALWI void fmod_tile(uint32_t dst, uint32_t divisor, uint32_t) { fmod_tile(dst, divisor); }
ALWI void fmod_tile_init(uint32_t, uint32_t) { fmod_tile_init(); }
ALWI void remainder_tile(uint32_t dst, uint32_t divisor, uint32_t) { remainder_tile(dst, divisor); }
ALWI void remainder_tile_init(uint32_t, uint32_t) { remainder_tile_init(); }
ALWI void softplus_tile(uint32_t dst, uint32_t beta, uint32_t, uint32_t threshold) {
  _sim::softplus_tile(dst, beta, threshold);
}

template <RoundingMode mode = RoundingMode::None>
ALWI void rdiv_tile(uint32_t dst, uint32_t dividend, int = RC) {
  _sim::rdiv_tile(dst, dividend);
  if (mode == RoundingMode::Trunc) _sim::Stateful(), trunc_tile(dst);
  if (mode == RoundingMode::Floor) _sim::Stateful(), floor_tile(dst);
}

template <DataFormat>
ALWI void addcmul_tile(uint32_t a, uint32_t b, uint32_t c, uint32_t out, uint32_t value) {
  _sim::addcmul_tile(a, b, c, out, value);
}

ALWI void fill_tile(uint32_t dst, float value) {
  fill_tile_bitcast(dst, __builtin_bit_cast(uint32_t, value));
}

using _sim::mask_posinf_tile;
ALWI void mask_tile(uint32_t dst, uint32_t mask, DataFormat = DataFormat::Float16_b) {
  _sim::mask_tile(dst, mask);
}

template <auto...> ALWI void recip_tile(uint32_t dst, int) { recip_tile(dst); }

template <bool approximate = false, bool fast = true, bool scaled = false, auto...>
ALWI void exp_tile(uint32_t dst, int, uint16_t bfloat16_scale = 0x3F80) {
  if (scaled) _sim::Stateful(), mul_unary_tile(dst, uint32_t(bfloat16_scale) << 16);
  exp_tile(dst);
}

ALWI void round_tile(uint32_t dst, int32_t decimals) {
  if (decimals != 0) _sim::fail("rounding to decimal places is not simulated");
  round_tile(dst);
}

template <auto...>
ALWI void where_tile(uint32_t condition, uint32_t yes, uint32_t no, uint32_t out) {
  _sim::where_tile(condition, yes, no, out);
}

template <auto...> ALWI void copy_dest_values(uint32_t from, uint32_t to) {
  _sim::copy_dest_values(to, from);
}

TANTO_SAME_AS(floor_tile_init, rounding_op_tile_init)
TANTO_SAME_AS(ceil_tile_init, rounding_op_tile_init)
TANTO_SAME_AS(power_iterative_tile_init, power_tile_init)
TANTO_SAME_AS(power_iterative_tile, power_tile)
TANTO_SAME_AS(hardtanh_tile_init, clamp_tile_init)
TANTO_SAME_AS(hardtanh_tile, clamp_tile)
TANTO_SAME_AS(prelu_tile_init, leaky_relu_tile_init)
TANTO_SAME_AS(prelu_tile, leaky_relu_tile)
TANTO_SAME_AS(rsub_tile_init, binop_with_scalar_tile_init)
TANTO_SAME_AS(rsub_tile, rsub_unary_tile)

} // namespace ckernel
