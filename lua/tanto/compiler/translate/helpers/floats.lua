-- Helpers for floats: the 16-bit types, and arithmetic on the bits that Metal's calls take.
return [==[
@float_bits
constexpr uint32_t float_bits(float x) { return __builtin_bit_cast(uint32_t, x); }

@ShortFloat
// A float of 16 bits. Conversions to it round to nearest even.
template <uint32_t fraction> struct ShortFloat {
  static constexpr uint32_t cut = 23 - fraction, top = 0x7FFF >> fraction << fraction;
  static constexpr uint32_t rebias = 127 - (0x3FFF >> fraction);
  uint16_t bits = 0;
  constexpr ShortFloat() = default;
  constexpr ShortFloat(float x) {
    uint32_t wide = float_bits(x) & 0x7FFFFFFF, exponent = wide >> 23, shift = cut;
    uint32_t size = wide - (rebias << 23);
    if (rebias > 0 && exponent <= rebias) {  // a subnormal
      size = rebias - exponent > fraction ? 0 : (wide & 0x7FFFFF) | 0x800000;
      shift += size ? rebias - exponent + 1 : 0;
    }
    size = (size + (1u << (shift - 1)) - 1 + (size >> shift & 1)) >> shift;
    bits = wide > 0x7F800000 ? top | 1 << (fraction - 1)
                             : (float_bits(x) >> 16 & 0x8000) | (size < top ? size : top);
  }
  template <uint32_t other> constexpr ShortFloat(ShortFloat<other> x) : ShortFloat(float(x)) {}
  constexpr operator float() const {
    uint32_t size = bits & 0x7FFF, wide = (size << cut) + (rebias << 23);
    if (size >= top) wide |= 0x7F800000;
    if (rebias > 0 && size >> fraction == 0) wide = float_bits(size * 0x1p-24f);
    return __builtin_bit_cast(float, uint32_t(bits & 0x8000) << 16 | wide);
  }
  template <typename X> constexpr ShortFloat operator+=(X x) { return *this = *this + x; }
  template <typename X> constexpr ShortFloat operator-=(X x) { return *this = *this - x; }
  template <typename X> constexpr ShortFloat operator*=(X x) { return *this = *this * x; }
  template <typename X> constexpr ShortFloat operator/=(X x) { return *this = *this / x; }
  constexpr ShortFloat operator++() { return *this += 1; }
  constexpr ShortFloat operator--() { return *this -= 1; }
  constexpr ShortFloat operator++(int) { ShortFloat old = *this; return ++*this, old; }
  constexpr ShortFloat operator--(int) { ShortFloat old = *this; return --*this, old; }
};

@bfloat16
using bfloat16 = ShortFloat<7>;

@float16
using float16 = ShortFloat<10>;

@float_below
constexpr uint32_t float_below(uint32_t bits) {
  return bits == 0 ? 0x80000001 : bits >> 31 ? bits + 1 : bits - 1;
}

@inverse
constexpr uint32_t inverse(uint32_t bits) { return float_bits(1 / __builtin_bit_cast(float, bits)); }

@inverse_log
// 1 / log(x) for a positive x, by the series of artanh, since the cores have no libm.
constexpr uint32_t inverse_log(uint32_t bits) {
  double x = __builtin_bit_cast(float, bits), sum = 0;
  for (int i = 0; i < 150 && (x > 1.5 || x < 0.75); i++) {
    sum += x > 1 ? 0.6931471805599453 : -0.6931471805599453;
    x *= x > 1 ? 0.5 : 2;
  }
  double z = (x - 1) / (x + 1), term = 2 * z;
  for (int k = 1; k < 20; k += 2, term *= z * z) sum += term / k;
  return float_bits(1 / sum);
}
]==]
