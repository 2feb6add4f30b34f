// exp in the manner of tt-metal's: a parabola in each power of two for a 16-bit DST, and for a
// 32-bit one a series of degree 7, with branches for the edges.
#ifdef TRISC_MATH
constexpr float LOG2_E = 1.44269504f;

sfpi_inline vFloat rough_exp(vFloat x) {
  vFloat power = x * LOG2_E + 127.0f, least = 0.0f, most = 255.0f;
  vec_min_max(least, power);
  vec_min_max(power, most);
  vFloat fixed_point = reinterpret<vFloat>(shft(vUInt(exman8(power)), exexp(power)));
  vFloat fraction = int32_to_float(exman9(fixed_point), 0);
  vFloat mantissa = 1.0017f + fraction * (0.6576f * 0x1p-23f + fraction * (0.3372f * 0x1p-46f));
  return reinterpret<vFloat>(float_to_fp16b(setexp(mantissa, exexp_nodebias(fixed_point)), 0));
}

sfpi_inline vFloat precise_exp(vFloat x) {
  vFloat y = vConst0, power = x * LOG2_E;
  v_if(power >= 128.0f) { y = std::numeric_limits<float>::infinity(); }
  v_elseif(power <= -127.0f) { y = vConst0; }
  v_elseif(exexp(power) == 128) { y = std::numeric_limits<float>::quiet_NaN(); }
  v_else {
    vFloat lift = 0x1.8p23f, lifted = power + lift, whole = lifted - lift;
    vInt exponent = reinterpret<vInt>(lifted) - reinterpret<vInt>(lift);
    vFloat rest = whole * -0.693359375f + x;
    rest = whole * 2.12194440e-4f + rest;
    vFloat series = 1.0f / 5040;
    for (float divisor : {720, 120, 24, 6, 2, 1, 1}) series = series * rest + 1 / divisor;
    y = setexp(series, exexp_nodebias(series) + exponent);
  }
  v_endif;
  return y;
}
#endif

#define FUNCTION (DST_ACCUM_MODE ? precise_exp : rough_exp)
#include "tiles.h"
