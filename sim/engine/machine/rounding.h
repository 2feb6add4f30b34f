/* SFPCAST and SFPSTOCHRND. A result goes up if the 23 bits that are dropped reach `threshold`. */

enum { TO_TF32, TO_BFLOAT16, TO_UINT8, TO_INT8, INT_TO_UINT8, INT_TO_INT8, TO_UINT16, TO_INT16 };

SIM_INLINE words cast(words x, words random, bool is_stochastic) {
  words size = x & ~SIGN_BIT, top = (words)highest_bit(size | 1), scaled = size << (31 - top);
  mask goes_up = is_stochastic ? (ints)(scaled & 0xFE) > (ints)(random >> 9 & 0xFE)
                               : ((scaled & 0x80) != 0) & ((scaled & 0x17F) != 0);
  return (x & SIGN_BIT) | only(size != 0, ((top + 126) << 23) + (scaled >> 8) - (words)goes_up);
}

SIM_INLINE words carry_from(words dropped, words threshold) {
  return only((ints)(dropped & FRACTION_BITS) >= (ints)threshold, all(1));
}

SIM_INLINE words to_fewer_bits(words x, words threshold, int kept) {
  words near = ((x >> (23 - kept)) + carry_from(x << kept, threshold)) << (23 - kept);
  return only(exponent_in(x) != 0, either(exponent_in(x) == 255, x & ~FRACTION_BITS, near));
}

/* Of size / 2^shift, with the sign of `x`. */
SIM_INLINE words to_whole(words x, words size, words shift, words threshold, uint32_t highest) {
  ints beyond = (ints)shift - 23;
  words dropped = size << (words)most(-beyond, every(0)) >> (words)most(beyond, every(0));
  words whole = (size >> shift) + carry_from(dropped, threshold);
  whole = either(whole > highest, all(highest), whole);
  bool is_signed = highest == INT8_MAX || highest == INT16_MAX;
  return is_signed ? whole | only(whole != 0, x & SIGN_BIT) : whole;
}

SIM_INLINE words round_by_kind(words x, words shift, words threshold, uint32_t kind) {
  static const uint32_t highest[] = {0,         0,        UINT8_MAX,  INT8_MAX,
                                     UINT8_MAX, INT8_MAX, UINT16_MAX, INT16_MAX};
  if (kind <= TO_BFLOAT16) return to_fewer_bits(x, threshold, kind == TO_TF32 ? 10 : 7);
  if (kind == INT_TO_UINT8 || kind == INT_TO_INT8)
    return to_whole(x, x & ~SIGN_BIT, shift & 31, threshold, highest[kind]);
  shift = (words)most(150 - exponent_in(x), every(0)) & 31;
  return only(exponent_in(x) >= 126, to_whole(x, mantissa_in(x), shift, threshold, highest[kind]));
}
