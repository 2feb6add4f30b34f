/* The chip's approximate SFPU functions, with the chip's constants and therefore its errors. */

/* Horner's rule. The coefficients start with the constant one. */
SIM_INLINE floats polynomial(floats x, const float *coefficients, size_t count) {
  floats sum = splat(coefficients[count - 1]);
#pragma GCC unroll 16
  for (size_t i = count - 1; i > 0; i--) sum = mad(sum, x, splat(coefficients[i - 1]));
  return sum;
}
#define POLYNOMIAL(x, ...) \
  polynomial(x, (const float[]){__VA_ARGS__}, sizeof(float[]){__VA_ARGS__} / sizeof(float))

/* A lookup table has a line for each range of |x|. The last one has no end. */
typedef struct segment {
  float end, slope, intercept;
} segment;

SIM_INLINE floats look_up(floats x, const segment *table, size_t count) {
  floats size = magnitude(x);
  floats slope = splat(table[count - 1].slope), intercept = splat(table[count - 1].intercept);
#pragma GCC unroll 8
  for (size_t i = count - 1; i > 0; i--) {
    mask is_within = size < table[i - 1].end;
    slope = choose(is_within, splat(table[i - 1].slope), slope);
    intercept = choose(is_within, splat(table[i - 1].intercept), intercept);
  }
  return mad(slope, size, intercept);
}

/* The table has gelu(x) - x / 2, which is even. */
SIM_INLINE floats gelu_by_table(floats x) {
  static const segment table[] = {
      {0.5F, 0x1.8ACp-3F, -0x1.B6p-14F}, {1, 0x1.F9Cp-2F, -0x1.488p-3F},
      {1.5F, 0x1.3CCp-1F, -0x1.1E4p-2F}, {2, 0x1.384p-1F, -0x1.0DCp-2F},
      {3, 0x1.148p-1F, -0x1.E9p-4F},     {INFINITY, 0.5F, 0},
  };
  return mad(x, splat(0.5F), look_up(x, table, SIM_COUNT(table)));
}

SIM_INLINE floats sigmoid_by_table(floats x) {
  static const segment table[] = {
      {1, 0.2265625F, 0}, {2, 0.265625F, -0.046875F}, {INFINITY, 0, 0.5F}};
  return with_sign(look_up(x, table, SIM_COUNT(table)), x) + 0.5F;
}

SIM_INLINE floats tanh_by_table(floats x) {
  static const segment table[] = {{1, 0.90625F, 0}, {2, 0.09375F, 0.8125F}, {INFINITY, 0, 1}};
  return with_sign(look_up(x, table, SIM_COUNT(table)), x);
}

#define LOG2_E 1.442695F

/* Schraudolph's method: a linear function of x, rounded to 16 bits, gives the result's exponent and
   top mantissa bits. The lower bound on x is rounded as DST rounds. There is no upper bound. */
SIM_INLINE floats fast_exp(floats x, float scale, bool wide) {
  words least = (words)settled(splat(-88.5F / scale)) & (wide ? UINT32_MAX : HIGH_HALF);
  floats line = mad(higher(x, (floats)least), splat(256 * LOG2_E * scale), splat(32500.818359375F));
  return (floats)((words) __builtin_convertvector(magnitude(nearest_whole(line, 65535)), mask)
                  << 15);
}

/* Adding 192 leaves x / log(2) in fixed point, in the low bits. That holds up to x = 44. */
SIM_INLINE floats linear_exp(floats x, bool is_bounded) {
  floats result = (floats)(((words)settled(mad(x, splat(LOG2_E), splat(192))) + 0xBD3F0000) << 7);
  result = choose(has_sign(difference(x, splat(-42))), splat(0), result);
  return is_bounded ? choose(has_sign(difference(x, splat(89))), result, splat(INFINITY)) : result;
}

/* A power of two, times a parabola in the fraction that is left. */
SIM_INLINE floats quadratic_exp(floats x) {
  floats power = lower(higher(settled(x * LOG2_E + 127), splat(0)), splat(255));
  mask fixed = __builtin_convertvector(power * 0x1p23F, mask);
  floats fraction = __builtin_convertvector(fixed & 0x7FFFFF, floats);
  floats mantissa = POLYNOMIAL(fraction, 1.0017248F, 7.839635491371155e-8F, 4.791750143340323e-15F);
  return choose(power == 255, splat(INFINITY), with_exponent(mantissa, (fixed >> 23) - 127));
}

SIM_INLINE floats rough_expm1(floats x) {
  return choose(magnitude(x) < 0.3984375F, x * POLYNOMIAL(x, 1, 0.5F, 0.166F) + 0.0F,
                quadratic_exp(x) - 1);
}

/* exponent * log(2) + log(mantissa). Only zero is tested for. */
SIM_INLINE floats log_of_parts(floats x, float log_2, floats of_mantissa) {
  floats exponent = __builtin_convertvector(exponent_of(x), floats);
  return choose(is_plus_zero(x), splat(-INFINITY), mad(exponent, splat(log_2), of_mantissa));
}

SIM_INLINE floats fast_log(floats x) {
  floats m = with_exponent(x, (mask){0});
  return log_of_parts(
      x, 0.69314718F,
      POLYNOMIAL(m, -2.0069785F, 3.7675004F, -2.8002324F, 1.3681391F, -0.37066874F, 0.042240113F));
}

SIM_INLINE floats fast_log1p(floats x) {
  return choose(magnitude(x) < 0x1p-7F, x, fast_log(settled(x + 1)));
}

SIM_INLINE floats cubic_log(floats x) {
  x = settled(x);
  floats m = with_exponent(x, (mask){0});
  return log_of_parts(x, 0.692871F,
                      POLYNOMIAL(m, -0x1.952992p0F, 0x2.4F5388p0F, -0xD.E712Ap-4F, 0x2.44734p-4F));
}

/* A parabola in the mantissa, and one of Newton's steps. */
SIM_INLINE floats rough_reciprocal(floats x) {
  floats minus_m = -magnitude(with_exponent(x, (mask){0}));
  floats y = POLYNOMIAL(minus_m, 2.1212125F, 1.454546F, 0.3232325F);
  y = mad(y, mad(minus_m, y, splat(1)), y);
  return with_sign(y * ((floats)(~(words)x & EXPONENT_BITS) * 0.5F), x);
}

/* Newton's steps from a constant. The exponent is worked out apart, and so is never infinite. */
SIM_INLINE floats legacy_reciprocal(floats x, int steps) {
  floats minus_m = -magnitude(with_exponent(x, (mask){0} - 1)), y = splat(LOG2_E);
  for (int i = 0; i < steps; i++) y *= mad(minus_m, y, splat(2));
  mask exponent = exponent_of(y) - exponent_of(x) - 1;
  return with_sign(choose(exponent < -127, splat(0), with_exponent(y, exponent)), x);
}

/* An estimate of 1 / sqrt(x), from half of its bits. */
SIM_INLINE floats inverse_root_from(uint32_t magic, floats x) {
  return (floats)(magic - ((words)x >> 1));
}

/* The root, or its inverse, with no test for a negative argument. */
SIM_INLINE floats unchecked_root(floats x, bool inverts, bool is_rough) {
  floats y = inverse_root_from(is_rough ? 0x5F0B3892 : 0x5F1110A0, x), root = x * y, result;
  if (is_rough) {
    result = (inverts ? y : root) * mad(-y, root, splat(1.8909901F));
  } else {
    y *= POLYNOMIAL(-y * root, 2.2825186F, 2.2533049F, 1);
    root = x * y;
    floats estimate = inverts ? y : root;
    result = choose(has_sign(x) & (inverts ? 0 : -1), y,
                    mad(mad(-y, root, splat(1)), estimate * 0.5F, estimate));
  }
  if (!inverts) return choose(x == INFINITY, x, result);
  return choose(x == INFINITY, splat(0), choose(is_plus_zero(x), splat(INFINITY), result));
}

SIM_INLINE floats rough_root(floats x) {
  return choose(has_sign(x), splat(NAN), unchecked_root(x, false, true));
}

/* The root is stored to DST and read back before it is inverted. */
SIM_INLINE floats legacy_inverse_root(floats x, bool is_rough, bool wide) {
  floats y = inverse_root_from(0x5F370000, x), root = (floats)(((words)x + 0x3F800000) >> 1);
  if (!is_rough) {
    for (int i = 0; i < 2; i++) y *= mad(y * y, x * -0.5F, splat(1.5F));
    root = choose(is_plus_zero(x), x, settled(y * x));
  }
  return legacy_reciprocal((floats)((words)root & (wide ? UINT32_MAX : HIGH_HALF)),
                           is_rough ? 2 : 3);
}

/* sin(pi * turns) */
SIM_INLINE floats rough_sine(floats turns) {
  floats whole = nearest_whole(turns, 32767), rest = turns - whole;
  floats y = rest * POLYNOMIAL(rest * rest, 0x1.92149p1F, -0x1.4954D4p2F, 0x1.29CF02p1F) + 0.0F;
  return (floats)((words)y ^ (words) __builtin_convertvector(whole, mask) << 31);
}

SIM_INLINE floats rough_tangent(floats turns) {
  floats x = (turns - nearest_whole(turns, 32767)) * (float)M_PI;
  floats near =
      x * POLYNOMIAL(x * x, 1.0000609F, 0.33035427F, 0.1559396F, -0.0031158808F, 0.07407404F);
  floats far = POLYNOMIAL(4 * magnitude(x) - 5, 3.0097759F, 2.514385F, 1.8716435F, 1.4643353F,
                          1.462757F, 1.1057009F, -1.0665413F, -0.7137798F, 4.9457364F, 3.658698F,
                          -5.2096696F, -3.9035487F, 2.815174F, 2.1457846F);
  return choose(magnitude(x) <= 1, near, with_sign(far, x));
}

/* Six terms of the Maclaurin series, which falls far short near 1. */
SIM_INLINE floats series_asin(floats x) {
  floats sum =
      x * POLYNOMIAL(x * x, 1, 1.0F / 6, 3.0F / 40, 5.0F / 112, 35.0F / 1152, 63.0F / 2816);
  return choose(magnitude(x) <= 1, sum + 0.0F, splat(NAN));
}

SIM_INLINE floats piecewise_erf(floats x) {
  floats size = magnitude(x);
  floats near =
      POLYNOMIAL(size, 6.61338118e-5F, 1.12544048F, 0.0275416549F, -0.476685015F, 0.16634219F);
  floats far = POLYNOMIAL(size, -0.19469693F, 1.91684792F, -1.1603072F, 0.31310241F, -0.03170029F);
  return with_sign(choose(size < 1, near, choose(size < 3, far, splat(1))), x);
}

SIM_INLINE floats rough_asinh(floats x) {
  floats y = cubic_log(rough_root(settled(mad(x, x, splat(1)))) + magnitude(x));
  return choose(has_sign(x), -y, y);
}

SIM_INLINE floats rough_acosh(floats x) {
  floats y = cubic_log(rough_root(settled(mad(x, x, splat(-1)))) + x);
  return choose(x > 1, y, choose(x == 1, splat(0), splat(NAN)));
}

SIM_INLINE floats rough_atanh(floats x) {
  floats y = 0.5F * cubic_log((1 + x) * rough_reciprocal(settled(1 - x)));
  return choose(magnitude(x) < 1, y, choose(magnitude(x) == 1, x * INFINITY, splat(NAN)));
}

/* The first twelve terms of the power series of I0 or I1, which fall short from |x| = 12 on. */
SIM_INLINE floats series_bessel(floats x, int order) {
  floats sum = splat(1), quarter_square = x * x / 4;
#pragma GCC unroll 11
  for (int k = 11; k > 0; k--)
    sum = mad(sum, quarter_square * (1.0F / (float)(k * (k + order))), splat(1));
  return order == 0 ? sum : sum * x / 2 + 0.0F;
}
