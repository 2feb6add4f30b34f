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

/* The top 28 of the 48 bits of their mantissas' product, of which the last also stands for those
   below. A float's product has all but the last few, and the low word of the integers' has
   those. */
SIM_INLINE words short_product(words x, words y) {
  x &= FRACTION_BITS, y &= FRACTION_BITS;
  words rough =
      (words) __builtin_convertvector((floats)(x | 153 << 23) * (floats)(y | 127 << 23), ints);
  words low = (x | HIDDEN_BIT) * (y | HIDDEN_BIT);
  return (rough + (words)((ints)(low - (rough << 20)) >> 20)) | only(low << 12 != 0, all(1));
}

/* What is shifted out leaves a last bit, unless nothing else is left. */
SIM_INLINE words aligned(words x, ints distance) {
  words count = (words)least(distance, every(31)) & 31, rest = x >> count;
  return rest | only((rest != 0) & (rest << count != x), all(1));
}

/* The float nearest to sum * 2^(exponent - 153): +0 if it is tiny, and infinite if it is huge. A
   sum of 29 bits loses the last but one. */
SIM_INLINE words normalised(ints sum, ints exponent) {
  words size = (words)absolute(sum);
  words bits = (words) __builtin_convertvector((ints)(size & ~(size >> 27 & 2)), floats);
  ints scaled = exponent + (ints)(bits >> 23) - 153;
  bits = either(scaled > 254, all(EXPONENT_BITS), bits + ((words)(exponent - 153) << 23));
  return only((sum != 0) & (scaled > 0), bits | ((words)sum & SIGN_BIT));
}

SIM_INLINE mask is_not_number(words x) { return (ints)(x & ~SIGN_BIT) > (int32_t)EXPONENT_BITS; }

/* Where the product or z is not finite. The bits of their sum leak into a NaN. */
__attribute__((noinline)) static words with_huge(words x, words y, words z, mask p_is_huge,
                                                 words sum) {
  words p_sign = (x ^ y) & SIGN_BIT, z_sign = z & SIGN_BIT;
  mask has_zero = (exponent_in(x) == 0) | (exponent_in(y) == 0);
  mask is_opposed = z == (p_sign ^ SIGN_BIT ^ EXPONENT_BITS);
  mask p_is_invalid = is_not_number(x) | is_not_number(y) | (p_is_huge & (has_zero | is_opposed));
  words nan = either(p_is_invalid, p_sign, z_sign) | EXPONENT_BITS | 1 | (sum & ~SIGN_BIT);
  words number = either(exponent_in(z) == 255, z, either(p_is_huge, p_sign | EXPONENT_BITS, sum));
  return either(p_is_invalid | is_not_number(z), nan, number);
}

SIM_INLINE words chip_mad(words x, words y, words z) {
  ints x_exponent = exponent_in(x), y_exponent = exponent_in(y), z_exponent = exponent_in(z);
  ints p_exponent = least(x_exponent + y_exponent - 127, every(255));
  mask p_is_huge = most(most(x_exponent, y_exponent), p_exponent) == 255;
  mask p_counts = least(least(x_exponent, y_exponent) - 1, p_exponent) >= 0;
  ints exponent = most(p_exponent & p_counts, z_exponent);
  ints p = (ints)aligned(only(p_counts, short_product(x, y)), exponent - p_exponent);
  ints term = (ints)aligned(mantissa_in(z) << 3, exponent - z_exponent);
  words sum =
      normalised(negated_if((ints)(x ^ y) >> 31, p) + negated_if((ints)z >> 31, term), exponent);
  return set_of(p_is_huge | (z_exponent == 255)) ? with_huge(x, y, z, p_is_huge, sum) : sum;
}
