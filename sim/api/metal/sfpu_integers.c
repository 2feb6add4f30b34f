/* Metal's elementwise calls on integers, its quantisation and its typecasts. A slot holds only
   bits, so a call's name or its DataFormat says how they are read. */
#include "sim/api/metal/compute.h"
#include "sim/chip/fault.h"
#include "sim/engine/casts.h"

static bool is_wide_integer(tanto_data_format format) {
  return sim_is_integer(format) && sim_formats[format].bits == 32;
}

/* For a call whose init has been checked. It reads its first slot as `a` and any other as `b`. */
static sim_step run(sim_kernel *kernel, sim_sfpu_call call, tanto_data_format a,
                    tanto_data_format b, tanto_data_format result) {
  sim_slot slot;
  for (uint32_t i = 0; i < call.count; i++)
    SIM_TRY(sim_metal_source(kernel, call.from[i], i ? b : a, &slot));
  if (is_wide_integer(a) || is_wide_integer(result)) SIM_TRY(sim_metal_expect_wide_dst(kernel));
  call.is_expected = call.has_format = true;
  call.format = sim_held_format(result);
  SIM_TRY(sim_sfpu(kernel, call));
  sim_dst_note_width(kernel, call.to, result);
  return SIM_OK;
}

static sim_step run_in(sim_kernel *kernel, sim_sfpu_call call, tanto_data_format format) {
  if (format == TANTO_UINT16) call.params[2] = SIM_AS_UINT16;
  return run(kernel, call, format, format, format);
}

static sim_sfpu_call pair_of(const uint32_t *words) {
  return (sim_sfpu_call){words[2], 2, {words[0], words[1]}};
}

/* For these two, the row's variant is the format. */
static sim_step on_slot(sim_kernel *kernel, uint32_t *words) {
  sim_sfpu_call call = {words[0], 1, {words[0]}};
  for (uint32_t i = 1; i < kernel->primitive->parameter_count; i++) call.params[i - 1] = words[i];
  SIM_TRY(sim_sfpu_expect_init(kernel));
  return run_in(kernel, call, kernel->primitive->variant);
}

static sim_step on_pair(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_sfpu_expect_init(kernel));
  return run_in(kernel, pair_of(words), kernel->primitive->variant);
}

static sim_step shift_by_scalar(sim_kernel *kernel, uint32_t *words) {
  enum { FIELD = 1 << 12 };
  if (words[1] < FIELD) return on_slot(kernel, words);
  return sim_fail(kernel, TANTO_BAD_ARGUMENT,
                  "a shift by %d does not fit the 12 bits of the chip's instruction",
                  (int32_t)words[1]);
}

/* 0 stands for the integers that are as wide as DST. */
static sim_step integer_format(sim_kernel *kernel, uint32_t number, tanto_data_format *format) {
  *format = kernel->config->fp32_dst ? TANTO_INT32 : TANTO_UINT16;
  if (number) SIM_TRY(sim_metal_format(kernel, number, format));
  if (*format == TANTO_INT32 || *format == TANTO_UINT32 || *format == TANTO_UINT16) return SIM_OK;
  return sim_fail(kernel, TANTO_BAD_ARGUMENT, "the format must be Int32, UInt32 or UInt16, not %s",
                  sim_formats[*format].metal_name);
}

static sim_metal_use product_in(tanto_data_format format) {
  return (sim_metal_use){sim_formats[format].bits,
                         format == TANTO_UINT16 ? SIM_SFPU_LOADING(SIM_IN_MACROS) : 0};
}

static sim_step init_product(sim_kernel *kernel, uint32_t *words) {
  tanto_data_format format;
  SIM_TRY(integer_format(kernel, words[0], &format));
  sim_metal_init_for(kernel, words[0] ? product_in(format) : SIM_METAL_ANY_USE);
  return SIM_OK;
}

static sim_step on_typed_pair(sim_kernel *kernel, uint32_t *words) {
  tanto_data_format format;
  sim_sfpu_id op = kernel->primitive->sfpu->id;
  sim_sfpu_call call = pair_of(words);
  SIM_TRY(integer_format(kernel, words[3], &format));
  if (op == SIM_SFPU_mul_int)
    SIM_TRY(sim_metal_expect_use(kernel, product_in(format), "integers of another width"));
  else SIM_TRY(sim_sfpu_expect_init(kernel));
  /* Logic on 32 bits also suits a uint16 in their high half. */
  sim_slot first;
  SIM_TRY(sim_dst_source(kernel, words[0], &first));
  if (op >= SIM_SFPU_bitwise_and && op <= SIM_SFPU_bitwise_xor && kernel->config->fp32_dst &&
      first.bits == 16 && sim_is_integer(first.format))
    format = TANTO_UINT16;
  if (!words[4]) return run_in(kernel, call, format);
  call.params[2] = SIM_AS_SIGN_MAGNITUDE;
  return run_in(kernel, call, TANTO_INT32);
}

static sim_step divide_to_float(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_sfpu_expect_init(kernel));
  return run(kernel, pair_of(words), TANTO_INT32, TANTO_INT32, TANTO_FLOAT32);
}

static sim_step fill(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_metal_expect_wide_dst(kernel));
  SIM_TRY(sim_sfpu_in_place(kernel, words));
  if (words[1]) sim_dst_note_width(kernel, words[0], TANTO_INT32);
  return SIM_OK;
}

static sim_step quantise(sim_kernel *kernel, uint32_t *words) {
  sim_sfpu_id op = kernel->primitive->sfpu->id;
  sim_sfpu_call call = pair_of(words);
  SIM_TRY(sim_sfpu_expect_init(kernel));
  call.params[0] = sim_sfpu_init_words(kernel)[0];
  return run(kernel, call, op == SIM_SFPU_quant ? TANTO_FLOAT32 : TANTO_INT32, TANTO_FLOAT32,
             op == SIM_SFPU_dequant ? TANTO_FLOAT32 : TANTO_INT32);
}

static sim_step read_pair(sim_kernel *kernel, const uint32_t *numbers, tanto_data_format *from,
                          tanto_data_format *to) {
  SIM_TRY(sim_metal_format(kernel, numbers[0], from));
  return sim_metal_format(kernel, numbers[1], to);
}

static sim_metal_use use_of(sim_cast cast) {
  bool has_constants = cast == SIM_CAST_FLOAT_TO_BFLOAT16 || cast == SIM_CAST_INT32_TO_FLOAT32 ||
                       cast == SIM_CAST_INT32_TO_BFLOAT16 || cast == SIM_CAST_UINT32_TO_FLOAT32;
  return (sim_metal_use){cast,
                         (cast >= SIM_CAST_FLOAT_TO_UINT16 ? SIM_SFPU_LOADING(SIM_IN_MACROS) : 0) |
                             (has_constants ? SIM_SFPU_LOADING(SIM_IN_CONSTANTS) : 0)};
}

/* Older releases name no pair, for which two zeroes stand. */
static sim_step init_typecast(sim_kernel *kernel, uint32_t *words) {
  tanto_data_format from, to;
  SIM_TRY(read_pair(kernel, words, &from, &to));
  sim_metal_init_for(kernel,
                     words[0] || words[1] ? use_of(sim_cast_between(from, to)) : SIM_METAL_ANY_USE);
  return SIM_OK;
}

static sim_step typecast(sim_kernel *kernel, uint32_t *words) {
  tanto_data_format from, to;
  SIM_TRY(read_pair(kernel, words + 1, &from, &to));
  sim_cast cast = sim_cast_between(from, to);
  if (cast < SIM_CAST_FLOAT_TO_UINT16) SIM_TRY(sim_sfpu_expect_init(kernel));
  else SIM_TRY(sim_metal_expect_use(kernel, use_of(cast), "another pair of formats"));
  if (cast == SIM_CAST_UINT16_TO_FLOAT32) SIM_TRY(sim_metal_expect_wide_dst(kernel));
  if (cast == SIM_CAST_NONE && sim_is_integer(from) != sim_is_integer(to))
    SIM_TRY(sim_find(kernel, TANTO_FORMAT_MISMATCH,
                     "the chip has no typecast from %s to %s, and would leave the bits as they "
                     "are: name Float32 for the floats, and Int32 for the integers",
                     sim_formats[from].metal_name, sim_formats[to].metal_name));
  return run(kernel, (sim_sfpu_call){words[0], 1, {words[0]}, {cast}}, from, from, to);
}

/* clang-format off */
#define SLOTS "uint32 idst0, uint32 idst1, uint32 odst"
#define UNARY(op, format) ROW(NULL, "uint32 idst", on_slot, .variant = TANTO_##format, SIM_SFPU(op), IN_PLACE)
#define WITH(op, scalars, run) ROW(NULL, "uint32 idst, " scalars, run, .variant = TANTO_INT32, SIM_SFPU(op), IN_PLACE)
#define WITH_VALUE(op) WITH(op, "int32 value", on_slot)
#define PAIR(op, run) ROW(NULL, SLOTS, run, .variant = TANTO_INT32, SIM_SFPU(op), TWO_SLOTS)
#define TYPED(op) ROW(NULL, SLOTS ", uint32 format = 0, uint32 sign_magnitude = 0", on_typed_pair, SIM_SFPU(op), TWO_SLOTS)

/* These get the name of their op, and its effect if they have none. */
static const sim_primitive calls[] = {
  UNARY(abs_int32, INT32) UNARY(negative_int32, INT32) UNARY(signbit_int32, INT32)
  UNARY(relu_int32, INT32) UNARY(bitwise_not, INT32)
  UNARY(eqz_int32, INT32) UNARY(eqz_uint32, UINT32) UNARY(eqz_uint16, UINT16)
  UNARY(nez_int32, INT32) UNARY(nez_uint32, UINT32) UNARY(nez_uint16, UINT16)
  UNARY(ltz_int32, INT32) UNARY(lez_int32, INT32) UNARY(gtz_int32, INT32) UNARY(gez_int32, INT32)
  UNARY(logical_not_unary_int32, INT32) UNARY(logical_not_unary_uint32, UINT32)
  UNARY(logical_not_unary_uint16, UINT16)
  WITH_VALUE(unary_eq_int32) WITH_VALUE(unary_ne_int32) WITH_VALUE(unary_lt_int32)
  WITH_VALUE(unary_le_int32) WITH_VALUE(unary_gt_int32) WITH_VALUE(unary_ge_int32)
  WITH_VALUE(add_unary_int32) WITH_VALUE(sub_unary_int32) WITH_VALUE(rsub_unary_int32)
  WITH_VALUE(unary_max_int32) WITH_VALUE(unary_min_int32) WITH_VALUE(relu_min_int32)
  WITH_VALUE(and_scalar) WITH_VALUE(or_scalar) WITH_VALUE(xor_scalar)
  WITH(relu_max_int32, "float limit", on_slot)
  WITH(clamp_int32, "int32 low, int32 high", on_slot)
  WITH(left_by_scalar, "uint32 bits", shift_by_scalar)
  WITH(right_by_scalar, "uint32 bits", shift_by_scalar)
  TYPED(add_int) TYPED(sub_int) TYPED(rsub_int) TYPED(mul_int)
  TYPED(bitwise_and) TYPED(bitwise_or) TYPED(bitwise_xor)
  TYPED(left_shift) TYPED(right_shift) TYPED(logical_shift)
  PAIR(lt, on_pair) PAIR(le, on_pair) PAIR(gt, on_pair) PAIR(ge, on_pair)
  PAIR(binary_max_int32, on_pair) PAIR(binary_min_int32, on_pair)
  PAIR(div_int32_floor, on_pair) PAIR(div_int32_trunc, on_pair) PAIR(div_int32, divide_to_float)
  PAIR(fmod_int32, on_pair) PAIR(remainder_int32, on_pair) PAIR(gcd, on_pair) PAIR(lcm, on_pair)
  PAIR(quant, quantise) PAIR(requant, quantise) PAIR(dequant, quantise)
  ROW(NULL, "uint32 idst, uint32 value", fill, "Fills DST slot `idst` with the 32-bit integer `value`.",
      SIM_SFPU(fill_int), FILLS)
  ROW(NULL, "uint32 idst, uint32 from, uint32 to", typecast,
      "Converts DST slot `idst` from the DataFormat `from` to the DataFormat `to`.",
      SIM_SFPU(chip_cast), IN_PLACE)
};

/* Inits that load the same thing name the same op, and so serve for each other. */
#define FOR_DIVISION(name) INIT_ROW(name "_tile_init", "", sim_metal_init_sfpu, div_int32_floor, \
                                    "DIV_INT32", "Prepares the SFPU to divide integers.")
#define FOR_QUANTISATION(name) INIT_ROW(name "_tile_init", "float zero_point", sim_metal_init_sfpu, quant, \
                                        "QUANT", "Loads `zero_point` for the quantisation calls.")
static const sim_primitive inits[] = {
  INIT_ROW("mul_int_tile_init", "uint32 format = 0", init_product, mul_int, "MUL_INT",
           "Prepares the SFPU to multiply integers of this DataFormat.")
  INIT_ROW("typecast_tile_init", "uint32 from = 0, uint32 to = 0", init_typecast, typecast,
           "TYPECAST", "Prepares the SFPU to convert one DataFormat to another.")
  FOR_DIVISION("div_int32_floor") FOR_DIVISION("div_int32_trunc")
  FOR_DIVISION("fmod_int32") FOR_DIVISION("remainder_int32")
  FOR_QUANTISATION("quant") FOR_QUANTISATION("requant") FOR_QUANTISATION("dequant")
};

static const sim_primitive contract_inits[] = {
  INIT_ROW("typecast_tile_init", "", sim_metal_init_sfpu, typecast, "TYPECAST",
           "Prepares the SFPU to convert between any formats.")
};
/* clang-format on */

SIM_GROUP(metal_sfpu_integers) {
  SIM_ADD_ROWS(SIM_FOR_METAL, inits);
  SIM_ADD_ROWS(SIM_FOR_HEADERS, contract_inits);
  for (size_t i = 0; i < SIM_COUNT(calls); i++) add(SIM_FOR_METAL, sim_metal_sfpu_row(calls[i]));
}
