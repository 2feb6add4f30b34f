/* The SFPU's functions on floats, as Tanto specifies them. A function that would lose digits in
   float is computed in double. */

SLEEF_FLOATS(acos, u10)
SLEEF_FLOATS(asin, u10)
SLEEF_FLOATS(atan, u10)
SLEEF_FLOATS(ceil, )
SLEEF_FLOATS(cos, u10)
SLEEF_FLOATS(erf, u10)
SLEEF_FLOATS(exp, u10)
SLEEF_FLOATS(exp2, u10)
SLEEF_FLOATS(expm1, u10)
SLEEF_FLOATS(floor, )
SLEEF_FLOATS(log, u10)
SLEEF_FLOATS(rint, )
SLEEF_FLOATS(sin, u10)
SLEEF_FLOATS(sqrt, )
SLEEF_FLOATS(tan, u10)
SLEEF_FLOATS(tanh, u10)
SLEEF_FLOATS(trunc, )
SLEEF_FLOATS_2(pow, u10)
SLEEF_DOUBLES(acosh, u10)
SLEEF_DOUBLES(asinh, u10)
SLEEF_DOUBLES(atanh, u10)
SLEEF_DOUBLES(cbrt, u10)
SLEEF_DOUBLES(cosh, u10)
SLEEF_DOUBLES(erf, u10)
SLEEF_DOUBLES(erfc, u15)
SLEEF_DOUBLES(exp, u10)
SLEEF_DOUBLES(expm1, u10)
SLEEF_DOUBLES(log, u10)
SLEEF_DOUBLES(log1p, u10)
SLEEF_DOUBLES(sinh, u10)
SLEEF_DOUBLES(sqrt, u05)

SIM_INLINE floats truth(mask which) { return (floats)(which & (mask)splat(1)); }
SIM_INLINE doubles magnitude_double(doubles x) { return (doubles)((double_mask)x & INT64_MAX); }

/* x * sigmoid(t), which tends to -0 as both fall. */
SIM_INLINE doubles gated(doubles x, doubles t) {
  return choose_double(t < -700, splat_double(-0.0), x / (1 + exp_doubles(-t)));
}

/* 1 + tanh(u) is 2 * sigmoid(2u), which does not cancel. */
SIM_INLINE doubles gelu(doubles x) {
  return gated(x, M_2_SQRTPI * M_SQRT2 * (x + 0.044715 * x * x * x));
}

/* Winitzki's estimate, then two of Halley's steps. */
SIM_INLINE doubles erfinv(doubles x) {
  const double a = 0.147;
  doubles size = magnitude_double(x), logarithm = log_doubles(1 - x * x);
  doubles t = M_2_PI / a + logarithm / 2;
  doubles y = sqrt_doubles(sqrt_doubles(t * t - logarithm / a) - t);
  for (int step = 0; step < 2; step++) {
    doubles miss = erf_doubles(y) - size;
    y -= miss / (M_2_SQRTPI * exp_doubles(-y * y) + y * miss);
  }
  y = choose_double(size == 1, splat_double(INFINITY), y);
  return (doubles)((double_mask)y | ((double_mask)x & INT64_MIN));
}

/* The power series below 16, and the asymptotic one above. From 92 on it is beyond float. */
SIM_INLINE doubles bessel_i0(doubles x) {
  x = magnitude_double(x);
  x = choose_double(x > 100, splat_double(100), x);
  doubles series = splat_double(1), tail = series, quarter_square = x * x / 4, inverse = 1 / x;
#pragma GCC unroll 26
  for (int k = 26; k > 0; k--) series = 1 + series * quarter_square * (1.0 / (k * k));
#pragma GCC unroll 8
  for (int k = 8; k > 0; k--) tail = 1 + tail * inverse * ((2 * k - 1) * (2 * k - 1) / (8.0 * k));
  return choose_double(x < 16, series, tail * exp_doubles(x) / sqrt_doubles(2 * M_PI * x));
}

SIM_INLINE doubles whole_power(doubles x, uint32_t exponent) {
  bool negative = exponent & SIGN_BIT;
  doubles result = splat_double(1);
  for (uint32_t left = negative ? -exponent : exponent; left > 0; left /= 2, x *= x)
    if (left & 1) result *= x;
  if (negative) return 1 / result;
  return result;
}

SIM_INLINE doubles clamped(doubles x, doubles low, doubles high) {
  return choose_double(x < low, low, choose_double(x > high, high, x));
}

/* log(1 + exp(t)), which cannot overflow. */
SIM_INLINE doubles softplus(doubles t) {
  return choose_double(t > 0, t, splat_double(0)) +
         log1p_doubles(exp_doubles(-magnitude_double(t)));
}

/* Unless `wide`, the result is only close enough to round to the same bfloat16 as the precise
   one. */
SIM_INLINE floats power_for(floats x, floats y, bool wide) {
  if (wide) return pow_floats(x, y);
  guess quick = estimate_power(x, y);
  return any(quick.is_doubtful) ? pow_floats(x, y) : quick.value;
}

/* Likewise. */
SIM_INLINE floats logsigmoid_for(floats x, bool wide) {
  guess quick = estimate_logsigmoid(x);
  if (!wide && !any(quick.is_doubtful)) return quick.value;
  loose_few_floats *parts = (loose_few_floats *)&x;
  for (int i = 0; i < 2; i++)
    parts[i] =
        __builtin_convertvector(-softplus(-__builtin_convertvector(parts[i], doubles)), few_floats);
  return x;
}

/* The C library's fmodf is exact, and so gives the same bits on every host. */
SIM_INLINE floats modulo(floats x, floats divisor, bool floors) {
  for (size_t i = 0; i < LANES; i++) {
    float rest = fmodf(x[i], divisor[i]);
    if (floors && rest != 0 && (rest < 0) != (divisor[i] < 0)) rest += divisor[i];
    x[i] = floors ? copysignf(rest, divisor[i]) : rest;
  }
  return x;
}

#define UNUSED __attribute__((unused))
#define OPERATION(name)                                                               \
  static void sfpu_##name(sim_target to, const sim_tile *a, UNUSED const sim_tile *b, \
                          uint32_t param)

/* `result` may use x, the second slot's y, and the parameter p. */
#define IN_FLOAT(name, result)                      \
  OPERATION(name) {                                 \
    UNUSED floats p = splat(sim_float_of(param));   \
    EACH_VECTOR(i) {                                \
      UNUSED floats x = load(a, i), y = load(b, i); \
      put(to, i, result);                           \
    }                                               \
  }

#define IN_DOUBLE(name, result)                                                               \
  OPERATION(name) {                                                                           \
    UNUSED doubles p = splat_double(sim_float_of(param));                                     \
    for (size_t i = 0; i < SIM_TILE_SIZE; i += LANES / 2) {                                   \
      doubles x = __builtin_convertvector(*(const loose_few_floats *)&a->floats[i], doubles); \
      UNUSED doubles y =                                                                      \
          __builtin_convertvector(*(const loose_few_floats *)&b->floats[i], doubles);         \
      *(loose_few_floats *)&to.tile->floats[i] = __builtin_convertvector(result, few_floats); \
    }                                                                                         \
    EACH_VECTOR(i) put(to, i, load(to.tile, i));                                              \
  }

/* clang-format off */
IN_FLOAT(abs, magnitude(x))
IN_FLOAT(acos, acos_floats(x))
IN_FLOAT(asin, asin_floats(x))
IN_FLOAT(atan, atan_floats(x))
IN_FLOAT(ceil, ceil_floats(x))
IN_FLOAT(cos, cos_floats(x))
IN_FLOAT(eqz, truth(x == 0))
IN_FLOAT(erf, erf_floats(x))
IN_DOUBLE(erfc, erfc_doubles(x))
IN_DOUBLE(erfinv, erfinv(x))
IN_FLOAT(exp, exp_floats(x))
IN_FLOAT(exp2, exp2_floats(x))
IN_FLOAT(expm1, expm1_floats(x))
IN_FLOAT(floor, floor_floats(x))
IN_DOUBLE(gelu, gelu(x))
IN_FLOAT(gez, truth(x >= 0))
IN_FLOAT(gtz, truth(x > 0))
IN_DOUBLE(i0, bessel_i0(x))
IN_FLOAT(isfinite, truth(magnitude(x) < INFINITY))
IN_FLOAT(isinf, truth(magnitude(x) == INFINITY))
IN_FLOAT(isnan, truth(is_nan(x)))
IN_FLOAT(isneginf, truth(x == -INFINITY))
IN_FLOAT(isposinf, truth(x == INFINITY))
IN_FLOAT(lez, truth(x <= 0))
IN_FLOAT(log, log_floats(x))
IN_DOUBLE(log1p, log1p_doubles(x))
IN_FLOAT(logical_not, truth(x == 0))
IN_FLOAT(ltz, truth(x < 0))
IN_FLOAT(negative, -x)
IN_FLOAT(nez, truth(x != 0))
IN_FLOAT(recip, 1 / x)
IN_FLOAT(relu, choose(x < 0, splat(0), x))
IN_FLOAT(round, rint_floats(x))
IN_FLOAT(rsqrt, 1 / sqrt_floats(x))
IN_DOUBLE(sigmoid, 1 / (1 + exp_doubles(-x)))
IN_FLOAT(sign, choose(is_nan(x), x, truth(x > 0) - truth(x < 0)))
IN_FLOAT(signbit, truth((mask)x < 0))
IN_DOUBLE(silu, gated(x, x))
IN_FLOAT(sin, sin_floats(x))
IN_FLOAT(sqrt, sqrt_floats(x))
IN_FLOAT(square, x * x)
IN_FLOAT(tan, tan_floats(x))
IN_FLOAT(tanh, tanh_floats(x))
IN_FLOAT(trunc, trunc_floats(x))

IN_DOUBLE(acosh, acosh_doubles(x))
IN_DOUBLE(asinh, asinh_doubles(x))
IN_DOUBLE(atanh, atanh_doubles(x))
IN_DOUBLE(cbrt, cbrt_doubles(x))
IN_DOUBLE(cosh, cosh_doubles(x))
IN_FLOAT(frac, x - trunc_floats(x))
IN_DOUBLE(hardmish, x * clamped(x + 2.8, splat_double(0), splat_double(5)) / 5)
IN_DOUBLE(hardsigmoid, clamped(x + 3, splat_double(0), splat_double(6)) / 6)
IN_DOUBLE(sinh, sinh_doubles(x))
IN_DOUBLE(softsign, x / (1 + magnitude_double(x)))

IN_FLOAT(add_scalar, x + p)
IN_FLOAT(sub_scalar, x - p)
IN_FLOAT(rsub_scalar, p - x)
IN_FLOAT(mul_scalar, x * p)
IN_FLOAT(div_scalar, x / p)
IN_FLOAT(elu, choose(x <= 0, p * expm1_floats(x), x))
IN_FLOAT(fill, p)
IN_FLOAT(heaviside, choose(is_nan(x), x, choose(x == 0, p, truth(x > 0))))
IN_FLOAT(leaky_relu, choose(x <= 0, p * x, x))
IN_DOUBLE(log_with_base, log_doubles(x) / log_doubles(p))
IN_FLOAT(relu_max, choose(x > p, p, choose(x < 0, splat(0), x)))
IN_FLOAT(relu_min, choose(x < p, splat(0), x))
IN_FLOAT(scaled_log, log_floats(x) * p)
IN_FLOAT(at_least, choose(x < p, p, x))
IN_FLOAT(by_inverse, x * p)
IN_FLOAT(max_scalar, greater(x, p))
IN_FLOAT(min_scalar, lesser(x, p))
IN_FLOAT(eq_scalar, truth(x == p))
IN_FLOAT(ne_scalar, truth(x != p))
IN_FLOAT(lt_scalar, truth(x < p))
IN_FLOAT(le_scalar, truth(x <= p))
IN_FLOAT(gt_scalar, truth(x > p))
IN_FLOAT(ge_scalar, truth(x >= p))
IN_DOUBLE(celu, choose_double(x <= 0, p * expm1_doubles(x / p), x))
IN_FLOAT(fmod, modulo(x, p, false))
IN_FLOAT(remainder, modulo(x, p, true))
IN_FLOAT(rpow, pow_floats(p, x))
IN_DOUBLE(softshrink, x - clamped(x, -p, p))
IN_FLOAT(rdiv, p / x)

IN_FLOAT(threshold, choose(x <= p, y, x))
IN_FLOAT(clamp, choose(x < p, p, lesser(x, y)))
IN_DOUBLE(selu, p * choose_double(x <= 0, y * expm1_doubles(x), x))
IN_DOUBLE(softplus, choose_double(p * x > y, x, softplus(p * x) / p))
IN_FLOAT(mask, choose(y == 0, splat(0), x))
IN_FLOAT(mask_posinf, choose(y == 0, splat(INFINITY), x))
IN_FLOAT(real_power, pow_floats(x, p))
IN_DOUBLE(power, whole_power(x, param))

IN_FLOAT(add_dst, x + y)
IN_FLOAT(sub_dst, x - y)
IN_FLOAT(rsub_dst, y - x)
IN_FLOAT(mul_dst, x * y)
IN_FLOAT(div_dst, x / y)
IN_FLOAT(power_dst, power_for(x, y, is_wide(to)))
IN_FLOAT(max_dst, greater(x, y))
IN_FLOAT(min_dst, lesser(x, y))
IN_FLOAT(xlogy, x * log_floats(y))
IN_FLOAT(logsigmoid, logsigmoid_for(x, is_wide(to)))
/* clang-format on */

static uint32_t bands_of(const sim_tile *tile) {
  words bits = {0}, bands = {0};
#pragma GCC unroll 4
  EACH_VECTOR(i) {
    words x = (words)load(tile, i);
    bits |= x;
    bands |= 1U << (x >> 26 & 31);
  }
  uint32_t all = 0;
  for (size_t lane = 0; lane < LANES; lane++) all |= bands[lane];
  return any(bits << 16 != 0) ? 0 : all;
}

static void draw(sim_tile *to, uint64_t position) {
  uint64_t state = position * SIM_RANDOM_STEP;
  SIM_EACH_ELEMENT(i) to->words[i] = (uint32_t)(sim_random(&state) >> 32);
}

/* MurmurHash3's finaliser. */
SIM_INLINE words scramble(words x) {
  x = (x ^ x >> 16) * 0x85EBCA6BU;
  x = (x ^ x >> 13) * 0xC2B2AE35U;
  return x ^ x >> 16;
}

/* An element's draw is a hash of the key and its place, with each half of the key in one round. */
static void dropout(sim_target to, uint64_t key, uint32_t probability, float scale) {
  words place = {0};
  for (uint32_t lane = 0; lane < LANES; lane++) place[lane] = (uint32_t)key + lane;
  EACH_VECTOR(i) {
    words draw = scramble(scramble(place + (uint32_t)i) ^ (uint32_t)(key >> 32)) & ~SIGN_BIT;
    put(to, i, choose(draw <= probability, splat(0), load(to.tile, i) * scale));
  }
}
