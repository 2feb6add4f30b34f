/* Metal's operations on the SFPU, and their inits. */
#include <math.h>
#include <stdio.h>

#include "sim/api/metal/compute.h"

static sim_step on_pair(sim_kernel *kernel, uint32_t *words) {
  return sim_sfpu(kernel, (sim_sfpu_call){words[2], 2, {words[0], words[1]}});
}

static sim_step power(sim_kernel *kernel, uint32_t *words) {
  sim_sfpu_call call = {words[0], 1, {words[0]}, {words[1]}};
  float real = words[1] < SIM_LEAST_FLOAT_BITS ? 0 : sim_float_of(words[1]);
  if (sim_sfpu_is_integer_exponent(kernel, words[1])) return sim_sfpu(kernel, call);
  if (fabsf(real) < SIM_LEAST_FLOAT_BITS && real == truncf(real))
    call.params[0] = (uint32_t)(int32_t)real;
  else call.op = &sim_sfpu_ops[SIM_SFPU_real_power];
  return sim_sfpu(kernel, call);
}

static sim_step add_product(sim_kernel *kernel, uint32_t *words) {
  return sim_sfpu(kernel, (sim_sfpu_call){words[3], 3, {words[0], words[1], words[2]}, {words[4]}});
}

static sim_step where(sim_kernel *kernel, uint32_t *words) {
  return sim_sfpu(kernel, (sim_sfpu_call){words[3], 3, {words[1], words[2], words[0]}});
}

static sim_step typecast(sim_kernel *kernel, uint32_t *words) {
  tanto_data_format from, to;
  SIM_TRY(sim_metal_format(kernel, words[1], &from));
  SIM_TRY(sim_metal_format(kernel, words[2], &to));
  return sim_sfpu_typecast(kernel, words[0], from, to);
}

/* clang-format off */
#define THREE_SLOTS \
  .needs = "DST[idst0]: HAS_DATA, DST[idst1]: HAS_DATA, DST[idst2]: HAS_DATA", .produces = "DST[odst]: MODIFIED"
#define WITH(op, scalars) ROW(NULL, "uint32 idst, " scalars, sim_sfpu_in_place, SIM_SFPU(op), IN_PLACE)

/* These rows get the name of their op, and its effect if they have none. */
static const sim_primitive by_shape[] = {
  [SIM_SHAPE_SLOT] = ROW(NULL, "uint32 idst", sim_sfpu_in_place, IN_PLACE)
  [SIM_SHAPE_SCALAR] = ROW(NULL, "uint32 idst, float param", sim_sfpu_in_place, IN_PLACE)
  [SIM_SHAPE_EXPONENT] = ROW(NULL, "uint32 idst, exponent n", power, IN_PLACE)
  [SIM_SHAPE_PAIR] = ROW(NULL, "uint32 idst0, uint32 idst1, uint32 odst", on_pair, TWO_SLOTS)
  /* The chip takes the next slot as the mask, whichever is named. */
  [SIM_SHAPE_MASK] = ROW(NULL, "uint32 idst, uint32 next", sim_sfpu_with_next, IN_PLACE)
  [SIM_SHAPE_OTHER] = {NULL}
};

static const sim_primitive rows[] = {
  WITH(rdiv, "float param")
  WITH(threshold, "float threshold, float value")
  WITH(clamp, "float low, float high")
  WITH(selu, "float scale, float alpha")
  WITH(softplus, "float beta, float threshold")
  ROW(NULL, "uint32 idst, uint32 probability, float scale", sim_sfpu_in_place,
      "Zeroes each element of DST slot `idst` with a chance of `probability` / INT_MAX, and multiplies "
      "the others by `scale`: y = x * mask * scale.",
      SIM_SFPU(dropout), IN_PLACE)
  ROW(NULL, "uint32 idst, float least, float range", sim_sfpu_in_place,
      "Fills DST slot `idst` with uniform random floats between `least` and `least` + `range`.",
      SIM_SFPU(rand), FILLS)
  ROW(NULL, "uint32 idst0, uint32 idst1, uint32 idst2, uint32 odst, float value", add_product,
      SIM_SFPU(addcmul), THREE_SLOTS)
  ROW(NULL, "uint32 odst, uint32 idst", sim_sfpu_copy,
      "Copies DST slot `idst` to slot `odst`. The C++ call takes the source first.",
      SIM_SFPU(copy), .needs = "DST[idst]: HAS_DATA", .produces = "DST[odst]: HAS_DATA")
  ROW(NULL, "uint32 idst, uint32 value", sim_sfpu_in_place,
      "Fills DST slot `idst` with the integer `value`.",
      SIM_SFPU(fill_int), FILLS)
  ROW(NULL, "uint32 idst, uint32 from, uint32 to", typecast,
      "Converts DST slot `idst` from the DataFormat `from` to the DataFormat `to`.",
      SIM_SFPU(typecast), IN_PLACE)
  ROW(NULL, "uint32 idst0, uint32 idst1, uint32 idst2, uint32 odst", where,
      "Stores in DST slot `odst` the element of slot `idst1` where slot `idst0` is not 0, and the "
      "element of slot `idst2` elsewhere.",
      SIM_SFPU(where), THREE_SLOTS)
};
/* clang-format on */

static const char *state_of(const sim_sfpu_op *op) {
  static char states[SIM_SFPU_OP_COUNT][48];
  char *state = states[op->id];
  snprintf(state, sizeof *states, READY("%s"), op->family);
  for (char *letter = state; *letter; letter++)
    if (*letter >= 'a' && *letter <= 'z') *letter -= 'a' - 'A';
  return state;
}

sim_primitive sim_metal_sfpu_row(sim_primitive row) {
  if (!row.sfpu) return row;
  bool is_init = row.after != NULL;
  if (!row.name) row.name = is_init ? row.sfpu->init : row.sfpu->metal;
  if (!row.effect) row.effect = is_init ? "Prepares the SFPU for its operation." : row.sfpu->effect;
  if (is_init) row.produces = state_of(row.sfpu);
  return row;
}

static void add_init(sim_add_row *add, const sim_sfpu_op *op) {
  bool seeds = op->shape == SIM_SHAPE_SEEDED;
  sim_primitive row = {NULL,
                       seeds ? "uint32 seed" : "",
                       SIM_IN_MATH,
                       sim_metal_init_sfpu,
                       seeds ? "Seeds the random number generator. Call it once." : NULL,
                       .sfpu = op,
                       .after = "init_sfpu"};
  add(SIM_FOR_METAL, sim_metal_sfpu_row(row));
}

static void add_op(sim_add_row *add, sim_primitive row, const sim_sfpu_op *op) {
  row.sfpu = op;
  row = sim_metal_sfpu_row(row);
  if (!op->own_row) add(op->tanto_only ? SIM_FOR_HEADERS : SIM_FOR_METAL, row);
  if (!op->tanto_only) add(SIM_FOR_CONTRACT, row);
}

SIM_GROUP(metal_sfpu) {
  SIM_EACH_SFPU_OP(op) {
    if (sim_sfpu_is_first_of_family(op) && !op->own_init) add_init(add, op);
    if (by_shape[op->shape].run) add_op(add, by_shape[op->shape], op);
  }
  for (size_t i = 0; i < SIM_COUNT(rows); i++) add_op(add, rows[i], rows[i].sfpu);
}
