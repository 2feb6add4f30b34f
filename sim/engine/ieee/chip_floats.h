/* Floats as the SFPU's instructions see them: a sign bit, an exponent and a mantissa, in which a
   NaN is only a large magnitude. */

#define EXPONENT_BITS 0x7F800000U

SIM_INLINE floats mad(floats a, floats b, floats c) { return (floats)MULTIPLY_ADD(a, b, c); }

/* Makes every NaN the same. Use it before a result's bits are read, since hosts' NaNs differ. */
SIM_INLINE floats settled(floats x) {
  return choose(is_nan(x), (floats)((words){0} + QUIET_NAN), x);
}

SIM_INLINE mask has_sign(floats x) { return (mask)x < 0; }
SIM_INLINE mask is_plus_zero(floats x) { return (mask)x == 0; }
SIM_INLINE mask is_above_zero(floats x) { return (mask)x > 0; }
SIM_INLINE mask is_tiny(floats x) { return ((words)x & EXPONENT_BITS) == 0; }

SIM_INLINE floats with_sign(floats x, floats of) {
  return (floats)((words)magnitude(x) | ((words)of & SIGN_BIT));
}

SIM_INLINE mask exponent_of(floats x) { return (mask)((words)x >> 23 & 0xFF) - 127; }

SIM_INLINE floats with_exponent(floats x, mask exponent) {
  return (floats)(((words)x & ~EXPONENT_BITS) | ((words)(exponent + 127) & 0xFF) << 23);
}

SIM_INLINE floats flushed(floats x) { return choose(is_tiny(x), with_sign(splat(0), x), x); }

/* SFPSWAP's order: -NaN, -inf, ..., -0, 0, ..., inf, NaN. */
SIM_INLINE mask rank_of(floats x) { return (mask)x ^ ((mask)x >> 31 & INT32_MAX); }
SIM_INLINE floats higher(floats a, floats b) { return choose(rank_of(a) > rank_of(b), a, b); }
SIM_INLINE floats lower(floats a, floats b) { return choose(rank_of(a) < rank_of(b), a, b); }

/* The chip compares two numbers by the bits of this difference. A NaN in `a` alone keeps its sign.
   Any other NaN, as from inf - inf, has the sign of -b. */
SIM_INLINE floats difference(floats a, floats b) {
  floats result = flushed(flushed(a) - flushed(b)) + 0.0F;
  floats sign = choose(is_nan(a) & ~is_nan(b), a, (floats) ~(words)b);
  return choose(is_nan(result), with_sign(settled(result), sign), result);
}

/* Rounds to a whole number, with ties away from zero, whose magnitude is at most `most`. */
SIM_INLINE floats nearest_whole(floats x, float most) {
  floats size = choose(magnitude(x) < most, magnitude(x), splat(most));
  floats whole = __builtin_convertvector(__builtin_convertvector(size, mask), floats);
  return with_sign(whole + truth(size - whole >= 0.5F), x);
}

/* SFPSTORE drops the bits that a 16-bit DST has no room for. */
SIM_INLINE void put_truncated(sim_target to, size_t i, floats x) {
  x = flushed(settled(x));
  if (to.precision == TANTO_BFLOAT16) store(to.tile, i, (floats)((words)x & HIGH_HALF));
  else put(to, i, x);
}

/* For a value that was chosen and not computed: a NaN keeps its sign, and nothing overflows. */
SIM_INLINE void put_chosen(sim_target to, size_t i, floats x) {
  if (is_wide(to)) store(to.tile, i, x);
  else
    store(to.tile, i,
          choose((mask)magnitude(x) > 0x7F7F0000, (floats)((words)x & HIGH_HALF),
                 nearest_bfloat16(x)));
}
