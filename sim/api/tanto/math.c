/* Tanto's `math` object. It holds DST while it lives, and its methods make their own inits. */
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
    {"math_begin", "uint32 format", SIM_IN_MATH, begin, "Acquires DST for a new math object."},
    {"math_end", "", SIM_IN_MATH, end, "Releases DST at the end of a math object's scope."},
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
#define BROADCAST(name, suffix, op, noun, part) \
  FPU(name "_bcast_" suffix, \
      "Works as `" name "`, with the first " noun " of the `src1` tile in place of each of its " noun "s.", \
      SIM_ELTWISE, op, part)
#define ELTWISE(name, op, effect) \
  FPU(name, effect, SIM_ELTWISE, op, SIM_WHOLE) \
  BROADCAST(name, "rows", op, "row", SIM_FIRST_ROW) \
  BROADCAST(name, "cols", op, "column", SIM_FIRST_COLUMN) \
  BROADCAST(name, "scalar", op, "element", SIM_FIRST_ELEMENT)
#define REDUCE(suffix, what, where, part) \
  FPU("reduce_sum_" suffix, \
      "Sums " what " of the `src0` tile, multiplies by the scaler (the first element of the `src1` " \
      "tile), and adds the result to the first " where " of DST slot `idst`.", SIM_REDUCE, SIM_ADD, part) \
  FPU("reduce_max_" suffix, \
      "Finds the maximum of " what " of the `src0` tile, multiplies by the scaler, and keeps the " \
      "greater of that and the old value in the first " where " of DST slot `idst`.", SIM_REDUCE, SIM_MAX, part)
#define PACK_PART(name, noun, reduction, part) \
  ROW(name, "slot isrc, pipe dst", pack, \
      "Works as `pack` for the result of a `reduce_*_" reduction "`: it writes the slot's first " noun \
      ", and fills the rest of the tile with zeros.", part)

static const sim_primitive rows[] = {
  ROW("copy", "pipe src, uint32 isrc, slot idst", copy,
      "Copies tile `isrc` of the read frame of `src` to DST slot `idst`.", SIM_DOES(SIM_COPY, 0, 0))
  ROW("transpose", "pipe src, uint32 isrc, slot idst", copy,
      "Copies tile `isrc` of the read frame of `src` to DST slot `idst`, with its rows and columns exchanged.",
      SIM_DOES(SIM_TRANSPOSE, 0, 0))
  ELTWISE("add", SIM_ADD, "Adds tile `isrc0` of `src0` and tile `isrc1` of `src1`, and stores the sum in DST slot `idst`.")
  ELTWISE("sub", SIM_SUB,
          "Subtracts tile `isrc1` of `src1` from tile `isrc0` of `src0`, and stores the difference in DST slot `idst`.")
  ELTWISE("mul", SIM_MUL,
          "Multiplies tile `isrc0` of `src0` by tile `isrc1` of `src1`, element by element, and adds the "
          "product to what DST slot `idst` holds.")
  ROW("matmul", OPERANDS ", bool transpose", binary,
      "Adds the matrix product of tile `isrc0` of `src0` and tile `isrc1` of `src1` to what DST slot `idst` "
      "holds. If `transpose` is true, the second tile is transposed first.",
      SIM_DOES(SIM_MATMUL, 0, 0))
  REDUCE("rows", "each row", "column", SIM_FIRST_COLUMN)
  REDUCE("cols", "each column", "row", SIM_FIRST_ROW)
  REDUCE("scalar", "all the elements", "element", SIM_FIRST_ELEMENT)

  ROW("pack", "slot isrc, pipe dst", pack,
      "Writes DST slot `isrc` to the next tile of the write frame of `dst`, converted to that pipe's format.",
      SIM_WHOLE)
  PACK_PART("pack_row", "column", "rows", SIM_FIRST_COLUMN)
  PACK_PART("pack_col", "row", "cols", SIM_FIRST_ROW)
  PACK_PART("pack_scalar", "element", "scalar", SIM_FIRST_ELEMENT)
  ROW("pack_untilize", "uint32 tiles, pipe dst", pack_untilize,
      "Writes the first `tiles` DST slots, placed side by side, to the write frame of `dst` as 32 rows of elements.",
      .moves_rows = true)
  ROW("pack_untilize", "uint32 tiles, uint32 rows, pipe dst", pack_untilize,
      "Writes the first `tiles` * `rows` DST slots, placed `tiles` across and `rows` down, to the write frame "
      "of `dst` as rows of elements.", .moves_rows = true)
  ROW("pack_relu_config", "uint32 mode, uint32 threshold", pack_relu_config,
      "Sets the ReLU that all later packs apply. Mode 0 applies none, mode 1 zeroes negative values, mode 2 "
      "zeroes values up to `threshold`, and mode 3 clamps values between 0 and `threshold`. The threshold is "
      "given as the bits of a bfloat16.")

  ROW("max", "slot idst", sim_sfpu_with_next,
      "Stores in DST slot `idst` the elementwise maximum of that slot and slot `idst` + 1.", SIM_SFPU(max_dst))
  ROW("min", "slot idst", sim_sfpu_with_next,
      "Stores in DST slot `idst` the elementwise minimum of that slot and slot `idst` + 1.", SIM_SFPU(min_dst))
  ROW("copy_dst", "slot idst0, slot idst1", sim_sfpu_copy, "Copies DST slot `idst1` to slot `idst0`.",
      SIM_SFPU(copy))
  ROW("where", "slot idst0, slot idst1, slot idst2", where,
      "Replaces each nonzero element of DST slot `idst0` with the element of slot `idst1`, and each zero "
      "with the element of slot `idst2`.",
      SIM_SFPU(where))
  ROW("fill_int", "slot idst, int32 value", sim_sfpu_in_place, "Fills DST slot `idst` with the integer `value`.",
      SIM_SFPU(fill_int))
  ROW("typecast", "slot idst, uint32 from, uint32 to", typecast,
      "Converts DST slot `idst` from the data format `from` to the format `to`. A format is given by its "
      "number in `tanto_data_format`.", SIM_SFPU(typecast))
  ROW("cast_bf16_u16", "slot idst", cast_16, "Converts DST slot `idst` from bfloat16 to uint16.",
      .variant = TANTO_UINT16, SIM_SFPU(typecast))
  ROW("cast_u16_bf16", "slot idst", cast_16, "Converts DST slot `idst` from uint16 to bfloat16.",
      .variant = TANTO_BFLOAT16, SIM_SFPU(typecast))
  ROW("dropout_init", "uint32 seed", dropout_init, "Seeds the random number generator that `dropout` uses.",
      SIM_SFPU(dropout))
  ROW("dropout", "slot idst, uint32 probability, float scale", sim_sfpu_in_place,
      "Zeroes each element of DST slot `idst` with a chance of `probability` / INT_MAX, and multiplies "
      "the other elements by `scale`.",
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
                                         is_pair ? sfpu_pair : sim_sfpu_in_place, op->method_effect,
                                         .sfpu = op, .receivers = SIM_ARG_MATH});
  }
}
