/* Wormhole's multiply-add, which is not IEEE's. docs/sfpi.md has its rules. */

#define EXPONENT_BITS 0x7F800000U
#define FRACTION_BITS 0x007FFFFFU
#define HIDDEN_BIT 0x00800000U

SIM_INLINE words all(uint32_t x) { return x + (words){0}; }
SIM_INLINE words either(mask which, words yes, words no) {
  return (words)pick(which, (ints)yes, (ints)no);
}
SIM_INLINE words only(mask which, words x) { return (words)which & x; }
SIM_INLINE ints exponent_in(words x) { return (ints)(x >> 23 & 0xFF); }

/* A denormal counts as 0. */
SIM_INLINE words mantissa_in(words x) {
  return only(exponent_in(x) != 0, (x & FRACTION_BITS) | HIDDEN_BIT);
}

/* Of 1 to 2^31 - 1. With no two ones in a row, the conversion cannot round up to a power of two. */
SIM_INLINE ints highest_bit(words x) {
  return exponent_in((words) __builtin_convertvector((ints)(x & ~(x >> 1)), floats)) - 127;
}

/* The top 28 of its 48 bits, of which the last also stands for those below. */
SIM_INLINE words short_product(words x, words y) {
  words x_high = x >> 12, y_high = y >> 12, x_low = x & 0xFFF, y_low = y & 0xFFF;
  words low = x_low * y_low, middle = x_high * y_low + x_low * y_high + (low >> 12);
  mask is_inexact = ((middle & 0xFF) | (low & 0xFFF)) != 0;
  return (((x_high * y_high) << 4) + (middle >> 8)) | only(is_inexact, all(1));
}

/* What is shifted out leaves a last bit, unless nothing else is left. */
SIM_INLINE words aligned(words x, ints distance) {
  words count = (words)pick(distance > 31, every(31), distance), rest = x >> count;
  return rest | only((rest != 0) & (rest << count != x), all(1));
}

/* The bits of mantissa * 2^(exponent - 153), without a sign: 0 if tiny, and infinity if huge. */
SIM_INLINE words normalised(words mantissa, ints exponent) {
  ints excess = highest_bit(mantissa | 1) - 26;
  exponent += excess;
  words up = (words)most(-excess, every(0)), down = (words)most(excess, every(0));
  words scaled = mantissa << up >> down | only(excess > 0, mantissa & 1);
  words bits = ((words)exponent << 23) + (scaled >> 3 & FRACTION_BITS);
  bits -= (words)((ints)((scaled & 7) + (bits & 1)) > 4);
  bits = either(exponent > 254, all(EXPONENT_BITS), bits);
  return only((mantissa != 0) & ((ints)bits >= (int32_t)HIDDEN_BIT), bits);
}

SIM_INLINE mask is_not_number(words x) { return (ints)(x & ~SIGN_BIT) > (int32_t)EXPONENT_BITS; }

SIM_INLINE words chip_mad(words x, words y, words z) {
  ints x_exponent = exponent_in(x), y_exponent = exponent_in(y), z_exponent = exponent_in(z);
  ints p_exponent = x_exponent + y_exponent - 127;
  words p_sign = (x ^ y) & SIGN_BIT, z_sign = z & SIGN_BIT;
  words p = short_product(mantissa_in(x), mantissa_in(y));
  mask p_is_huge = (x_exponent == 255) | (y_exponent == 255) | (p_exponent > 254);
  mask z_is_huge = z_exponent == 255, is_opposed = p_sign != z_sign;
  mask p_is_invalid = is_not_number(x) | is_not_number(y) | (p_is_huge & (p == 0)) |
                      (p_is_huge & z_is_huge & ~is_not_number(z) & is_opposed);

  mask p_counts = (p != 0) & (p_exponent >= 0);
  p_exponent = p_counts & pick(p_exponent > 255, every(255), p_exponent);
  ints exponent = most(p_exponent, z_exponent);
  ints left = (ints)aligned(only(p_counts, p), exponent - p_exponent);
  ints right = (ints)aligned(mantissa_in(z) << 3, exponent - z_exponent);
  words size = normalised((words)absolute(left + negated_if(is_opposed, right)), exponent);
  words sum = only(size != 0, size | either(right > left, z_sign, p_sign));

  /* The sum's bits leak into a NaN. */
  words nan = either(p_is_invalid, p_sign, z_sign) | EXPONENT_BITS | 1 | size;
  words number = either(z_is_huge, z, either(p_is_huge, p_sign | EXPONENT_BITS, sum));
  return either(p_is_invalid | is_not_number(z), nan, number);
}
