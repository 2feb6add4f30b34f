/* The longer forms of Metal's elementwise SFPU calls, which take modes, a VectorMode, or numbers
   for an init. As elsewhere, what is a template argument in C++ comes first. */
#include <string.h>

#include "sim/api/metal/compute.h"
#include "sim/chip/fault.h"

/* A row's `variant` has the mode that each of its leading flags turns on or off, in a byte. */
#define FLAGS(first, second) .variant = ((first) | (second) << 8)

static unsigned take_flags(const sim_kernel *kernel, uint32_t **words) {
  unsigned mode = sim_sfpu_usual_mode(kernel);
  for (uint32_t flags = kernel->primitive->variant; flags; flags >>= 8)
    mode = *(*words)++ ? mode | (flags & 0xFF) : mode & ~(flags & 0xFF);
  return mode;
}

static sim_sfpu_call in_place(uint32_t slot, uint32_t vector_mode) {
  return (sim_sfpu_call){slot, 1, {slot}, .skipped = sim_sfpu_skipped(vector_mode)};
}

/* After its flags, a row has up to two numbers. */
static sim_step init(sim_kernel *kernel, uint32_t *words) {
  const uint32_t *end = words + kernel->primitive->parameter_count;
  unsigned mode = take_flags(kernel, &words);
  sim_init_sfpu_as(kernel, mode, words < end ? words[0] : 0, words + 1 < end ? words[1] : 0);
  return SIM_OK;
}

/* After its flags, a row has the slot and its numbers, and perhaps a VectorMode. */
static sim_step run_flagged(sim_kernel *kernel, uint32_t *words, bool has_vector_mode) {
  const uint32_t *end = words + kernel->primitive->parameter_count - has_vector_mode;
  unsigned mode = take_flags(kernel, &words);
  sim_sfpu_call call = in_place(*words++, has_vector_mode ? *end : SIM_VECTOR_MODE_RC);
  call.mode = mode;
  for (uint32_t *param = call.params; words < end;) *param++ = *words++;
  return sim_sfpu(kernel, call);
}

static sim_step on_tile(sim_kernel *kernel, uint32_t *words) {
  return run_flagged(kernel, words, false);
}

static sim_step on_faces(sim_kernel *kernel, uint32_t *words) {
  return run_flagged(kernel, words, true);
}

static sim_step pair_on_faces(sim_kernel *kernel, uint32_t *words) {
  return sim_sfpu(
      kernel,
      (sim_sfpu_call){words[2], 2, {words[0], words[1]}, .skipped = sim_sfpu_skipped(words[3])});
}

static sim_step sigmoid(sim_kernel *kernel, uint32_t *words) {
  return on_faces(kernel, (uint32_t[]){words[1], words[2], words[0]});
}

static sim_step divide_into(sim_kernel *kernel, uint32_t *words) {
  if (words[0] > 2)
    return sim_fail(kernel, TANTO_BAD_ARGUMENT, "%u is not a RoundingMode", words[0]);
  sim_sfpu_call call = in_place(words[1], words[3]);
  call.params[0] = words[2];
  call.params[1] = words[0];
  return sim_sfpu(kernel, call);
}

/* From the start of each face that the mode visits, the chip does `count` vectors. More than a
   face's run on into the next face, or the next slot. */
static sim_step on_vectors(sim_kernel *kernel, sim_sfpu_call call, uint32_t count) {
  uint32_t faces = ~call.skipped & 0x01010101, slot = call.to;
  if (count <= SIM_FACE_VECTORS) {
    call.skipped = ~(faces * ((1U << count) - 1));
    return sim_sfpu(kernel, call);
  }
  for (; faces; faces &= faces - 1) {
    uint64_t first = (uint64_t)__builtin_ctz(faces), end = first + count;
    for (uint32_t tile = 0; (uint64_t)tile * SIM_TILE_VECTORS < end; tile++) {
      uint64_t left = end - (uint64_t)tile * SIM_TILE_VECTORS;
      call.to = call.from[0] = slot + tile;
      call.skipped =
          (left < SIM_TILE_VECTORS ? UINT32_MAX << left : 0) | (tile == 0 ? (1U << first) - 1 : 0);
      SIM_TRY(sim_sfpu(kernel, call));
    }
  }
  return SIM_OK;
}

/* The fast approximation takes its scale from the init, and heeds none of the call's. */
static sim_step exponential(sim_kernel *kernel, uint32_t *words) {
  const unsigned fast = SIM_SFPU_APPROXIMATE | SIM_SFPU_FAST;
  bool is_short = kernel->primitive->parameter_count == 2;
  unsigned mode = take_flags(kernel, &words);
  sim_sfpu_call call =
      is_short ? in_place(words[0], SIM_VECTOR_MODE_RC) : in_place(words[1], words[2]);
  SIM_TRY(sim_sfpu_expect_mode(kernel, mode));
  call.mode = mode;
  call.is_expected = true;
  if ((mode & fast) == fast) {
    uint32_t scale = sim_sfpu_init_words(kernel)[0];
    call.params[0] = scale ? scale : sim_bits_of(1);
  } else if (!is_short) {
    call.params[0] = words[3] << 16;
    return on_vectors(kernel, call, (int32_t)words[0] < 0 ? 0 : words[0]);
  }
  return sim_sfpu(kernel, call);
}

static uint32_t inverse_of(uint32_t bits) { return sim_bits_of(1 / sim_float_of(bits)); }

/* The second number of these is the first one's reciprocal, which their short forms leave out. */
static sim_sfpu_call with_reciprocal(const sim_kernel *kernel, const uint32_t *words) {
  uint32_t reciprocal = kernel->primitive->parameter_count > 2 ? words[2] : inverse_of(words[1]);
  return (sim_sfpu_call){words[0], 1, {words[0]}, {words[1], reciprocal}};
}

static sim_step celu(sim_kernel *kernel, uint32_t *words) {
  return sim_sfpu(kernel, with_reciprocal(kernel, words));
}

/* The chip divides by what the init loaded. The call's own numbers serve if it was given none. */
static sim_step modulo(sim_kernel *kernel, uint32_t *words) {
  sim_sfpu_call call = with_reciprocal(kernel, words);
  SIM_TRY(sim_sfpu_expect_init(kernel));
  const uint32_t *loaded = sim_sfpu_init_words(kernel);
  call.is_expected = true;
  if (!loaded[0] && !loaded[1]) return sim_sfpu(kernel, call);
  if (loaded[0] != call.params[0])
    sim_warn(kernel, TANTO_MISSING_INIT,
             "this call divides by the %g that the init loaded, and not by its own argument %g: "
             "call %s() for "
             "each divisor",
             sim_float_of(loaded[0]), sim_float_of(call.params[0]), kernel->primitive->init->name);
  memcpy(call.params, loaded, SIM_INIT_WORDS * sizeof *loaded);
  return sim_sfpu(kernel, call);
}

static sim_step softplus(sim_kernel *kernel, uint32_t *words) {
  bool is_short = kernel->primitive->parameter_count == 3;
  uint32_t threshold = words[is_short ? 2 : 3];
  uint32_t reciprocal = is_short ? inverse_of(words[1]) : words[2];
  return sim_sfpu(kernel,
                  (sim_sfpu_call){words[0], 1, {words[0]}, {words[1], threshold, reciprocal}});
}

static sim_step init_iterative_power(sim_kernel *kernel, uint32_t *words) {
  (void)words;
  sim_init_sfpu_as(kernel, SIM_SFPU_METAL | SIM_SFPU_LEGACY, 0, 0);
  return SIM_OK;
}

/* A float is cut to an unsigned integer. Like power_tile, it takes an integer from Lua. */
static sim_step iterative_power(sim_kernel *kernel, uint32_t *words) {
  float real = sim_float_of(words[1]);
  uint32_t whole = real >= 0x1p31F ? INT32_MAX - 1 : real >= 1 ? (uint32_t)real : 0;
  if ((int32_t)words[1] > 0 && sim_sfpu_is_integer_exponent(kernel, words[1])) whole = words[1];
  return sim_sfpu(
      kernel,
      (sim_sfpu_call){words[0], 1, {words[0]}, {whole}, .mode = SIM_SFPU_METAL | SIM_SFPU_LEGACY});
}

static sim_step mask(sim_kernel *kernel, uint32_t *words) {
  tanto_data_format format;
  SIM_TRY(sim_metal_format(kernel, words[2], &format));
  sim_sfpu_call call = {words[0], 2, {words[0], words[0] + 1}, {format == TANTO_INT32}};
  if (format == TANTO_INT32) SIM_TRY(sim_metal_expect_wide_dst(kernel));
  if (format == TANTO_BFLOAT16 || format == TANTO_FLOAT16 || format == TANTO_INT32)
    return sim_sfpu(kernel, call);
  sim_warn(kernel, TANTO_FORMAT_MISMATCH,
           "the chip masks nothing when it is given the format %s: give Float16_b for any floats, "
           "or Int32",
           sim_format_names[format]);
  return SIM_OK;
}

/* The chip stores 32 bits whatever DST holds, and a slot of those is two of a 16-bit DST's. */
static sim_step draw(sim_kernel *kernel, uint32_t *words) {
  if (kernel->config->fp32_dst) return sim_sfpu_in_place(kernel, words);
  SIM_TRY(sim_dst_check_size(kernel, 2 * (uint64_t)words[0] + 2));
  uint32_t first = 2 * words[0];
  sim_warn(kernel, TANTO_FORMAT_MISMATCH,
           "this stores 32 bits in a 16-bit DST, so it fills slots %u and %u, and only the first 8 "
           "rows of each face are in range: set the kernel's option fp32_dst",
           first, first + 1);
  SIM_TRY(sim_sfpu_in_place(kernel, (uint32_t[]){first, words[1], words[2]}));
  return sim_sfpu_in_place(kernel, (uint32_t[]){first + 1, words[1], words[2]});
}

static sim_step seed(sim_kernel *kernel, uint32_t *words) {
  sim_sfpu_seed(kernel, words[0]);
  return SIM_OK;
}

static sim_step report_width(sim_kernel *kernel, uint32_t *words) {
  bool is_wide = kernel->config->fp32_dst;
  (void)words;
  return sim_find(kernel, TANTO_FORMAT_MISMATCH,
                  "this call moves %d-bit elements in a %d-bit DST, and so would reach the wrong "
                  "ones: %s the kernel's option fp32_dst, or name a format of DST's width",
                  is_wide ? 16 : 32, is_wide ? 32 : 16, is_wide ? "clear" : "set");
}

/* clang-format off */
#define APPROX FLAGS(SIM_SFPU_APPROXIMATE, 0)
#define FAST FLAGS(SIM_SFPU_FAST, 0)
#define LEGACY FLAGS(SIM_SFPU_LEGACY, 0)
#define CALL(op, signature, run, ...) ROW(NULL, signature, run, SIM_SFPU(op), IN_PLACE, __VA_ARGS__)
#define INIT(op, signature, ...) ROW(NULL, signature, init, SIM_SFPU(op), .after = "init_sfpu", __VA_ARGS__)
#define WITH_APPROX(op) \
  INIT(op, "bool approx", APPROX) CALL(op, "bool approx, uint32 idst", on_tile, APPROX)
#define PAIR(op) \
  ROW(NULL, "uint32 idst0, uint32 idst1, uint32 odst, uint32 vector_mode", pair_on_faces, SIM_SFPU(op), TWO_SLOTS)
#define MODULO(op) \
  INIT(op, "float divisor, float reciprocal", .effect = "Loads the divisor, and its reciprocal.") \
  CALL(op, "uint32 idst, float param", modulo, ) \
  CALL(op, "uint32 idst, float param, float reciprocal", modulo, )

static const sim_primitive rows[] = {
  WITH_APPROX(erf) WITH_APPROX(erfc) WITH_APPROX(expm1) WITH_APPROX(gelu) WITH_APPROX(tanh)
  INIT(sigmoid, "bool approx", APPROX)
  CALL(sigmoid, "uint32 vector_mode, bool approx, uint32 idst", sigmoid, APPROX)
  INIT(exp, "bool approx", APPROX)
  INIT(exp, "bool approx, bool fast, float scale", FLAGS(SIM_SFPU_APPROXIMATE, SIM_SFPU_FAST),
       .effect = "Prepares the SFPU. The fast approximation will compute exp(x * scale).")
  CALL(exp, "bool approx, uint32 idst", exponential, APPROX)
  CALL(exp, "bool approx, bool fast, bool scaled, bool unbounded, int32 iterations, uint32 idst, "
            "uint32 vector_mode, uint16 scale", exponential,
       .variant = SIM_SFPU_APPROXIMATE | SIM_SFPU_FAST << 8 | SIM_SFPU_SCALED << 16 | SIM_SFPU_UNBOUNDED << 24,
       .effect = "Computes y = exp(x), or if `scaled` exp(x * scale), where the scale is a bfloat16's bits.")
  CALL(log, "bool fast, uint32 idst", on_tile, FAST)
  CALL(log1p, "bool fast, uint32 idst", on_tile, FAST)
  CALL(scaled_log, "bool fast, uint32 idst, float param", on_tile, FAST)
  CALL(sqrt, "bool fast, uint32 idst", on_tile, FAST)
  INIT(rsqrt, "bool legacy", LEGACY)
  CALL(rsqrt, "bool legacy, bool fast, uint32 idst", on_tile, FLAGS(SIM_SFPU_LEGACY, SIM_SFPU_FAST))
  INIT(recip, "bool legacy", LEGACY)
  CALL(recip, "bool legacy, uint32 idst, uint32 vector_mode", on_faces, LEGACY)
  CALL(rdiv, "uint32 rounding, uint32 idst, float param, uint32 vector_mode", divide_into,
       .effect = "Computes y = param / x, truncated if `rounding` is 1, or floored if `rounding` is 2.")
  CALL(rpow, "uint32 idst, float param, uint32 vector_mode", on_faces, )
  PAIR(max_dst) PAIR(min_dst)
  MODULO(fmod) MODULO(remainder)
  CALL(celu, "uint32 idst, float param", celu, )
  CALL(celu, "uint32 idst, float param, float reciprocal", celu, )
  CALL(softplus, "uint32 idst, float beta, float threshold", softplus, )
  CALL(softplus, "uint32 idst, float beta, float reciprocal, float threshold", softplus, )
  CALL(round, "uint32 idst, int32 decimals", on_tile,
      .effect = "Rounds each element to `decimals` decimal places, with ties to even.")
  CALL(mask, "uint32 idst, uint32 next, uint32 format", mask, )
  CALL(hardtanh, "uint32 idst, float low, float high", on_tile, )
  CALL(i1, "uint32 idst", on_tile, )
  CALL(identity, "uint32 idst", on_tile, )
  CALL(stochastic_round, "uint32 idst", on_tile, )
  ROW(NULL, "uint32 idst, float least, float range", draw,
      "Fills DST slot `idst` with uniform random floats between `least` and `least` + `range`.",
      SIM_SFPU(rand), FILLS)
  ROW("power_iterative_tile_init", "", init_iterative_power, SIM_SFPU(power), .after = "init_sfpu")
  ROW("power_iterative_tile", "uint32 idst, exponent n", iterative_power,
      "Computes y = x^n by repeated multiplication, where n is a whole number and not negative.",
      SIM_SFPU(power), IN_PLACE)
  ROW("init_prng_seed", "uint32 seed", seed,
      "Seeds the SFPU's random number generator.", .after = "init_sfpu")
};

static const sim_primitive internal_rows[] = {
  ROW("report_dst_width", "", report_width, "Reports a call whose format has the other width than DST.")
};
/* clang-format on */

SIM_GROUP(metal_sfpu_modes) {
  for (size_t i = 0; i < SIM_COUNT(rows); i++) add(SIM_FOR_METAL, sim_metal_sfpu_row(rows[i]));
  SIM_ADD_ROWS(SIM_FOR_HEADERS, internal_rows);
}
