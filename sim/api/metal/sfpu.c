/* Metal's operations on the SFPU, and their inits. */
#include <math.h>

#include "sim/api/metal/compute.h"
#include "sim/compute/sfpu.h"
#include "sim/engine/ieee/convert.h"

static sim_step init(sim_kernel *kernel, uint32_t *words) {
  sim_compute *compute = sim_compute_of(kernel);
  sim_sfpu_init which = kernel->primitive->variant;
  if (which == SIM_INIT_DROPOUT) sim_init_dropout(kernel, words[0]);
  else sim_init_sfpu(kernel, which);
  if (which == SIM_INIT_RAND) compute->dropout_counter = (uint64_t)words[0] << 32;
  if (which == SIM_INIT_WELFORD) compute->columns.welford = (sim_welford){0};
  return SIM_OK;
}

static sim_step unary(sim_kernel *kernel, uint32_t *words) {
  return sim_sfpu_unary(kernel, kernel->primitive->variant, words[0], 0);
}

static sim_step with_param(sim_kernel *kernel, uint32_t *words) {
  return sim_sfpu_unary(kernel, kernel->primitive->variant, words[0], words[1]);
}

static sim_step with_two(sim_kernel *kernel, uint32_t *words) {
  return sim_sfpu_with_two(kernel, kernel->primitive->variant, words[0], words[1], words[2]);
}

static sim_step binary(sim_kernel *kernel, uint32_t *words) {
  return sim_sfpu_binary(kernel, kernel->primitive->variant, words[0], words[1], words[2]);
}

/* Older releases pass an integer and newer ones a float's bits. No useful exponent is both. */
static sim_step power(sim_kernel *kernel, uint32_t *words) {
  enum { LEAST_FLOAT = 1 << 23 };
  int32_t whole = (int32_t)words[1];
  if (whole < -LEAST_FLOAT || whole >= LEAST_FLOAT) {
    float real = sim_float_of(words[1]);
    if (!(fabsf(real) < LEAST_FLOAT) || real != truncf(real))
      return sim_sfpu_unary(kernel, SIM_SFPU_real_power, words[0], words[1]);
    whole = (int32_t)real;
  }
  return sim_sfpu_unary(kernel, SIM_SFPU_power, words[0], (uint32_t)whole);
}

/* The chip takes the next slot as the mask, whichever is named. */
static sim_step mask(sim_kernel *kernel, uint32_t *words) {
  return sim_sfpu_binary(kernel, kernel->primitive->variant, words[0], words[0] + 1, words[0]);
}

static sim_step dropout(sim_kernel *kernel, uint32_t *words) {
  return sim_sfpu_dropout(kernel, words[0], words[1], words[2]);
}

static sim_step uniform(sim_kernel *kernel, uint32_t *words) {
  return sim_sfpu_random(kernel, words[0], sim_float_of(words[1]), sim_float_of(words[2]));
}

static sim_step add_product(sim_kernel *kernel, uint32_t *words) {
  sim_tile terms[3];
  uint32_t from = 0;
  SIM_TRY(sim_sfpu_expect_init(kernel, SIM_INIT_ADDCMUL));
  for (size_t i = 0; i < SIM_COUNT(terms); i++) {
    SIM_TRY(sim_metal_take_floats(kernel, words[i], &terms[i]));
    from |= 1U << words[i];
  }
  for (size_t i = 0; i < SIM_TILE_SIZE; i++)
    terms[0].floats[i] += sim_float_of(words[4]) * terms[1].floats[i] * terms[2].floats[i];
  return sim_metal_put_floats(kernel, words[3], &terms[0], from);
}

static sim_step copy(sim_kernel *kernel, uint32_t *words) {
  return sim_sfpu_copy(kernel, words[0], words[1]);
}

static sim_step fill_integer(sim_kernel *kernel, uint32_t *words) {
  return sim_sfpu_fill_integer(kernel, words[0], words[1]);
}

static sim_step where(sim_kernel *kernel, uint32_t *words) {
  return sim_sfpu_where(kernel, words[0], words[1], words[2], words[3]);
}

static sim_step typecast(sim_kernel *kernel, uint32_t *words) {
  tanto_data_format from, to;
  SIM_TRY(sim_metal_format(kernel, words[1], &from));
  SIM_TRY(sim_metal_format(kernel, words[2], &to));
  return sim_sfpu_typecast(kernel, words[0], from, to);
}

/* clang-format off */
#define IN_PLACE(state) "DST[idst]: HAS_DATA, " READY(state), "DST[idst]: MODIFIED"
#define INIT(id, metal, loads) \
  ROW(#metal, "", init, "Prepares the SFPU for its operation.", SIM_INIT_##id, \
      "SFPU: INITIALIZED", READY(#id))
#define ON_SLOT(name, metal, id, effect, more, run) \
  ROW(#metal, "uint32 idst" more, run, "Computes " effect ".", SIM_SFPU_##name, IN_PLACE(#id))
#define UNARY(name, metal, id, effect) ON_SLOT(name, metal, id, effect, "", unary)
#define SCALAR(name, metal, id, effect) ON_SLOT(name, metal, id, effect, ", float param", with_param)
#define BINARY(name, metal, id, effect) \
  ROW(#metal, "uint32 idst0, uint32 idst1, uint32 odst", binary, "Computes " effect ".", \
      SIM_SFPU_##name, "DST[idst0]: HAS_DATA, DST[idst1]: HAS_DATA, " READY(#id), "DST[odst]: MODIFIED")

static const sim_primitive init_rows[] = {
  SIM_SFPU_INITS(INIT)
  ROW("dropout_kernel_init", "uint32 seed", init, "Seeds the generator, once.", SIM_INIT_DROPOUT,
      "SFPU: INITIALIZED", READY("DROPOUT_RNG"))
  ROW("rand_tile_init", "uint32 seed", init, "Seeds the generator, once.", SIM_INIT_RAND,
      "SFPU: INITIALIZED", READY("RAND"))
};

/* These all have the shapes from which the headers' wrappers are made. */
static const sim_primitive rows[] = {
  SIM_SFPU_UNARY(UNARY)
  SIM_SFPU_METAL_UNARY(UNARY)
  SIM_SFPU_SCALAR(SCALAR)
  SIM_SFPU_METAL_SCALAR(SCALAR)
  ON_SLOT(power, power_tile, POWER, "y = x^n", ", float n", power)
  ON_SLOT(mask, mask_tile, MASK, "y = 0 where the next slot is 0, else x", ", uint32 next", mask)
  ON_SLOT(mask_posinf, mask_posinf_tile, MASK, "y = +inf where the next slot is 0, else x",
          ", uint32 next", mask)
  SIM_SFPU_BINARY(BINARY)
  SIM_SFPU_METAL_BINARY(BINARY)
  SIM_SFPU_INTEGER_BINARY(BINARY)
  ROW("dropout_tile", "uint32 idst, uint32 probability, float scale", dropout,
      "Drops elements with the chance probability / INT_MAX: y = x * mask * scale.", 0,
      IN_PLACE("DROPOUT_RNG"))
};

static const sim_primitive other_rows[] = {
  ON_SLOT(threshold, threshold_tile, THRESHOLD, "y = value if x <= threshold, else x",
          ", float threshold, float value", with_two)
  ON_SLOT(clamp, clamp_tile, CLAMP, "y = low if x < low, else min(x, high)",
          ", float low, float high", with_two)
  ON_SLOT(selu, selu_tile, SELU, "y = scale * alpha * (exp(x) - 1) if x <= 0, else scale * x",
          ", float scale, float alpha", with_two)
  ON_SLOT(softplus, softplus_tile, SOFTPLUS,
          "y = x if beta * x > threshold, else log(1 + exp(beta * x)) / beta",
          ", float beta, float threshold", with_two)
  SCALAR(rdiv, rdiv_tile, RDIV, "y = param / x")
  ROW("rand_tile", "uint32 idst, float least, float range", uniform,
      "Fills a slot with uniform random floats from least to least + range.", 0,
      "DST[idst]: ACQUIRED, " READY("RAND"), "DST[idst]: HAS_DATA")
  ROW("addcmul_tile", "uint32 idst0, uint32 idst1, uint32 idst2, uint32 odst, float value",
      add_product, "Computes y = a + value * b * c.", 0,
      "DST[idst0]: HAS_DATA, DST[idst1]: HAS_DATA, DST[idst2]: HAS_DATA, " READY("ADDCMUL"),
      "DST[odst]: MODIFIED")
  ROW("copy_dest_values", "uint32 odst, uint32 idst", copy, "Copies the second slot to the first.", 0,
      "DST[idst]: HAS_DATA, " READY("COPY_DEST"), "DST[odst]: HAS_DATA")
  ROW("fill_tile_int", "uint32 idst, uint32 value", fill_integer, "Fills a slot with an integer.", 0,
      "DST[idst]: ACQUIRED, " READY("FILL"), "DST[idst]: HAS_DATA")
  ROW("typecast_tile", "uint32 idst, uint32 from, uint32 to", typecast,
      "Converts a slot from one DataFormat to another.", 0, IN_PLACE("TYPECAST"))
  ROW("where_tile", "uint32 idst0, uint32 idst1, uint32 idst2, uint32 odst", where,
      "Takes the second slot's element where the first's is not 0, else the third's.", 0,
      "DST[idst0]: HAS_DATA, DST[idst1]: HAS_DATA, DST[idst2]: HAS_DATA, " READY("WHERE"),
      "DST[odst]: MODIFIED")
};
/* clang-format on */
SIM_GROUP(metal_sfpu_init, "metal", init_rows);
SIM_GROUP(metal_sfpu, "metal", rows);
SIM_GROUP(metal_sfpu_other, "metal", other_rows);
