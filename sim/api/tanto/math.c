/* Tanto's `math` object: one DST section, in which every init is made as it is needed. */
#include "sim/api/tanto/object.h"
#include "sim/chip/fault.h"
#include "sim/compute/fpu.h"
#include "sim/compute/packer.h"
#include "sim/compute/sfpu.h"

static sim_step begin(sim_kernel *kernel, uint32_t *words) {
  sim_compute *compute = sim_compute_of(kernel);
  if (compute->dst.acquired)
    return sim_fail(kernel, TANTO_DST_PROTOCOL,
                    "the math object from line %u is still alive, and there can be only one",
                    sim_locate(kernel, compute->dst.acquired_at).line);
  if (words[0] >= SIM_FORMATS)
    return sim_fail(kernel, TANTO_BAD_ARGUMENT, "%u is not a data format", words[0]);
  if (sim_needs_wide_dst(words[0]) && !kernel->config->fp32_dst)
    return sim_fail(kernel, TANTO_FORMAT_MISMATCH,
                    "math on %s needs a 32-bit DST: set the kernel's option fp32_dst",
                    sim_format_names[words[0]]);
  SIM_TRY(sim_dst_acquire(kernel));
  compute->in_tanto = true;
  return sim_dst_wait(kernel);
}

static sim_step end(sim_kernel *kernel, uint32_t *words) {
  (void)words;
  sim_compute_of(kernel)->in_tanto = false;
  SIM_TRY(sim_dst_commit(kernel));
  return sim_dst_release(kernel);
}

static const sim_primitive scope_rows[] = {
    {"math_begin", "uint32 format", SIM_IN_MATH, begin, "Starts the life of a math object."},
    {"math_end", "", SIM_IN_MATH, end, "Ends the life of a math object."},
};
SIM_GROUP(tanto_math_scope) { SIM_ADD_ROWS(SIM_FOR_COMPILERS, scope_rows); }

SIM_INLINE sim_step buffer_of(sim_kernel *kernel, uint32_t handle, uint32_t *cb) {
  const sim_arg *pipe;
  SIM_TRY(sim_object(kernel, handle, SIM_ARG_PIPE, &pipe));
  *cb = pipe->index;
  return SIM_OK;
}

static sim_step copy(sim_kernel *kernel, uint32_t *words) {
  sim_input from = {.tile = words[1]};
  SIM_TRY(buffer_of(kernel, words[0], &from.cb));
  return sim_fpu_copy(kernel, sim_operation_of(kernel->primitive), from, words[2]);
}

static sim_step binary(sim_kernel *kernel, uint32_t *words) {
  sim_operation row = sim_operation_of(kernel->primitive);
  sim_operation operation = {row.family, row.op, row.part, row.family == SIM_MATMUL && words[5]};
  sim_input a = {.tile = words[2]}, b = {.tile = words[3]};
  SIM_TRY(buffer_of(kernel, words[0], &a.cb));
  SIM_TRY(buffer_of(kernel, words[1], &b.cb));
  return sim_fpu_binary(kernel, operation, a, b, words[4]);
}

static sim_step pack(sim_kernel *kernel, uint32_t *words) {
  uint32_t cb;
  SIM_TRY(buffer_of(kernel, words[1], &cb));
  SIM_TRY(sim_pack_begin(kernel, cb));
  sim_init_pack_mask(kernel, kernel->primitive->variant, true);
  sim_step step = sim_pack(kernel, words[0], cb);
  sim_init_pack_mask(kernel, SIM_WHOLE, false);
  return step;
}

static sim_step pack_untilize(sim_kernel *kernel, uint32_t *words) {
  bool has_rows = kernel->primitive->parameter_count == 3;
  uint32_t cb;
  SIM_TRY(buffer_of(kernel, words[1 + has_rows], &cb));
  SIM_TRY(sim_pack_begin(kernel, cb));
  sim_row_block block = {words[0], words[0],      has_rows ? words[1] : 1,
                         0,        SIM_TILE_SIDE, SIM_TILE_SIDE};
  return sim_pack_rows(kernel, 0, cb, block);
}

static sim_step pack_relu_config(sim_kernel *kernel, uint32_t *words) {
  return sim_set_pack_relu(kernel, words[0], words[1]);
}

static sim_step sfpu_pair(sim_kernel *kernel, uint32_t *words) {
  return sim_sfpu(kernel, (sim_sfpu_call){words[0], 2, {words[0], words[1]}});
}

static sim_step where(sim_kernel *kernel, uint32_t *words) {
  return sim_sfpu(kernel, (sim_sfpu_call){words[0], 3, {words[1], words[2], words[0]}});
}

static sim_step typecast(sim_kernel *kernel, uint32_t *words) {
  uint32_t highest = (uint32_t)sim_max(words[1], words[2]);
  if (highest >= SIM_FORMATS)
    return sim_fail(kernel, TANTO_BAD_ARGUMENT, "%u is not a data format", highest);
  return sim_sfpu_typecast(kernel, words[0], words[1], words[2]);
}

static sim_step cast_16(sim_kernel *kernel, uint32_t *words) {
  tanto_data_format to = kernel->primitive->variant;
  return sim_sfpu_typecast(kernel, words[0], to == TANTO_UINT16 ? TANTO_BFLOAT16 : TANTO_UINT16,
                           to);
}

static sim_step dropout_init(sim_kernel *kernel, uint32_t *words) {
  sim_init_sfpu(kernel, kernel->primitive->init, words[0]);
  return SIM_OK;
}

/* clang-format off */
#define ROW(name, signature, ...) {"math." name, signature, SIM_IN_MATH, __VA_ARGS__},
#define OPERANDS "pipe src0, pipe src1, uint32 isrc0, uint32 isrc1, slot idst"
#define FPU(name, effect, ...) ROW(name, OPERANDS, binary, effect, SIM_DOES(__VA_ARGS__))
#define ELTWISE(name, op, verb, tail) \
  FPU(name, verb " two tiles" tail, SIM_ELTWISE, op, SIM_WHOLE) \
  FPU(name "_bcast_rows", verb " a tile and the first row of another" tail, \
      SIM_ELTWISE, op, SIM_FIRST_ROW) \
  FPU(name "_bcast_cols", verb " a tile and the first column of another" tail, \
      SIM_ELTWISE, op, SIM_FIRST_COLUMN) \
  FPU(name "_bcast_scalar", verb " a tile and the first element of another" tail, \
      SIM_ELTWISE, op, SIM_FIRST_ELEMENT)
#define REDUCE(name, op, noun) \
  FPU("reduce_" name "_rows", "Accumulates each row's scaled " noun " in the slot's first column.", \
      SIM_REDUCE, op, SIM_FIRST_COLUMN) \
  FPU("reduce_" name "_cols", "Accumulates each column's scaled " noun " in the slot's first row.", \
      SIM_REDUCE, op, SIM_FIRST_ROW) \
  FPU("reduce_" name "_scalar", "Accumulates a tile's scaled " noun " in the slot's first element.", \
      SIM_REDUCE, op, SIM_FIRST_ELEMENT)
#define PACK(name, what, part) \
  ROW(name, "slot isrc, pipe dst", pack, "Packs " what " into the write frame's next tile.", part)

static const sim_primitive rows[] = {
  ROW("copy", "pipe src, uint32 isrc, slot idst", copy, "Copies a tile to a slot.",
      SIM_DOES(SIM_COPY, 0, 0))
  ROW("transpose", "pipe src, uint32 isrc, slot idst", copy, "Copies a tile to a slot, transposed.",
      SIM_DOES(SIM_TRANSPOSE, 0, 0))
  ELTWISE("add", SIM_ADD, "Adds", ".")
  ELTWISE("sub", SIM_SUB, "Takes the difference of", ".")
  ELTWISE("mul", SIM_MUL, "Multiplies", ", and adds that onto the slot.")
  ROW("matmul", OPERANDS ", bool transpose", binary,
      "Adds the matrix product of two tiles onto the slot; `transpose` turns the second.",
      SIM_DOES(SIM_MATMUL, 0, 0))
  REDUCE("sum", SIM_ADD, "sum")
  REDUCE("max", SIM_MAX, "maximum")

  PACK("pack", "a slot", SIM_WHOLE)
  PACK("pack_row", "a row reduction, the slot's first column,", SIM_FIRST_COLUMN)
  PACK("pack_col", "a column reduction, the slot's first row,", SIM_FIRST_ROW)
  PACK("pack_scalar", "the slot's first element", SIM_FIRST_ELEMENT)
  ROW("pack_untilize", "uint32 tiles, pipe dst", pack_untilize,
      "Packs the first `tiles` slots, side by side, as 32 rows.", .moves_rows = true)
  ROW("pack_untilize", "uint32 tiles, uint32 rows, pipe dst", pack_untilize,
      "Packs the first slots, `tiles` across and `rows` down, as rows of elements.", .moves_rows = true)
  ROW("pack_relu_config", "uint32 mode, uint32 threshold", pack_relu_config,
      "Sets a ReLU for all later packs: mode 0 is none, 1 zeroes what is negative, 2 what is at most "
      "`threshold`, and 3 clamps from 0 to `threshold`, which is a bfloat16's bits.")

  ROW("max", "slot idst", sim_sfpu_with_next, "Takes the greater of a slot and the next.",
      SIM_SFPU(max_dst))
  ROW("min", "slot idst", sim_sfpu_with_next, "Takes the lesser of a slot and the next.",
      SIM_SFPU(min_dst))
  ROW("copy_dst", "slot idst0, slot idst1", sim_sfpu_copy, "Copies the second slot to the first.",
      SIM_SFPU(copy))
  ROW("where", "slot idst0, slot idst1, slot idst2", where,
      "Replaces the first slot by the second where it is not 0, and elsewhere by the third.",
      SIM_SFPU(where))
  ROW("fill_int", "slot idst, int32 value", sim_sfpu_in_place, "Fills a slot with an integer.",
      SIM_SFPU(fill_int))
  ROW("typecast", "slot idst, uint32 from, uint32 to", typecast,
      "Converts a slot from one data format to another, each given by its number.", SIM_SFPU(typecast))
  ROW("cast_bf16_u16", "slot idst", cast_16, "Converts a slot to uint16.", .variant = TANTO_UINT16,
      SIM_SFPU(typecast))
  ROW("cast_u16_bf16", "slot idst", cast_16, "Converts a slot to bfloat16.", .variant = TANTO_BFLOAT16,
      SIM_SFPU(typecast))
  ROW("dropout_init", "uint32 seed", dropout_init, "Seeds this kernel's generator.", SIM_SFPU(dropout))
  ROW("dropout", "slot idst, uint32 probability, float scale", sim_sfpu_in_place,
      "Zeroes each element with the chance `probability` / INT_MAX, and scales the others.",
      SIM_SFPU(dropout))
};
/* clang-format on */

SIM_GROUP(tanto_math) {
  static const char *const signatures[SIM_SHAPE_OTHER + 1] = {
      [SIM_SHAPE_SLOT] = "slot idst",
      [SIM_SHAPE_SCALAR] = "slot idst, float param",
      [SIM_SHAPE_EXPONENT] = "slot idst, int32 n",
      [SIM_SHAPE_PAIR] = "slot idst0, slot idst1",
  };
  SIM_ADD_ROWS(SIM_FOR_TANTO, rows);
  sim_add_varying_widths(add, rows, SIM_COUNT(rows));
  SIM_EACH_SFPU_OP(op) {
    bool is_pair = op->shape == SIM_SHAPE_PAIR;
    if (signatures[op->shape] && !op->metal_only)
      add(SIM_FOR_TANTO, (sim_primitive){op->name, signatures[op->shape], SIM_IN_MATH,
                                         is_pair ? sfpu_pair : sim_sfpu_in_place,
                                         is_pair ? op->effect_in_place : op->effect, .sfpu = op,
                                         .receivers = SIM_ARG_MATH});
  }
}
