/* The SFPU ops in which Metal's calls differ from Tanto's methods: they approximate, or they treat
   zeroes, NaNs and bounds as the chip's instructions do. Each function with a switch returns
   whether it handled the op. */

SLEEF_FLOATS(log1p, u10)

/* `result` may use x, the second slot's y, and the parameters p, q and r. */
#define FOR_STEP(write, result)                                             \
  do {                                                                      \
    const sim_tile *a_ = step->from[0].data ? step->from[0].data : to.tile; \
    const sim_tile *b_ = step->from[1].data ? step->from[1].data : a_;      \
    UNUSED floats p = (floats)((words){0} + step->params[0]),               \
                  q = (floats)((words){0} + step->params[1]),               \
                  r = (floats)((words){0} + step->params[2]);               \
    EACH_VECTOR(i) {                                                        \
      UNUSED floats x = load(a_, i), y = load(b_, i);                       \
      write(to, i, result);                                                 \
    }                                                                       \
    return true;                                                            \
  } while (0)
#define ROUNDED(result) FOR_STEP(put, result)
#define TRUNCATED(result) FOR_STEP(put_truncated, result)
#define CHOSEN(result) FOR_STEP(put_chosen, result)
/* `result` may also use what Tanto's op of this name gives. */
#define MENDED(name, result)                                                        \
  do {                                                                              \
    sim_tile tantos;                                                                \
    const sim_tile *first_ = step->from[0].data;                                    \
    sfpu_##name((sim_target){&tantos, TANTO_FLOAT32}, first_,                       \
                step->from[1].data ? step->from[1].data : first_, step->params[0]); \
    ROUNDED(result);                                                                \
  } while (0)
#define TANTOS (load(&tantos, i) + 0.0F)

SIM_INLINE void put_bits(sim_target to, size_t i, floats x) { store(to.tile, i, x); }

SIM_INLINE floats nan_if(mask which, floats x) { return choose(which, splat(NAN), x); }

/* rdiv's RoundingMode. */
SIM_INLINE floats made_whole(floats x, uint32_t mode) {
  return mode == 0 ? x : mode == 1 ? trunc_floats(x) : floor_floats(x);
}

SIM_INLINE floats root(floats x, bool inverts, unsigned mode, bool wide) {
  bool is_rough = mode & SIM_SFPU_APPROXIMATE, is_legacy = mode & SIM_SFPU_LEGACY;
  floats chips = splat(NAN);
  if (is_legacy) chips = legacy_inverse_root(x, is_rough, wide);
  else if (mode & SIM_SFPU_FAST) chips = unchecked_root(x, inverts, is_rough);
  else if (is_rough) chips = nan_if(has_sign(x), unchecked_root(x, inverts, true));
  if (is_rough) return chips;
  mask is_edge = is_legacy ? ~is_above_zero(x) : has_sign(x);
  return choose(is_edge, chips, inverts ? 1 / sqrt_floats(x) : sqrt_floats(x));
}

/* clang-format off */
static bool approximate(sim_target to, const sim_sfpu_step *step) {
  const unsigned mode = step->mode;
  const bool wide = to.precision == TANTO_FLOAT32;
  switch (step->op->id) {
  case SIM_SFPU_exp:
    if (mode & SIM_SFPU_FAST) TRUNCATED(fast_exp(x, p[0], wide));
    TRUNCATED(linear_exp(mode & SIM_SFPU_SCALED ? settled(x * p) : x, !(mode & SIM_SFPU_UNBOUNDED)));
  case SIM_SFPU_expm1: ROUNDED(rough_expm1(x));
  case SIM_SFPU_gelu: TRUNCATED(gelu_by_table(x));
  case SIM_SFPU_sigmoid: TRUNCATED(sigmoid_by_table(x));
  case SIM_SFPU_tanh: TRUNCATED(tanh_by_table(x));
  case SIM_SFPU_erf: TRUNCATED(piecewise_erf(x));
  case SIM_SFPU_erfc: TRUNCATED(1 - piecewise_erf(x));
  case SIM_SFPU_recip:
    if (mode & SIM_SFPU_LEGACY) TRUNCATED(legacy_reciprocal(x, 2));
    TRUNCATED(rough_reciprocal(x));
  case SIM_SFPU_rdiv: TRUNCATED(made_whole(rough_reciprocal(x) * p + 0.0F, step->params[1]));
  case SIM_SFPU_softsign: TRUNCATED(x * rough_reciprocal(settled(magnitude(x) + 1)) + 0.0F);
  case SIM_SFPU_rsqrt:
    if (mode & SIM_SFPU_LEGACY) TRUNCATED(legacy_inverse_root(x, true, wide));
    return false;
  case SIM_SFPU_sin: TRUNCATED(rough_sine(x * (float)M_1_PI));
  case SIM_SFPU_cos: TRUNCATED(rough_sine(x * (float)M_1_PI + 0.5F));
  case SIM_SFPU_tan: TRUNCATED(rough_tangent(x * (float)M_1_PI));
  case SIM_SFPU_asinh: TRUNCATED(rough_asinh(x));
  case SIM_SFPU_acosh: TRUNCATED(rough_acosh(x));
  case SIM_SFPU_atanh: TRUNCATED(rough_atanh(x));
  default: return false;
  }
}

static bool compare(sim_target to, const sim_sfpu_step *step) {
  switch (step->op->id) {
  case SIM_SFPU_eqz:
  case SIM_SFPU_logical_not: FOR_STEP(put_bits, truth(is_plus_zero(x)));
  case SIM_SFPU_nez: FOR_STEP(put_bits, truth(~is_plus_zero(x)));
  case SIM_SFPU_ltz: FOR_STEP(put_bits, truth(has_sign(x)));
  case SIM_SFPU_gez: FOR_STEP(put_bits, truth(~has_sign(x)));
  case SIM_SFPU_gtz: FOR_STEP(put_bits, truth(is_above_zero(x)));
  case SIM_SFPU_lez: FOR_STEP(put_bits, truth(~is_above_zero(x)));
  case SIM_SFPU_sign: FOR_STEP(put_bits, truth(is_above_zero(x)) - truth(has_sign(x)));
  case SIM_SFPU_eq_scalar: FOR_STEP(put_bits, truth(is_plus_zero(difference(x, p))));
  case SIM_SFPU_ne_scalar: FOR_STEP(put_bits, truth(~is_plus_zero(difference(x, p))));
  case SIM_SFPU_lt_scalar: FOR_STEP(put_bits, truth(has_sign(difference(x, p))));
  case SIM_SFPU_ge_scalar: FOR_STEP(put_bits, truth(~has_sign(difference(x, p))));
  case SIM_SFPU_gt_scalar: FOR_STEP(put_bits, truth(is_above_zero(difference(x, p))));
  case SIM_SFPU_le_scalar: FOR_STEP(put_bits, truth(~is_above_zero(difference(x, p))));
  default: return false;
  }
}

SIM_INLINE floats not_below_zero(floats x) { return choose(has_sign(x), splat(0), x); }

static bool select_values(sim_target to, const sim_sfpu_step *step) {
  switch (step->op->id) {
  case SIM_SFPU_fill: CHOSEN(p);
  case SIM_SFPU_negative: CHOSEN((floats)((words)x ^ SIGN_BIT));
  case SIM_SFPU_relu: FOR_STEP(put_bits, not_below_zero(x));
  case SIM_SFPU_at_least:
  case SIM_SFPU_max_scalar: CHOSEN(higher(x, p));
  case SIM_SFPU_min_scalar: CHOSEN(lower(x, p));
  case SIM_SFPU_max_dst: FOR_STEP(put_bits, higher(x, y));
  case SIM_SFPU_min_dst: FOR_STEP(put_bits, lower(x, y));
  case SIM_SFPU_clamp:
  case SIM_SFPU_hardtanh: CHOSEN(lower(higher(x, p), q));
  case SIM_SFPU_relu_max: CHOSEN(not_below_zero(choose(is_above_zero(difference(x, p)), p, x)));
  case SIM_SFPU_threshold: CHOSEN(choose(is_above_zero(difference(x, p)), x, q));
  case SIM_SFPU_heaviside: CHOSEN(choose(is_plus_zero(x), p, truth(~has_sign(x))));
  case SIM_SFPU_mask: /* A mask of integers is loaded as a sign and a magnitude. */
    FOR_STEP(put_bits, choose(is_plus_zero(step->params[0] ? magnitude(y) : y), splat(0), x));
  case SIM_SFPU_mask_posinf: FOR_STEP(put_bits, choose(is_plus_zero(y), splat(INFINITY), x));
  default: return false;
  }
}
/* clang-format on */

/* The quotient is the product with the reciprocal that the host gave, cut to a whole number. */
SIM_INLINE floats rest_of(floats x, floats divisor, floats reciprocal, bool floors) {
  floats size = magnitude(divisor);
  floats rest = magnitude(x) - trunc_floats(magnitude(x) * magnitude(reciprocal)) * size;
  if (floors) {
    rest = choose(has_sign(x) & (rest != 0), size - rest, rest);
    rest = choose(has_sign(divisor) & (rest != 0), rest + divisor, rest);
  }
  rest = with_sign(rest, floors ? divisor : x);
  rest = choose(rest >= size, size - rest, rest);
  return nan_if(size == 0, choose(magnitude(rest) == size, splat(0), rest));
}

/* A negative base needs a whole exponent that 16 bits hold. */
SIM_INLINE floats checked_power(floats base, floats exponent, floats power) {
  mask is_whole = nearest_whole(exponent, 32767) == exponent;
  return nan_if(((base == 0) & has_sign(exponent)) | (has_sign(base) & ~is_whole), power);
}

SIM_INLINE floats shrunk(floats x, floats by) {
  return choose(is_above_zero(difference(x, by)), x - by,
                choose(has_sign(difference(x, -by)), x + by, splat(0)));
}

SIM_INLINE floats bounded_softplus(floats x, floats beta, floats threshold, floats reciprocal) {
  floats t = settled(beta * x);
  floats y = not_below_zero(t) + log1p_floats(exp_floats(-magnitude(t)));
  return choose(has_sign(difference(t, threshold)), reciprocal * y + 0.0F, x);
}

SIM_INLINE floats power_of_ten(double exponent) { return flushed(splat((float)pow(10, exponent))); }

/* clang-format off */
static bool calculate(sim_target to, const sim_sfpu_step *step) {
  const unsigned mode = step->mode;
  const bool wide = to.precision == TANTO_FLOAT32, has_fast_log = mode & SIM_SFPU_FAST && !wide;
  switch (step->op->id) {
  case SIM_SFPU_mul_dst:
    if (wide) return false;
    ROUNDED(choose(is_plus_zero(x) | is_plus_zero(y), splat(0), x * y + 0.0F));
  case SIM_SFPU_div_dst:
    ROUNDED(choose(is_plus_zero(y) & ~is_plus_zero(x), with_sign(splat(INFINITY), x), x / y + 0.0F));
  case SIM_SFPU_recip:
    if (!(mode & SIM_SFPU_LEGACY)) ROUNDED(1 / x);
    ROUNDED(choose(is_tiny(x), with_sign(splat(0x1p127F), x), 1 / x));
  case SIM_SFPU_rdiv: ROUNDED(made_whole(p / x + 0.0F, step->params[1]));
  case SIM_SFPU_fmod: ROUNDED(rest_of(x, p, q, false));
  case SIM_SFPU_remainder: ROUNDED(rest_of(x, p, q, true));
  case SIM_SFPU_ceil: ROUNDED(ceil_floats(x));
  case SIM_SFPU_floor: ROUNDED(floor_floats(x));
  case SIM_SFPU_trunc: ROUNDED(trunc_floats(x));
  case SIM_SFPU_round: {
    double decimals = (int32_t)step->params[0];
    floats up = power_of_ten(decimals), down = power_of_ten(-decimals);
    ROUNDED(rint_floats(x * up) * down + 0.0F);
  }
  case SIM_SFPU_sqrt: ROUNDED(root(x, false, mode, wide));
  case SIM_SFPU_rsqrt: ROUNDED(root(x, true, mode, wide));
  case SIM_SFPU_cbrt: MENDED(cbrt, magnitude(TANTOS));
  case SIM_SFPU_exp: ROUNDED(exp_floats(mode & SIM_SFPU_SCALED ? x * p : x));
  case SIM_SFPU_log:
    if (has_fast_log) ROUNDED(fast_log(x));
    ROUNDED(nan_if(has_sign(x), log_floats(x)));
  case SIM_SFPU_scaled_log:
    if (has_fast_log) ROUNDED(choose(is_plus_zero(x), splat(-INFINITY), fast_log(x) * p));
    ROUNDED(nan_if(has_sign(x), choose(x == 0, splat(-INFINITY), choose(x == INFINITY, x, log_floats(x) * p + 0.0F))));
  case SIM_SFPU_log1p:
    if (has_fast_log) ROUNDED(fast_log1p(x));
    return false;
  case SIM_SFPU_xlogy: ROUNDED(nan_if(has_sign(y), x * log_floats(y) + 0.0F));
  case SIM_SFPU_power:
    if (mode & SIM_SFPU_LEGACY) return false;
    MENDED(power, checked_power(x, splat((float)(int32_t)step->params[0]), TANTOS));
  case SIM_SFPU_real_power: MENDED(real_power, checked_power(x, p, TANTOS));
  case SIM_SFPU_rpow: MENDED(rpow, checked_power(p, x, TANTOS));
  case SIM_SFPU_power_dst: ROUNDED(checked_power(x, y, power_for(x, y, is_wide(to)) + 0.0F));
  default: return false;
  }
}

static bool activate(sim_target to, const sim_sfpu_step *step) {
  switch (step->op->id) {
  case SIM_SFPU_leaky_relu: ROUNDED(choose(has_sign(x), x * p + 0.0F, x));
  case SIM_SFPU_celu: ROUNDED(choose(has_sign(x), p * expm1_floats(x * q) + 0.0F, x));
  case SIM_SFPU_softshrink: ROUNDED(shrunk(x, p));
  case SIM_SFPU_softplus: ROUNDED(bounded_softplus(x, p, q, r));
  case SIM_SFPU_hardsigmoid: MENDED(hardsigmoid, choose(is_nan(x), truth(~has_sign(x)), TANTOS));
  case SIM_SFPU_logsigmoid: ROUNDED(choose(x > 4, -y, logsigmoid_for(x, is_wide(to)) + 0.0F));
  /* These have no precise form on the chip. */
  case SIM_SFPU_asin: TRUNCATED(series_asin(x));
  case SIM_SFPU_acos: TRUNCATED((float)M_PI_2 - series_asin(x));
  case SIM_SFPU_i0: ROUNDED(series_bessel(x, 0));
  case SIM_SFPU_i1: ROUNDED(2 * series_bessel(x, 1) - x / 2); /* the chip doubles all terms but the first */
  default: return false;
  }
}
/* clang-format on */

static bool metal_sfpu(sim_target to, const sim_sfpu_step *step) {
  if (step->mode & SIM_SFPU_APPROXIMATE && approximate(to, step)) return true;
  return calculate(to, step) || select_values(to, step) || compare(to, step) || activate(to, step);
}

static void unsign_zeroes(sim_tile *tile) {
  EACH_VECTOR(i) store(tile, i, choose(load(tile, i) == 0, splat(0), load(tile, i)));
}
