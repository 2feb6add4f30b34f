/* SFPLUT and SFPLUTFP32, which evaluate a piecewise linear function of |x|. `l` has the lanes of
   seven registers. */

enum { HAS_HALVES = 2, KEEPS_SIGN = 4, THREE_HALF_LINES = 10 };

SIM_INLINE mask is_below(words x, float bound) {
  return (ints)(x & ~SIGN_BIT) < (int32_t)sim_bits_of(bound);
}

SIM_INLINE words entry_for(words x, const words *three) {
  return either(is_below(x, 1), three[0], either(is_below(x, 2), three[1], three[2]));
}

SIM_INLINE words from_byte(words x) {
  words bits = (x & 0x80) << 24 | (127 - (x >> 4 & 7)) << 23 | (x & 15) << 19;
  return only((x & 0xFF) != 0xFF, bits);
}

SIM_INLINE words from_half(words x) {
  words exponent = x >> 10 & 31;
  return (x & 0x8000) << 16 | only(exponent != 31, exponent + 112) << 23 | (x & 0x3FF) << 13;
}

SIM_INLINE words on_line(words x, words slope, words start, uint32_t mod) {
  words y = chip_mad(slope, x & ~SIGN_BIT, start);
  return mod & KEEPS_SIGN ? (y & ~SIGN_BIT) | (x & SIGN_BIT) : y;
}

SIM_INLINE words look_up_bytes(const words *l, uint32_t mod) {
  words entry = entry_for(l[3], l);
  return on_line(l[3], from_byte(entry >> 8), from_byte(entry), mod);
}

SIM_INLINE words look_up(const words *l, uint32_t mod) {
  words x = l[3], slope = entry_for(x, l), start = entry_for(x, l + 4);
  if ((mod & THREE_HALF_LINES) == THREE_HALF_LINES) {
    start = from_half(slope);
    slope = from_half(slope >> 16);
  } else if (mod & HAS_HALVES) {
    mask is_first = is_below(x, 0.5F) ^ is_below(x, 1) ^ is_below(x, 1.5F) ^ is_below(x, 2) ^
                    is_below(x, mod & 1 ? 4 : 3);
    slope = from_half(either(is_first, slope, slope >> 16));
    start = from_half(either(is_first, start, start >> 16));
  }
  return on_line(x, slope, start, mod);
}
