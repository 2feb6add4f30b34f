#include "sim/engine/ieee/integer_calls.h"

#include <math.h>

#include "sim/engine/casts.h"
#include "sim/engine/sign_magnitude.h"

static inline bool is_negative(uint32_t x) { return x > INT32_MAX; }
static inline bool less(uint32_t a, uint32_t b) { return (int32_t)a < (int32_t)b; }
static inline uint32_t greatest(uint32_t a, uint32_t b) { return less(a, b) ? b : a; }
static inline uint32_t least(uint32_t a, uint32_t b) { return less(a, b) ? a : b; }
static inline uint32_t magnitude(uint32_t x) { return is_negative(x) ? -x : x; }

/* The value that a call sees if it loads through sign and magnitude, which has no INT32_MIN. */
static inline uint32_t seen(uint32_t x) { return x == SIM_SIGN_BIT ? 0 : x; }

/* The chip's one shift goes right for a negative count, and takes five bits of it. */
static inline uint32_t shifted(uint32_t x, uint32_t count) {
  return is_negative(count) ? x >> (-count & 31) : x << (count & 31);
}

static inline uint32_t immediate(uint32_t count) {
  return (uint32_t)((int32_t)(count << 20) >> 20);
}

/* A logical shift, and then ones for the sign. Neither part expects a count outside 0 to 31. */
static inline uint32_t shifted_with_sign(uint32_t x, uint32_t count) {
  uint32_t ones = is_negative(x) && count ? shifted(UINT32_MAX, 32 - count) : 0;
  return (less(count, 32) ? shifted(x, -count) : 0) | ones;
}

static inline uint32_t shifted_by_scalar(uint32_t x, uint32_t count) {
  if (!is_negative(x)) return shifted(x, immediate(-count));
  return sim_converting_store((shifted(~x, immediate(-count)) + 1) | SIM_SIGN_BIT);
}

/* An OR or an XOR ends by converting a negative result, to which it gives the scalar's sign. */
static inline uint32_t with_sign_of(uint32_t scalar, uint32_t result) {
  return sim_converting_store(result > SIM_SIGN_BIT ? -result | (scalar & SIM_SIGN_BIT) : result);
}

static inline uint32_t at_least(uint32_t x, uint32_t low) {
  return low == SIM_SIGN_BIT && is_negative(x) ? low : greatest(x, low);
}

/* The test is of a difference, between a sign and magnitude and a two's complement. */
static inline uint32_t at_most_and_positive(uint32_t x, uint32_t limit) {
  uint32_t loaded = sim_converting_load(x);
  return greatest(less(0, loaded - limit) ? limit : loaded, 0);
}

/* A RISC-V processor's conversion. */
static uint32_t saturated(float x) {
  return x < -0x1p31F ? SIM_SIGN_BIT : x < 0x1p31F ? (uint32_t)(int32_t)x : INT32_MAX;
}

/* Ties go away from 0, and a NaN gives `most`. */
static inline uint32_t rounded_magnitude(float x, uint32_t most) {
  return fabsf(x) < (float)most ? (uint32_t)((double)fabsf(x) + 0.5) : most;
}

typedef struct division {
  uint32_t quotient, rest;
} division;

/* Divides the magnitudes. The chip estimates the quotient to a multiple of 2048, and corrects that
   by at most 65535 and then by 1. A remainder of 2^31 looks negative to the chip, and gets only the
   last correction. */
static division divide(uint32_t dividend, uint32_t divisor) {
  enum { ESTIMATE = 2048, CORRECTIONS = 65536 };
  uint32_t a = magnitude(dividend), b = magnitude(divisor);
  if (a == SIM_SIGN_BIT && b == 0) return (division){0, a};
  if (b == 0) return (division){a == 0 ? 1 : a <= 2 ? CORRECTIONS - ESTIMATE : CORRECTIONS, a};
  if (a == SIM_SIGN_BIT && b >= a / (ESTIMATE / 2)) return (division){1, a - b};
  return (division){a / b, a % b};
}

static uint32_t quotient(uint32_t a, uint32_t b, bool floors) {
  division d = divide(a, b);
  return is_negative(a ^ b) ? -d.quotient - (floors && d.rest) : d.quotient;
}

static uint32_t rest(uint32_t a, uint32_t b, bool floors) {
  uint32_t r = divide(a, b).rest;
  return (is_negative(a) ? -r : r) + (floors && r && is_negative(a ^ b) ? b : 0);
}

/* Stein's algorithm, for as many rounds as numbers of `bits` bits need. */
static uint32_t common_divisor(uint32_t a, uint32_t b, int bits) {
  if ((a | b) == 0) return 0;
  int twos = __builtin_ctz(a | b);
  bool is_b_odd = b >> twos & 1;
  uint32_t odd = magnitude(is_b_odd ? b : a), other = magnitude(is_b_odd ? a : b);
  for (int round = 1; round < bits && other; round++) {
    other >>= __builtin_ctz(other) - twos;
    uint32_t gap = magnitude(other - odd);
    if (sim_sign_magnitude_rank(other) < sim_sign_magnitude_rank(odd)) odd = other;
    other = gap;
  }
  return odd;
}

/* The chip divides by two Newton steps, into 16 bits, and multiplies byte by byte. */
static uint32_t common_multiple(uint32_t a, uint32_t b) {
  int exponent;
  float divisor = frexpf((float)(common_divisor(a, b, 15) & INT32_MAX), &exponent);
  float inverse = 48.0F / 17 - 32.0F / 17 * divisor;
  for (int step = 0; step < 2; step++) inverse = fmaf(fmaf(-inverse, divisor, 1), inverse, inverse);
  uint32_t factor =
      rounded_magnitude((float)(magnitude(a) & INT32_MAX) * ldexpf(inverse, -exponent), UINT16_MAX);
  uint32_t low = magnitude(b) % 256, high = magnitude(b) / 256;
  return factor * low + ((uint32_t)sim_min((uint64_t)factor % 256 * high, UINT16_MAX) << 8) +
         ((uint32_t)sim_min((uint64_t)factor / 256 * high, UINT16_MAX) << 16);
}

static inline float float_from(uint32_t x) { return (float)(int32_t)seen(x); }

/* Processors differ in the sign of the NaNs that they make. */
static inline uint32_t bits_of_result(float x) { return sim_bits_of(isnan(x) ? NAN : x); }

static inline uint32_t quantised(float x, uint32_t scale, uint32_t zero_point) {
  float y = fmaf(x, sim_float_of(scale), sim_float_of(zero_point));
  return y < 0 ? -rounded_magnitude(y, INT8_MAX) : rounded_magnitude(y, INT8_MAX);
}

/* Whatever is out of range gives INT32_MIN. */
static inline uint32_t float_to_int32(float x) {
  return fabsf(x) < 0x1p31F ? (uint32_t)(int32_t)x : SIM_SIGN_BIT;
}

static inline uint32_t float_to_uint32(float x) {
  return signbit(x) ? 0 : x < 0x1p32F ? (uint32_t)x : UINT32_MAX;
}

/* By integer arithmetic, so a NaN is no special case. The store flushes denormals. */
static inline uint32_t bfloat16_ties_to_even(uint32_t x) {
  uint32_t y = (x + 0x7FFF + (x >> 16 & 1)) & 0xFFFF0000;
  return y & 0x7F800000 ? y : y & SIM_SIGN_BIT;
}

static inline uint32_t bfloat16_ties_away(float x) {
  return (sim_bits_of(x) + 0x8000) & 0xFFFF0000;
}

/* The top bit is added after the rest is rounded. */
static inline float uint32_to_float(uint32_t x) {
  return (float)(int32_t)(x & INT32_MAX) + (is_negative(x) ? 0x1p31F : 0);
}

typedef void on_words(sim_tile *restrict to, const sim_tile *a, const sim_tile *b, uint32_t p,
                      uint32_t q);

/* Each result is a formula of the elements x and y, and the parameters p and q. */
/* clang-format off */
#define CALLS(X) \
  X(abs_int32, magnitude(x)) \
  X(negative_int32, -x) \
  X(signbit_int32, x >> 31) \
  X(relu_int32, greatest(x, 0)) \
  X(eqz_int32, seen(x) == 0) \
  X(eqz_uint32, (x & INT32_MAX) == 0) \
  X(eqz_uint16, x == 0) \
  X(nez_int32, seen(x) != 0) \
  X(nez_uint32, x != 0) \
  X(nez_uint16, x != 0) \
  X(ltz_int32, less(seen(x), 0)) \
  X(lez_int32, !less(0, x)) \
  X(gtz_int32, less(0, x)) \
  X(gez_int32, !less(seen(x), 0)) \
  X(logical_not_unary_int32, seen(x) == 0) \
  X(logical_not_unary_uint32, x == 0) \
  X(logical_not_unary_uint16, x == 0) \
  X(unary_eq_int32, seen(x) == p) \
  X(unary_ne_int32, seen(x) != p) \
  X(unary_lt_int32, less(seen(x), p)) \
  X(unary_le_int32, !less(p, seen(x))) \
  X(unary_gt_int32, less(p, seen(x))) \
  X(unary_ge_int32, !less(seen(x), p)) \
  X(relu_min_int32, at_least(seen(x), p)) \
  X(relu_max_int32, at_most_and_positive(x, saturated(sim_float_of(p)))) \
  X(clamp_int32, least(greatest(x, p), q)) \
  X(add_unary_int32, x + p) \
  X(sub_unary_int32, x - p) \
  X(rsub_unary_int32, p - x) \
  X(unary_max_int32, greatest(x, p)) \
  X(unary_min_int32, least(x, p)) \
  X(bitwise_not, ~x) \
  X(and_scalar, sim_converting_store(sim_converting_load(x) & p)) \
  X(or_scalar, with_sign_of(p, sim_converting_load(x) | p)) \
  X(xor_scalar, with_sign_of(p, sim_converting_load(x) ^ p)) \
  X(left_by_scalar, shifted(x, immediate(p))) \
  X(right_by_scalar, shifted_by_scalar(seen(x), p)) \
  X(bitwise_and, x & y) \
  X(bitwise_or, x | y) \
  X(bitwise_xor, x ^ y) \
  X(left_shift, y < 32 ? x << y : 0) \
  X(right_shift, shifted_with_sign(x, y)) \
  X(logical_shift, y < 32 ? x >> y : 0) \
  X(lt, less(x, y)) \
  X(le, !less(y, x)) \
  X(gt, less(y, x)) \
  X(ge, !less(x, y)) \
  X(add_int, x + y) \
  X(sub_int, x - y) \
  X(rsub_int, y - x) \
  X(mul_int, x * y) \
  X(binary_max_int32, greatest(x, y)) \
  X(binary_min_int32, least(x, y)) \
  X(div_int32, bits_of_result(float_from(x) / float_from(y))) \
  X(div_int32_floor, quotient(x, y, true)) \
  X(div_int32_trunc, quotient(x, y, false)) \
  X(fmod_int32, rest(x, y, false)) \
  X(remainder_int32, rest(x, y, true)) \
  X(gcd, common_divisor(x, y, 31)) \
  X(lcm, common_multiple(x, y)) \
  X(quant, quantised(sim_float_of(x), y, p)) \
  X(requant, quantised(float_from(x), y, p)) \
  X(dequant, bits_of_result((float_from(x) + sim_float_of(p)) * sim_float_of(y)))

#define CASTS(X) \
  X(NONE, x) \
  X(FLOAT_TO_INT32, float_to_int32(sim_float_of(x))) \
  X(FLOAT_TO_UINT32, float_to_uint32(sim_float_of(x))) \
  X(FLOAT_TO_UINT16, is_negative(x) ? 0 : rounded_magnitude(sim_float_of(x), UINT16_MAX)) \
  X(FLOAT_TO_BFLOAT16, bfloat16_ties_to_even(x)) \
  X(INT32_TO_FLOAT32, sim_bits_of((float)(int32_t)x)) \
  X(INT32_TO_BFLOAT16, bfloat16_ties_away((float)(int32_t)x)) \
  X(INT32_TO_UINT16, least(greatest(x, 0), UINT16_MAX)) \
  X(UINT32_TO_FLOAT32, sim_bits_of(uint32_to_float(x))) \
  X(UINT32_TO_BFLOAT16, bfloat16_ties_away(uint32_to_float(x))) \
  X(UINT32_TO_UINT16, x < UINT16_MAX ? x : UINT16_MAX) \
  X(UINT16_TO_FLOAT32, sim_bits_of((uint16_t)x)) \
  X(UINT16_TO_BFLOAT16, bfloat16_ties_away((uint16_t)x)) \
  X(UINT16_TO_UINT32, (uint16_t)x)
/* clang-format on */

#define DEFINE(name, result)                                                                     \
  static void on_##name(sim_tile *restrict to, const sim_tile *a, const sim_tile *b, uint32_t p, \
                        uint32_t q) {                                                            \
    for (size_t i = 0; i < SIM_TILE_SIZE; i++) {                                                 \
      uint32_t x = a->words[i], y = b->words[i];                                                 \
      (void)y, (void)p, (void)q;                                                                 \
      to->words[i] = (result);                                                                   \
    }                                                                                            \
  }
CALLS(DEFINE)
CASTS(DEFINE)

#define CALL_ENTRY(name, result) [SIM_SFPU_##name] = on_##name,
#define CAST_ENTRY(name, result) [SIM_CAST_##name] = on_##name,
static on_words *const calls[SIM_SFPU_OP_COUNT] = {CALLS(CALL_ENTRY)};
static on_words *const casts[] = {CASTS(CAST_ENTRY)};

static const sim_tile *load(sim_tile *room, const sim_tile *from, sim_integer_access access) {
  if (access == SIM_AS_WORDS) return from;
  for (size_t i = 0; i < SIM_TILE_SIZE; i++)
    room->words[i] = sim_integer_load(from->words[i], access);
  return room;
}

static void store(sim_tile *to, const sim_tile *from, sim_integer_access access) {
  *to = *from;
  for (size_t i = 0; access != SIM_AS_WORDS && i < SIM_TILE_SIZE; i++)
    to->words[i] = sim_integer_store(to->words[i], access);
}

bool ieee_integer_call(sim_target to, const sim_sfpu_step *step) {
  sim_sfpu_id op = step->op->id;
  on_words *run = op == SIM_SFPU_chip_cast ? casts[step->params[0]] : calls[op];
  if (!run) return false;
  sim_integer_access access = step->params[2];
  sim_tile left, right, result;
  const sim_tile *a = load(&left, step->from[0].data, access);
  const sim_tile *b = step->from[1].data ? load(&right, step->from[1].data, access) : a;
  run(&result, a, b, step->params[0], step->params[1]);
  store(to.tile, &result, access);
  return true;
}
