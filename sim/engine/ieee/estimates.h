/* Quick estimates of the functions of two slots, which are too large for a lookup table. A bfloat16
   DST keeps so few bits that an estimate usually rounds as the precise result does. Lanes in which
   it might not are marked as doubtful. */

typedef struct guess {
  floats value;
  mask is_doubtful;
} guess;

/* log((1 + s) / (1 - s)), by its series up to this odd power. */
SIM_INLINE floats log_of_ratio(floats s, int power) {
  floats sum = splat(2.0F / (float)power);
#pragma GCC unroll 6
  for (int k = power - 2; k > 0; k -= 2) sum = MULTIPLY_ADD(sum, s * s, splat(2.0F / (float)k));
  return sum * s;
}

/* For a normal number above 0. */
SIM_INLINE floats quick_log(floats x) {
  mask exponent = ((mask)x - (mask)splat((float)M_SQRT1_2)) >> 23;
  floats near_one = (floats)((words)x - ((words)exponent << 23));
  return MULTIPLY_ADD(__builtin_convertvector(exponent, floats), splat((float)M_LN2),
                      log_of_ratio((near_one - 1) / (near_one + 1), 7));
}

enum { GREATEST_LOGARITHM = 80 }; /* for which quick_exp stays a normal number */

SIM_INLINE floats quick_exp(floats t) {
  const float rounder = 0x1.8p23F; /* adding it leaves the nearest integer in the low bits */
  floats lifted = MULTIPLY_ADD(t, splat((float)M_LOG2E), splat(rounder));
  floats rest = MULTIPLY_ADD(lifted - rounder, splat((float)-M_LN2), t), sum = splat(1.0F / 720);
  const float terms[] = {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1, 1};
#pragma GCC unroll 6
  for (size_t k = 0; k < SIM_COUNT(terms); k++) sum = MULTIPLY_ADD(sum, rest, splat(terms[k]));
  return (floats)((words)sum + ((words)lifted << 23));
}

/* For a value that came through quick_exp(t). Its error grows with t, and stays under half of
   `most_error`, in units of a float's last place. */
SIM_INLINE mask may_round_otherwise(floats value, floats t) {
  floats most_error = MULTIPLY_ADD(magnitude(t), splat(12), splat(24));
  floats past_tie = __builtin_convertvector(((mask)value & 0xFFFF) - 0x8000, floats);
  return ~((magnitude(past_tie) > most_error) & (magnitude(t) < GREATEST_LOGARITHM));
}

SIM_INLINE guess estimate_power(floats x, floats y) {
  floats size = magnitude(x), t = y * quick_log(size), value = quick_exp(t);
  mask is_doubtful = may_round_otherwise(value, t) | ((words)size - (1 << 23) >= 254U << 23);
  if (!any((mask)x <= 0)) return (guess){value, is_doubtful};
  /* A negative base takes only whole exponents, of which the odd ones keep its sign. */
  floats lifted = magnitude(y) + 0x1p23F;
  value = (floats)((words)value | ((words)x & (words)lifted << 31));
  value = choose((x < 0) & (lifted - 0x1p23F != magnitude(y)), splat(NAN), value);
  mask is_zero = ((mask)x == 0) & (y > 0);
  return (guess){choose(is_zero, x, value), (is_doubtful | (lifted >= 0x1p24F)) & ~is_zero};
}

SIM_INLINE guess estimate_logsigmoid(floats x) {
  floats small = quick_exp(-magnitude(x));
  floats value = choose(x < 0, x, splat(0)) - log_of_ratio(small / (small + 2), 11);
  return (guess){value, may_round_otherwise(value, x)};
}
