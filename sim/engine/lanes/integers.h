/* Vectors of signed integers. Include vector.h first. C has no operators for the last eight
   functions, so a path may supply its own instructions for them. */

typedef mask ints;
typedef VECTOR(int16_t, 2 * LANES) shorts;

SIM_INLINE ints load_ints(const void *from, size_t i) { return (ints)load(from, i); }
SIM_INLINE void store_ints(void *to, size_t i, ints x) { store(to, i, (floats)x); }
SIM_INLINE ints every(int32_t x) { return x + (ints){0}; }
SIM_INLINE shorts every_short(int32_t x) { return (int16_t)x + (shorts){0}; }
SIM_INLINE ints pick(mask which, ints yes, ints no) { return (which & yes) | (~which & no); }
SIM_INLINE ints shifted_up(ints x, int count) { return (ints)((words)x << count); }
SIM_INLINE ints negated_if(mask which, ints x) { return (x ^ which) - which; }

#ifdef INTEGERS
SIM_INLINE uint32_t set_of(mask which) { return (uint32_t)SIGNS(which); }
SIM_INLINE ints absolute(ints x) { return (ints)INTEGERS(abs_epi32, x); }
SIM_INLINE ints most(ints a, ints b) { return (ints)INTEGERS(max_epi32, a, (INTEGER_VECTOR)b); }
SIM_INLINE ints least(ints a, ints b) { return (ints)INTEGERS(min_epi32, a, (INTEGER_VECTOR)b); }
SIM_INLINE ints shifted_down(ints x, ints counts) {
  return (ints)INTEGERS(srav_epi32, x, (INTEGER_VECTOR)counts);
}
SIM_INLINE shorts most_short(shorts a, shorts b) {
  return (shorts)INTEGERS(max_epi16, a, (INTEGER_VECTOR)b);
}
SIM_INLINE shorts fraction_of(shorts x, shorts fraction) {
  return (shorts)INTEGERS(mulhrs_epi16, x, (INTEGER_VECTOR)fraction);
}
SIM_INLINE shorts quarter_shifted_down(shorts quarter, shorts counts) {
  return (shorts)SHIFT_QUARTER((INTEGER_VECTOR)quarter, (INTEGER_VECTOR)counts);
}
#else
/* With a bit for each lane. */
SIM_INLINE uint32_t set_of(mask which) {
  uint32_t set = 0;
  for (size_t i = 0; i < LANES; i++) set |= ((uint32_t)which[i] & 1) << i;
  return set;
}
SIM_INLINE ints absolute(ints x) { return negated_if(x < 0, x); }
SIM_INLINE ints most(ints a, ints b) { return pick(a > b, a, b); }
SIM_INLINE ints least(ints a, ints b) { return pick(a < b, a, b); }
/* By any counts that are not negative. */
SIM_INLINE ints shifted_down(ints x, ints counts) { return x >> ((counts | (counts > 31)) & 31); }
SIM_INLINE shorts most_short(shorts a, shorts b) { return ((a > b) & a) | (~(a > b) & b); }
/* x * fraction / 2^15, to nearest with ties upwards. */
SIM_INLINE shorts fraction_of(shorts x, shorts fraction) {
  for (size_t i = 0; i < 2 * (size_t)LANES; i++)
    x[i] = (int16_t)((x[i] * fraction[i] + (1 << 14)) >> 15);
  return x;
}
/* `quarter` is 2^13 or -2^13. Past 13 places the result is -1, 0 or 1, as the path likes. */
SIM_INLINE shorts quarter_shifted_down(shorts quarter, shorts counts) {
  return quarter >> ((counts | (counts > 15)) & 15);
}
#endif
