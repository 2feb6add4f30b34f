/* Every SFPU operation against the C library in double precision: all bfloat16 inputs to 1 ulp, and
   sampled float32 inputs to 4. With an argument it takes that many tiles of samples, and prints the
   worst errors. */
#include <math.h>

#include "sim/engine/ieee/convert.h"
#include "sim/engine/ieee/engine.h"
#include "spec/support/fuzz.h"

/* An op of two scalars gets this as its first. Its loop reads the second from the tile `b`. */
#define FIRST_SCALAR 0.3F

static double inverse_erf(double x) {
  if (!(fabs(x) < 1) || x == 0) return fabs(x) == 1 ? x * INFINITY : x == 0 ? x : NAN;
  double low = fabs(x) * 0.88, high = fabs(x) * 6;
  for (int i = 0; i < 36; i++) *(erf((low + high) / 2) < fabs(x) ? &low : &high) = (low + high) / 2;
  return copysign(low, x);
}

static double bessel_i0(double x) {
  if (!(fabs(x) < 200)) return isnan(x) ? x : INFINITY;
  double sum = 1, term = 1;
  for (int k = 1; term > sum * 1e-17; k++) sum += term *= x * x / (4.0 * k * k);
  return sum;
}

/* 1 + tanh(u) cancels for negative u, where it equals exp(u) / cosh(u). */
static double gelu(double x) {
  double u = sqrt(2 / M_PI) * (x + 0.044715 * x * x * x);
  if (u < -300) return -0.0;
  return 0.5 * x * (u < 0 ? exp(u) / cosh(u) : 1 + tanh(u));
}

static double reference(sim_sfpu_id op, double x, double p) {
  switch (op) {
  case SIM_SFPU_abs: return fabs(x);
  case SIM_SFPU_acos: return acos(x);
  case SIM_SFPU_asin: return asin(x);
  case SIM_SFPU_atan: return atan(x);
  case SIM_SFPU_ceil: return ceil(x);
  case SIM_SFPU_cos: return cos(x);
  case SIM_SFPU_eqz: return x == 0;
  case SIM_SFPU_erf: return erf(x);
  case SIM_SFPU_erfc: return erfc(x);
  case SIM_SFPU_erfinv: return inverse_erf(x);
  case SIM_SFPU_exp: return exp(x);
  case SIM_SFPU_exp2: return exp2(x);
  case SIM_SFPU_expm1: return expm1(x);
  case SIM_SFPU_floor: return floor(x);
  case SIM_SFPU_gelu: return gelu(x);
  case SIM_SFPU_gez: return x >= 0;
  case SIM_SFPU_gtz: return x > 0;
  case SIM_SFPU_i0: return bessel_i0(x);
  case SIM_SFPU_isfinite: return isfinite(x) != 0;
  case SIM_SFPU_isinf: return isinf(x) != 0;
  case SIM_SFPU_isnan: return isnan(x) != 0;
  case SIM_SFPU_isneginf: return isinf(x) && x < 0;
  case SIM_SFPU_isposinf: return isinf(x) && x > 0;
  case SIM_SFPU_lez: return x <= 0;
  case SIM_SFPU_log: return log(x);
  case SIM_SFPU_log1p: return log1p(x);
  case SIM_SFPU_logical_not: return !x;
  case SIM_SFPU_ltz: return x < 0;
  case SIM_SFPU_negative: return -x;
  case SIM_SFPU_nez: return x != 0;
  case SIM_SFPU_recip: return 1 / x;
  case SIM_SFPU_relu: return x < 0 ? 0 : x;
  case SIM_SFPU_round: return nearbyint(x);
  case SIM_SFPU_rsqrt: return 1 / sqrt(x);
  case SIM_SFPU_sigmoid: return 1 / (1 + exp(-x));
  case SIM_SFPU_sign: return isnan(x) ? x : (x > 0) - (x < 0);
  case SIM_SFPU_signbit: return signbit(x) != 0;
  case SIM_SFPU_silu: return x == -INFINITY ? -0.0 : x / (1 + exp(-x));
  case SIM_SFPU_sin: return sin(x);
  case SIM_SFPU_sqrt: return sqrt(x);
  case SIM_SFPU_square: return x * x;
  case SIM_SFPU_tan: return tan(x);
  case SIM_SFPU_tanh: return tanh(x);
  case SIM_SFPU_trunc: return trunc(x);
  case SIM_SFPU_add_scalar:
  case SIM_SFPU_add_dst: return x + p;
  case SIM_SFPU_sub_scalar:
  case SIM_SFPU_sub_dst: return x - p;
  case SIM_SFPU_rsub_scalar:
  case SIM_SFPU_rsub_dst: return p - x;
  case SIM_SFPU_by_inverse:
  case SIM_SFPU_mul_scalar:
  case SIM_SFPU_mul_dst: return x * p;
  case SIM_SFPU_div_scalar:
  case SIM_SFPU_div_dst: return x / p;
  case SIM_SFPU_elu: return x <= 0 ? p * expm1(x) : x;
  case SIM_SFPU_fill: return p;
  case SIM_SFPU_heaviside: return x < 0 ? 0 : x > 0 ? 1 : x == 0 ? p : x;
  case SIM_SFPU_leaky_relu: return x <= 0 ? p * x : x;
  case SIM_SFPU_log_with_base: return log(x) / log(p);
  case SIM_SFPU_relu_max: return x > p ? p : x < 0 ? 0 : x;
  case SIM_SFPU_relu_min: return x < p ? 0 : x;
  case SIM_SFPU_scaled_log: return log(x) * p;
  case SIM_SFPU_at_least: return x < p ? p : x;
  case SIM_SFPU_power:
  case SIM_SFPU_real_power:
  case SIM_SFPU_power_dst: return pow(isnan(x) ? NAN : x, isnan(p) ? NAN : p);
  case SIM_SFPU_max_scalar:
  case SIM_SFPU_max_dst: return isnan(x) || x > p ? x : p;
  case SIM_SFPU_min_scalar:
  case SIM_SFPU_min_dst: return isnan(x) || x < p ? x : p;
  case SIM_SFPU_mask: return p == 0 ? 0 : x;
  case SIM_SFPU_mask_posinf: return p == 0 ? INFINITY : x;
  case SIM_SFPU_threshold: return x <= FIRST_SCALAR ? p : x;
  case SIM_SFPU_clamp: return x < FIRST_SCALAR ? FIRST_SCALAR : isnan(x) || x < p ? x : p;
  case SIM_SFPU_xlogy: return x * log(p);
  case SIM_SFPU_eq_scalar: return x == p;
  case SIM_SFPU_ne_scalar: return x != p;
  case SIM_SFPU_lt_scalar: return x < p;
  case SIM_SFPU_le_scalar: return x <= p;
  case SIM_SFPU_gt_scalar: return x > p;
  case SIM_SFPU_ge_scalar: return x >= p;
  case SIM_SFPU_acosh: return acosh(x);
  case SIM_SFPU_asinh: return asinh(x);
  case SIM_SFPU_atanh: return atanh(x);
  case SIM_SFPU_cbrt: return cbrt(x);
  case SIM_SFPU_cosh: return cosh(x);
  case SIM_SFPU_frac: return x - trunc(x);
  case SIM_SFPU_hardmish: return x * fmin(fmax(x + 2.8, 0), 5) / 5;
  case SIM_SFPU_hardsigmoid: return x <= -3 ? 0 : x >= 3 ? 1 : x / 6 + 0.5;
  case SIM_SFPU_sinh: return sinh(x);
  case SIM_SFPU_softsign: return x / (1 + fabs(x));
  case SIM_SFPU_celu: return x <= 0 ? p * expm1(x / p) : x;
  case SIM_SFPU_fmod: return fmod(x, p);
  case SIM_SFPU_remainder: return fabs(fmod(x, p) < 0 ? fmod(x, p) + p : fmod(x, p)); /* p > 0 */
  case SIM_SFPU_rpow: return pow(p, x);
  case SIM_SFPU_softshrink: return fabs(x) <= p ? 0 : x - copysign(p, x);
  case SIM_SFPU_rdiv: return p / x;
  case SIM_SFPU_selu: return FIRST_SCALAR * (x <= 0 ? p * expm1(x) : x);
  case SIM_SFPU_softplus:
    return FIRST_SCALAR * x > p || x > 500 ? x : log1p(exp(FIRST_SCALAR * x)) / FIRST_SCALAR;
  case SIM_SFPU_logsigmoid: return x < -500 ? x : -log1p(exp(-x));
  default:
    fprintf(stderr, "reference() in %s needs a formula for %s\n", __FILE__, sim_sfpu_ops[op].name);
    exit(EXIT_FAILURE);
  }
}

/* Infinity counts as the step after the greatest number. NaN and the sign of 0 must be right. */
static double ulps_off(float got, double wanted, int mantissa_bits) {
  if (isnan(got) || isnan(wanted)) return isnan(got) && isnan(wanted) ? 0 : INFINITY;
  if (!signbit(got) != !signbit(wanted) || (isinf(wanted) && !isinf(got))) return INFINITY;
  double ours = fmin(fabsf(got), 0x1p128), theirs = fmin(fabs(wanted), 0x1p128);
  int exponent = theirs < 0x1p-126 ? -126 : theirs == 0x1p128 ? 127 : ilogb(theirs);
  return ldexp(fabs(ours - theirs), mantissa_bits - exponent);
}

/* Any bits, the range where most functions bend, and the neighbours of 1, in turn. */
static uint32_t sample(uint32_t i) {
  uint32_t word = draw(0);
  if (i % 4 == 0) return word;
  if (i % 4 == 1) return (word & 0x80000000) | (0x3F7F0000 + (word & 0x1FFFF));
  return (word & 0x807FFFFF) | (118 + draw(16)) << 23;
}

static double worst_error(sim_sfpu_id op, bool wide, uint32_t tiles, double param) {
  sim_sfpu_shape shape = sim_sfpu_ops[op].shape;
  bool binary = shape == SIM_SHAPE_PAIR || shape == SIM_SHAPE_MASK ||
                (shape == SIM_SHAPE_SCALARS && op != SIM_SFPU_rdiv);
  uint32_t bits = op == SIM_SFPU_power ? (uint32_t)(int32_t)param : sim_bits_of((float)param);
  double worst = 0;
  for (uint32_t t = 0; t < tiles; t++) {
    sim_tile a, b, result;
    for (uint32_t i = 0; i < SIM_TILE_SIZE; i++) {
      a.words[i] = wide ? sample(i) : (t * SIM_TILE_SIZE + i) << 16;
      b.words[i] = (i % 61 ? sample(i / 4) : 0) & (wide ? UINT32_MAX : 0xFFFF0000);
    }
    ieee_current_loops()->sfpu[op]((sim_target){&result, wide ? TANTO_FLOAT32 : TANTO_BFLOAT16}, &a,
                                   &b, bits);
    for (uint32_t i = 0; i < SIM_TILE_SIZE; i++) {
      double wanted = reference(op, a.floats[i], binary ? b.floats[i] : param);
      double off = ulps_off(result.floats[i], wanted, wide ? 23 : 7);
      if (!wide && result.words[i] << 16) off = INFINITY;
      if (off > (wide ? 4 : 1) && off > worst)
        printf("%s(%a, %a) is %a, not %a\n", sim_sfpu_ops[op].name, a.floats[i],
               binary ? b.floats[i] : param, result.floats[i], wanted);
      worst = fmax(worst, off);
    }
  }
  return worst;
}

int main(int argc, char **argv) {
  static const double scalars[] = {FIRST_SCALAR, 10}, powers[] = {0, 1, 2, 7, 100, -3};
  uint32_t samples = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 32;
  bool passed = true;
  for (sim_sfpu_id op = 0; (int)op < SIM_SFPU_OP_COUNT; op++) {
    if (!ieee_current_loops()->sfpu[op]) continue;
    bool has_scalar = sim_sfpu_ops[op].shape == SIM_SHAPE_SCALAR || op == SIM_SFPU_rdiv ||
                      op == SIM_SFPU_real_power;
    size_t count = op == SIM_SFPU_power ? SIM_COUNT(powers) : has_scalar ? 2 : 1;
    double narrow = 0, wide = 0;
    for (size_t i = 0; i < count; i++) {
      double param = op == SIM_SFPU_power ? powers[i] : scalars[i % 2];
      narrow = fmax(narrow, worst_error(op, false, 65536 / SIM_TILE_SIZE, param));
      wide = fmax(wide, worst_error(op, true, samples, param));
    }
    if (argc > 1)
      printf("%-14s bfloat16 %.3f ulp, float32 %.3f ulp\n", sim_sfpu_ops[op].name, narrow, wide);
    passed &= narrow <= 1 && wide <= 4;
  }
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
