/* Metal's operations on the FPU, and their short inits. */
#include "sim/compute/fpu.h"
#include "sim/api/metal/compute.h"
#include "sim/chip/fault.h"

/* Some of an operation's options are given to its init alone. */
static sim_operation as_prepared(const sim_kernel *kernel, sim_operation operation) {
  const sim_inits *inits = &sim_compute_of(kernel)->inits;
  const sim_unit *unit = operation.family == SIM_ELTWISE ? &inits->fpu : &inits->unpack;
  bool same = unit->operation.family == operation.family && unit->operation.op == operation.op;
  operation.flag = same && unit->operation.flag;
  return operation;
}

static sim_step init_for(sim_kernel *kernel, sim_operation operation, uint32_t a, uint32_t b) {
  SIM_TRY(sim_cb_check(kernel, a));
  SIM_TRY(sim_cb_check(kernel, b));
  sim_init(kernel, operation);
  return SIM_OK;
}

/* Above the operation in a row's variant: its last word is the operation's flag. */
enum { FLAGGED = 1 << 24 };

static sim_operation row_operation(const sim_kernel *kernel, uint32_t flag) {
  sim_operation operation = sim_operation_of(kernel->primitive);
  operation.flag = kernel->primitive->variant & FLAGGED && flag;
  return operation;
}

static sim_step unary_init(sim_kernel *kernel, uint32_t *words) {
  return init_for(kernel, row_operation(kernel, words[1]), words[0], words[0]);
}

static sim_step binary_init(sim_kernel *kernel, uint32_t *words) {
  return init_for(kernel, row_operation(kernel, words[2]), words[0], words[1]);
}

static sim_step copy(sim_kernel *kernel, uint32_t *words) {
  return sim_fpu_copy(kernel, as_prepared(kernel, sim_operation_of(kernel->primitive)),
                      (sim_input){words[0], words[1]}, words[2]);
}

static sim_step copy_block(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation = as_prepared(kernel, (sim_operation){SIM_COPY});
  for (uint32_t i = 0; i < words[3]; i++)
    SIM_TRY(sim_fpu_copy(kernel, operation, (sim_input){words[0], words[1] + i}, words[2] + i));
  return SIM_OK;
}

static sim_step broadcast(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(sim_metal_eltwise(kernel, SIM_METAL_ADD, words[0], &operation));
  return sim_fpu_copy(kernel, (sim_operation){SIM_BROADCAST, .part = operation.part},
                      (sim_input){words[1], words[2]}, words[3]);
}

static sim_step transpose_slot_init(sim_kernel *kernel, uint32_t *words) {
  (void)words;
  sim_begin_init(kernel);
  sim_init_fpu(kernel, (sim_operation){SIM_TRANSPOSE_DST});
  return SIM_OK;
}

static sim_step transpose_slot(sim_kernel *kernel, uint32_t *words) {
  return sim_fpu_transpose_slot(kernel, words[0]);
}

static sim_step run_binary(sim_kernel *kernel, sim_operation operation, const uint32_t *words) {
  return sim_fpu_binary(kernel, as_prepared(kernel, operation), (sim_input){words[0], words[2]},
                        (sim_input){words[1], words[3]}, words[4]);
}

static sim_step binary(sim_kernel *kernel, uint32_t *words) {
  return run_binary(kernel, sim_operation_of(kernel->primitive), words);
}

static sim_step any_eltwise_init(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(sim_metal_eltwise(kernel, words[0], words[1], &operation));
  return init_for(kernel, operation, words[2], words[3]);
}

static sim_step any_eltwise(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(sim_metal_eltwise(kernel, words[0], words[1], &operation));
  return run_binary(kernel, operation, words + 2);
}

static sim_step reuse_operation(sim_kernel *kernel, const uint32_t *words,
                                sim_operation *operation) {
  enum { TO_SRC_A = 1, TO_SRC_B };
  SIM_TRY(sim_metal_eltwise(kernel, words[0], 0, operation));
  operation->family = SIM_REUSE_DST;
  operation->flag = words[1] == TO_SRC_B;
  if (words[1] == TO_SRC_A || words[1] == TO_SRC_B) return SIM_OK;
  return sim_fail(kernel, TANTO_BAD_ARGUMENT, "DST is reused as DEST_TO_SRCA or DEST_TO_SRCB");
}

static sim_step reuse_init(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(reuse_operation(kernel, words, &operation));
  return init_for(kernel, operation, words[2], words[2]);
}

static sim_step reuse(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(reuse_operation(kernel, words, &operation));
  return sim_fpu_reuse(kernel, operation, (sim_input){words[2], words[3]}, words[4]);
}

static sim_step matmul_block(sim_kernel *kernel, uint32_t *words) {
  uint32_t columns = words[5], rows = words[6], a_stride = words[7];
  SIM_TRY(sim_dst_check_size(kernel, words[4] + (uint64_t)rows * columns));
  sim_operation operation = as_prepared(kernel, (sim_operation){SIM_MATMUL});
  for (uint32_t i = 0; i < rows * columns; i++)
    SIM_TRY(sim_fpu_binary(kernel, operation,
                           (sim_input){words[0], words[2] + i / columns * a_stride},
                           (sim_input){words[1], words[3] + i % columns}, words[4] + i));
  return SIM_OK;
}

static sim_step reduce_init(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(sim_metal_reduction(kernel, words[0], words[1], &operation));
  sim_init_pack_mask(kernel, operation.part, false);
  return init_for(kernel, operation, words[2], words[3]);
}

static sim_step reduce(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(sim_metal_reduction(kernel, words[0], words[1], &operation));
  return run_binary(kernel, operation, words + 2);
}

static sim_step reduce_uninit(sim_kernel *kernel, uint32_t *words) {
  (void)words;
  sim_note_uninit(kernel, sim_compute_of(kernel)->inits.pack.mask != SIM_WHOLE);
  sim_init_pack_mask(kernel, SIM_WHOLE, false);
  return SIM_OK;
}

/* clang-format off */
#define ONE "uint32 in, uint32 tile, uint32 idst"
#define TWO "uint32 a, uint32 b, uint32 tile_a, uint32 tile_b, uint32 idst"
#define FILLS_SLOT .produces = "DST[idst]: HAS_DATA"
#define FROM_ONE(init) .after = init, .needs = "DST[idst]: ACQUIRED, CB[in]: HAS_DATA", FILLS_SLOT
#define FROM_TWO(init) \
  .after = init, .needs = "DST[idst]: ACQUIRED, CB[a]: HAS_DATA, CB[b]: HAS_DATA", FILLS_SLOT

#define INIT(name, signature, run, what, state, ...) \
  ROW(name, signature, run, "Prepares " what ".", .after = STARTUP, .produces = READY(state), __VA_ARGS__)
#define BCAST(name, op, sign, suffix, part, index, state) \
  INIT(name "_bcast_" suffix "_init_short", "uint32 a, uint32 b", binary_init, \
       name "_tiles_bcast_" suffix, state, SIM_DOES(SIM_ELTWISE, op, part)) \
  ROW(name "_tiles_bcast_" suffix, TWO, binary, "Computes y[h,w] " sign " b[" index "].", \
      SIM_DOES(SIM_ELTWISE, op, part), FROM_TWO(name "_bcast_" suffix "_init_short"))
#define ELTWISE(name, op, sign, state, more, flags) \
  INIT(name "_tiles_init", "uint32 a, uint32 b" more, binary_init, name "_tiles", state, \
       SIM_DOES(SIM_ELTWISE, op, SIM_WHOLE) | (flags)) \
  ROW(name "_tiles", TWO, binary, "Computes y[h,w] " sign " b[h,w].", \
      SIM_DOES(SIM_ELTWISE, op, SIM_WHOLE), FROM_TWO(name "_tiles_init")) \
  BCAST(name, op, sign, "rows", SIM_FIRST_ROW, "0,w", state "_BCAST_ROWS") \
  BCAST(name, op, sign, "cols", SIM_FIRST_COLUMN, "h,0", state "_BCAST_COLS") \
  BCAST(name, op, sign, "scalar", SIM_FIRST_ELEMENT, "0,0", state "_BCAST_SCALAR")

static const sim_primitive rows[] = {
  INIT("copy_tile_init", "uint32 in", unary_init, "copy_tile", "COPY", SIM_DOES(SIM_COPY, 0, 0))
  INIT("copy_tile_to_dst_init_short", "uint32 in, uint32 transpose = 0", unary_init,
       "copy_tile, which transposes if asked here", "COPY", SIM_DOES(SIM_COPY, 0, 0) | FLAGGED)
  ROW("copy_tile", ONE, copy, "Copies a tile to a slot: y = x.", SIM_DOES(SIM_COPY, 0, 0),
      FROM_ONE("copy_tile_init"))
  ROW("copy_block_matmul_partials", ONE ", uint32 count", copy_block,
      "Copies several tiles to as many slots.", FROM_ONE("copy_tile_init"))
  ROW("unary_bcast", "uint32 dim, " ONE, broadcast,
      "Fills a slot with a tile's first row, column or element.", FROM_ONE("unary_bcast_init"))
  INIT("transpose_wh_init_short", "uint32 in", unary_init, "transpose_wh_tile", "TRANSPOSE",
       SIM_DOES(SIM_TRANSPOSE, 0, 0))
  ROW("transpose_wh_tile", ONE, copy, "Transposes a tile into a slot: B[w,h] = A[h,w].",
      SIM_DOES(SIM_TRANSPOSE, 0, 0), FROM_ONE("transpose_wh_init_short"))
  INIT("transpose_wh_dest_init_short", "", transpose_slot_init, "transpose_wh_dest", "TRANSPOSE_DEST", )
  ROW("transpose_wh_dest", "uint32 idst", transpose_slot, "Transposes a slot in place.",
      .after = "transpose_wh_dest_init_short", IN_PLACE)
  ELTWISE("add", SIM_ADD, "= a[h,w] +", "ADD", ", uint32 acc_to_dest = 0", FLAGGED)
  ELTWISE("sub", SIM_SUB, "= a[h,w] -", "SUB", ", uint32 acc_to_dest = 0", FLAGGED)
  ELTWISE("mul", SIM_MUL, "+= a[h,w] *", "MUL", "", 0)
  INIT("any_bcast_init_short", "uint32 type, uint32 dim, uint32 a, uint32 b", any_eltwise_init,
       "any_tiles_bcast", "ANY_BCAST", )
  ROW("any_tiles_bcast", "uint32 type, uint32 dim, " TWO, any_eltwise,
      "Adds, subtracts or multiplies, with any broadcast of the second tile.",
      FROM_TWO("any_bcast_init_short"))
  INIT("binary_dest_reuse_tiles_init", "uint32 type, uint32 reuse, uint32 in", reuse_init,
       "binary_dest_reuse_tiles", "DEST_REUSE", )
  ROW("binary_dest_reuse_tiles", "uint32 type, uint32 reuse, " ONE, reuse,
      "Adds, subtracts or multiplies a slot and a tile, into that slot.",
      .after = "binary_dest_reuse_tiles_init", .needs = "DST[idst]: HAS_DATA, CB[in]: HAS_DATA",
      .produces = "DST[idst]: MODIFIED")
  /* The sources are swapped, which the plain startup does not allow for. */
  ROW("mm_init_short", "uint32 a, uint32 b, uint32 transpose = 0", binary_init,
      "Prepares matrix products, which transpose the second tile if asked here.",
      SIM_DOES(SIM_MATMUL, 0, 0) | FLAGGED, .after = "mm_init", .produces = READY("MATMUL"))
  ROW("matmul_tiles", TWO, binary, "Adds a matrix product onto a slot: y += a @ b.",
      SIM_DOES(SIM_MATMUL, 0, 0), FROM_TWO("mm_init_short"))
  ROW("matmul_block", TWO ", uint32 ct, uint32 rt, uint32 kt", matmul_block,
      "Does one step of a matrix product for rt by ct slots; kt is the width of a's rows.",
      FROM_TWO("mm_init_short"))
  INIT("reduce_init", "uint32 pool, uint32 dim, uint32 in, uint32 scaler, uint32 out", reduce_init,
       "reduce_tile, and masks the packer to its result", "REDUCE", )
  ROW("reduce_tile",
      "uint32 pool, uint32 dim, uint32 in, uint32 scaler, uint32 tile, uint32 scaler_tile, uint32 idst",
      reduce, "Accumulates the scaled sum or maximum of a tile's rows, columns or all in a slot.",
      .after = "reduce_init", .needs = "CB[scaler]: HAS_DATA, DST[idst]: ACQUIRED, CB[in]: HAS_DATA",
      FILLS_SLOT)
  ROW("reduce_uninit", "", reduce_uninit, "Takes a reduction's mask off the packer.",
      .after = "reduce_init", .undoes = true, .produces = "SFPU: REDUCE_UNINITIALIZED")
};
/* clang-format on */
SIM_GROUP(metal_fpu) { SIM_ADD_ROWS(SIM_FOR_METAL, rows); }
