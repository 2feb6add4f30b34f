// The vector engine's elementwise operations on floats. The lists of the plain ones come from the
// catalogue. Later releases have more template arguments, which repeat the kernel's options.
#pragma once

namespace ckernel {

#define TANTO_INIT(name) \
  template <auto...> ALWI void name() { _sim::name(); }
#define TANTO_UNARY(name, ...) \
  template <auto...> ALWI void name(uint32_t dst) { _sim::name(dst); }
#define TANTO_SCALAR(name, ...) \
  template <auto...> ALWI void name(uint32_t dst, uint32_t scalar) { _sim::name(dst, scalar); }
// With two slots, as it once had, the result replaces the first.
#define TANTO_BINARY(name, ...)                                             \
  template <auto...> ALWI void name(uint32_t a, uint32_t b, uint32_t out) { \
    _sim::name(a, b, out);                                                  \
  }                                                                         \
  ALWI void name(uint32_t a, uint32_t b) { _sim::name(a, b, a); }
// The init and the call must agree on whether to approximate.
#define TANTO_APPROXIMATE(name, usual)                                                           \
  template <bool approx = usual, auto...> ALWI void name##_init() { _sim::name##_init(approx); } \
  template <bool approx = usual, auto...> ALWI void name(uint32_t dst) { _sim::name(approx, dst); }
// The init loads the same for both.
#define TANTO_FAST(name)  \
  TANTO_INIT(name##_init) \
  template <bool fast = false, auto...> ALWI void name(uint32_t dst) { _sim::name(fast, dst); }

// clang-format off
TANTO_PLAIN_INITS(TANTO_INIT)
TANTO_PLAIN_slot(TANTO_UNARY) TANTO_PLAIN_pair(TANTO_BINARY)
TANTO_PLAIN_scalar(TANTO_SCALAR) TANTO_PLAIN_exponent(TANTO_SCALAR)
TANTO_APPROXIMATE(erf_tile, true) TANTO_APPROXIMATE(erfc_tile, true) TANTO_APPROXIMATE(gelu_tile, true)
TANTO_APPROXIMATE(expm1_tile, false) TANTO_APPROXIMATE(tanh_tile, false)
TANTO_FAST(log_tile) TANTO_FAST(log1p_tile) TANTO_FAST(sqrt_tile)
TANTO_INIT(log_with_base_tile_init)

template <bool fast = false, auto...> ALWI void log_with_base_tile(uint32_t dst, uint32_t scale) {
  _sim::log_with_base_tile(fast, dst, scale);
}
// clang-format on

#undef TANTO_INIT
#undef TANTO_UNARY
#undef TANTO_SCALAR
#undef TANTO_BINARY
#undef TANTO_APPROXIMATE
#undef TANTO_FAST

template <bool approx = false, bool fast = true, uint32_t scale = 0x3F800000, auto...>
ALWI void exp_tile_init() {
  _sim::exp_tile_init(approx, fast, scale);
}
template <bool approx = false, bool fast = true, bool scaled = false, bool unbounded = false,
          int iterations = 8, auto...>
ALWI void exp_tile(uint32_t dst, int vector_mode = RC, uint16_t bfloat16_scale = 0x3F80) {
  _sim::exp_tile(approx, fast, scaled, unbounded, iterations, dst, vector_mode, bfloat16_scale);
}

template <bool approx = false, auto...> ALWI void sigmoid_tile_init() {
  _sim::sigmoid_tile_init(approx);
}
template <int vector_mode = RC, bool approx = false, auto...> ALWI void sigmoid_tile(uint32_t dst) {
  _sim::sigmoid_tile(vector_mode, approx, dst);
}

template <bool legacy = true, auto...> ALWI void recip_tile_init() {
  _sim::recip_tile_init(legacy);
}
template <bool legacy = true, auto...> ALWI void recip_tile(uint32_t dst, int vector_mode = RC) {
  _sim::recip_tile(legacy, dst, vector_mode);
}

template <bool legacy = false, auto...> ALWI void rsqrt_tile_init() {
  _sim::rsqrt_tile_init(legacy);
}
template <bool legacy = false, bool fast = false, auto...> ALWI void rsqrt_tile(uint32_t dst) {
  _sim::rsqrt_tile(legacy, fast, dst);
}

template <RoundingMode rounding = RoundingMode::None>
ALWI void rdiv_tile(uint32_t dst, uint32_t dividend, int vector_mode = RC) {
  _sim::rdiv_tile(uint32_t(rounding), dst, dividend, vector_mode);
}

ALWI void rpow_tile(uint32_t dst, uint32_t base, int vector_mode) {
  _sim::rpow_tile(dst, base, vector_mode);
}
ALWI void binary_max_tile(uint32_t a, uint32_t b, uint32_t out, int vector_mode) {
  _sim::binary_max_tile(a, b, out, vector_mode);
}
ALWI void binary_min_tile(uint32_t a, uint32_t b, uint32_t out, int vector_mode) {
  _sim::binary_min_tile(a, b, out, vector_mode);
}

using _sim::celu_tile, _sim::clamp_tile, _sim::dropout_tile, _sim::fmod_tile, _sim::hardtanh_tile,
    _sim::i1_tile, _sim::identity_tile, _sim::mask_posinf_tile, _sim::power_iterative_tile,
    _sim::power_iterative_tile_init, _sim::remainder_tile, _sim::selu_tile, _sim::softplus_tile,
    _sim::stochastic_round_tile, _sim::threshold_tile;
using _sim::fill_tile_int, _sim::rand_tile;

ALWI void fmod_tile_init(uint32_t divisor, uint32_t reciprocal) {
  _sim::fmod_tile_init(divisor, reciprocal);
}
ALWI void remainder_tile_init(uint32_t divisor, uint32_t reciprocal) {
  _sim::remainder_tile_init(divisor, reciprocal);
}
ALWI void dropout_kernel_init(uint32_t seed = 0) { _sim::dropout_kernel_init(seed); }
ALWI void rand_tile_init(uint32_t seed = 0) { _sim::rand_tile_init(seed); }
ALWI void leaky_relu_tile(uint32_t dst) { _sim::leaky_relu_tile(dst, 0); }
ALWI void round_tile(uint32_t dst, int32_t decimals) { _sim::round_tile(dst, decimals); }

ALWI void fill_tile(uint32_t dst, float value) {
  fill_tile_bitcast(dst, __builtin_bit_cast(uint32_t, value));
}

ALWI void mask_tile(uint32_t dst, uint32_t mask, DataFormat format = DataFormat::Float16_b) {
  _sim::mask_tile(dst, mask, uint32_t(format));
}

// These calls address DST by the width of a format, unless that is a block format or UInt16.
template <DataFormat format> ALWI void _expect_dst_of() {
  using F = DataFormat;
  constexpr bool is_wide =
      format == F::Float32 || format == F::Tf32 || format == F::Int32 || format == F::UInt32;
  constexpr bool is_narrow =
      format == F::Float16_b || format == F::Float16 || format == F::Int8 || format == F::UInt8;
  if (DST_ACCUM_MODE ? is_narrow : is_wide) _sim::report_dst_width();
}

template <DataFormat format>
ALWI void addcmul_tile(uint32_t a, uint32_t b, uint32_t c, uint32_t out, uint32_t value) {
  if (format == DataFormat::Float32) _expect_dst_of<format>();
  _sim::addcmul_tile(a, b, c, out, value);
}

template <DataFormat... format>
ALWI void where_tile(uint32_t condition, uint32_t yes, uint32_t no, uint32_t out) {
  (_expect_dst_of<format>(), ...);
  _sim::where_tile(condition, yes, no, out);
}

template <DataFormat... format> ALWI void copy_dest_values(uint32_t from, uint32_t to) {
  (_expect_dst_of<format>(), ...);
  _sim::copy_dest_values(to, from);
}

TANTO_SAME_AS(floor_tile_init, rounding_op_tile_init)
TANTO_SAME_AS(ceil_tile_init, rounding_op_tile_init)
TANTO_SAME_AS(hardtanh_tile_init, clamp_tile_init)
TANTO_SAME_AS(prelu_tile_init, leaky_relu_tile_init)
TANTO_SAME_AS(prelu_tile, leaky_relu_tile)
TANTO_SAME_AS(rsub_tile_init, binop_with_scalar_tile_init)
TANTO_SAME_AS(rsub_tile, rsub_unary_tile)

} // namespace ckernel
