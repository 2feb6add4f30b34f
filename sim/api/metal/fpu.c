/* Metal's copies and elementwise operations on the FPU, and their short inits. */
#include "sim/api/metal/fpu.h"
#include "sim/chip/fault.h"

sim_operation sim_metal_as_prepared(const sim_kernel *kernel, sim_operation operation) {
  const sim_inits *inits = &sim_compute_of(kernel)->inits;
  const sim_unit *unit = operation.family == SIM_COPY ? &inits->unpack : &inits->fpu;
  if (unit->operation.family != operation.family || unit->operation.op != operation.op)
    return operation;
  operation.flag = unit->operation.flag;
  if (operation.family == SIM_COPY) operation.width = unit->operation.width;
  return operation;
}

sim_step sim_metal_init(sim_kernel *kernel, sim_operation operation, uint32_t a, uint32_t b) {
  SIM_TRY(sim_cb_check(kernel, a));
  SIM_TRY(sim_cb_check(kernel, b));
  sim_init(kernel, operation);
  return SIM_OK;
}

/* A bit of a row's variant: the argument that follows the buffers is the operation's flag. */
enum { FLAGGED = 1 << 24 };

static sim_operation row_operation(const sim_kernel *kernel, uint32_t flag) {
  sim_operation operation = sim_operation_of(kernel->primitive);
  operation.flag = kernel->primitive->variant & FLAGGED && flag;
  return operation;
}

static sim_step unary_init(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation = row_operation(kernel, words[1]);
  operation.width = kernel->primitive->variant & FLAGGED && words[2];
  return sim_metal_init(kernel, operation, words[0], words[0]);
}

static sim_step binary_init(sim_kernel *kernel, uint32_t *words) {
  return sim_metal_init(kernel, row_operation(kernel, words[2]), words[0], words[1]);
}

static sim_step copy(sim_kernel *kernel, uint32_t *words) {
  return sim_fpu_copy(kernel, sim_metal_as_prepared(kernel, sim_operation_of(kernel->primitive)),
                      (sim_input){words[0], words[1]}, words[2]);
}

static sim_step copy_block(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation = sim_metal_as_prepared(kernel, (sim_operation){SIM_COPY});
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

/* What it restores is not modelled, since the next init sets that again. */
static sim_step broadcast_uninit(sim_kernel *kernel, uint32_t *words) {
  sim_note_uninit(kernel, sim_compute_of(kernel)->inits.unpack.operation.family == SIM_BROADCAST);
  return sim_cb_check(kernel, words[0]);
}

static sim_step broadcast_init(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(sim_metal_eltwise(kernel, SIM_METAL_ADD, words[0], &operation));
  return sim_metal_init(kernel, (sim_operation){SIM_BROADCAST, .part = operation.part}, words[1],
                        words[1]);
}

static sim_step transpose_slot_init(sim_kernel *kernel, uint32_t *words) {
  sim_begin_init(kernel);
  sim_init_fpu(kernel, (sim_operation){SIM_TRANSPOSE_DST, .flag = words[0] != 0});
  return SIM_OK;
}

static sim_step transpose_slot(sim_kernel *kernel, uint32_t *words) {
  return sim_fpu_transpose_slot(kernel, words[1] != 0, words[0]);
}

/* A broadcast of rows has a sixth word, which names the row. */
static sim_step run_binary(sim_kernel *kernel, sim_operation operation, const uint32_t *words) {
  sim_input second = {words[1], words[3], operation.part == SIM_FIRST_ROW ? words[5] : 0};
  return sim_fpu_binary(kernel, sim_metal_as_prepared(kernel, operation),
                        (sim_input){words[0], words[2]}, second, words[4]);
}

static sim_step binary(sim_kernel *kernel, uint32_t *words) {
  return run_binary(kernel, sim_operation_of(kernel->primitive), words);
}

static sim_step any_eltwise_init(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(sim_metal_eltwise(kernel, words[0], words[1], &operation));
  return sim_metal_init(kernel, operation, words[2], words[3]);
}

static sim_step any_eltwise(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(sim_metal_eltwise(kernel, words[0], words[1], &operation));
  return run_binary(kernel, operation, words + 2);
}

enum { NO_REUSE, TO_SRC_A, TO_SRC_B };

/* An init may name no reuse, which is its default. No call can follow that. */
static sim_step reuse_operation(sim_kernel *kernel, const uint32_t *words, bool is_init,
                                sim_operation *operation) {
  SIM_TRY(sim_metal_eltwise(kernel, words[0], 0, operation));
  operation->family = SIM_REUSE_DST;
  operation->flag = words[1] == TO_SRC_B;
  operation->width = words[1] == NO_REUSE;
  if (words[1] <= TO_SRC_B && (is_init || words[1] != NO_REUSE)) return SIM_OK;
  return sim_fail(kernel, TANTO_BAD_ARGUMENT,
                  "the reuse type must be DEST_TO_SRCA or DEST_TO_SRCB");
}

static sim_step reuse_init(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(reuse_operation(kernel, words, true, &operation));
  return sim_metal_init(kernel, operation, words[2], words[2]);
}

static sim_step reuse(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(reuse_operation(kernel, words, false, &operation));
  return sim_fpu_reuse(kernel, operation, (sim_input){words[2], words[3]}, words[4]);
}

/* clang-format off */
#define ONE "uint32 in, uint32 tile, uint32 idst"
#define FROM_ONE(init) .after = init, .needs = "DST[idst]: ACQUIRED, CB[in]: HAS_DATA", FILLS_SLOT
#define ANY_ROW ", uint32 row = 0"
#define OF_TWO_TILES "Computes DST slot `idst` from tile `tile_a` of buffer `a` and tile `tile_b` of `b`: "

#define BCAST(name, op, sign, suffix, part, index, state, more) \
  INIT(name "_bcast_" suffix "_init_short", "uint32 a, uint32 b", binary_init, \
       name "_tiles_bcast_" suffix, state, SIM_DOES(SIM_ELTWISE, op, part)) \
  ROW(name "_tiles_bcast_" suffix, TWO more, binary, OF_TWO_TILES "y[h,w] " sign " b[" index "].", \
      SIM_DOES(SIM_ELTWISE, op, part), FROM_TWO(name "_bcast_" suffix "_init_short"))
#define ELTWISE(name, op, sign, state, more, flags) \
  INIT(name "_tiles_init", "uint32 a, uint32 b" more, binary_init, name "_tiles", state, \
       SIM_DOES(SIM_ELTWISE, op, SIM_WHOLE) | (flags)) \
  ROW(name "_tiles", TWO, binary, OF_TWO_TILES "y[h,w] " sign " b[h,w].", \
      SIM_DOES(SIM_ELTWISE, op, SIM_WHOLE), FROM_TWO(name "_tiles_init")) \
  BCAST(name, op, sign, "rows", SIM_FIRST_ROW, "0,w", state "_BCAST_ROWS", ANY_ROW) \
  BCAST(name, op, sign, "cols", SIM_FIRST_COLUMN, "h,0", state "_BCAST_COLS", "") \
  BCAST(name, op, sign, "scalar", SIM_FIRST_ELEMENT, "0,0", state "_BCAST_SCALAR", "")

static const sim_primitive rows[] = {
  INIT("copy_tile_init", "uint32 in", unary_init, "copy_tile", "COPY", SIM_DOES(SIM_COPY, 0, 0))
  INIT("copy_tile_to_dst_init_short", "uint32 in, uint32 transpose = 0, uint32 within_faces = 0",
       unary_init,
       "copy_tile, which will exchange faces 1 and 2 if `transpose` is set, and transpose each face if "
       "`within_faces` is set", "COPY",
       SIM_DOES(SIM_COPY, 0, 0) | FLAGGED)
  ROW("copy_tile", ONE, copy,
      "Copies tile number `tile` of buffer `in` to DST slot `idst`: y = x.", SIM_DOES(SIM_COPY, 0, 0),
      FROM_ONE("copy_tile_init"))
  ROW("copy_block_matmul_partials", ONE ", uint32 count", copy_block,
      "Copies `count` tiles of buffer `in`, from number `tile` on, to the DST slots from `idst` on.",
      FROM_ONE("copy_tile_init"))
  ROW("unary_bcast", "uint32 dim, " ONE, broadcast,
      "Fills DST slot `idst` with the first row, column or element of a tile of buffer `in`, as the "
      "BroadcastType `dim` says.", FROM_ONE("unary_bcast_init"))
  ROW("unary_bcast_uninit", "uint32 in", broadcast_uninit, "Ends a run of unary_bcast calls.",
      .after = "unary_bcast_init")
  INIT("transpose_wh_init_short", "uint32 in", unary_init, "transpose_wh_tile", "TRANSPOSE",
       SIM_DOES(SIM_TRANSPOSE, 0, 0))
  ROW("transpose_wh_tile", ONE, copy,
      "Copies tile number `tile` of buffer `in` to DST slot `idst`, transposed: B[w,h] = A[h,w].",
      SIM_DOES(SIM_TRANSPOSE, 0, 0), FROM_ONE("transpose_wh_init_short"))
  INIT("transpose_wh_dest_init_short", "uint32 is_32bit = 0", transpose_slot_init,
       "transpose_wh_dest", "TRANSPOSE_DEST", )
  ROW("transpose_wh_dest", "uint32 idst, uint32 is_32bit = 0", transpose_slot,
      "Transposes DST slot `idst` in place. Set `is_32bit` for a slot of 32-bit data.",
      .after = "transpose_wh_dest_init_short", IN_PLACE)
  ELTWISE("add", SIM_ADD, "= a[h,w] +", "ADD", ", uint32 acc_to_dest = 0", FLAGGED)
  ELTWISE("sub", SIM_SUB, "= a[h,w] -", "SUB", ", uint32 acc_to_dest = 0", FLAGGED)
  ELTWISE("mul", SIM_MUL, "+= a[h,w] *", "MUL", "", 0)
  INIT("any_bcast_init_short", "uint32 type, uint32 dim, uint32 a, uint32 b", any_eltwise_init,
       "any_tiles_bcast", "ANY_BCAST", )
  ROW("any_tiles_bcast", "uint32 type, uint32 dim, " TWO ANY_ROW, any_eltwise,
      "Adds, subtracts or multiplies two tiles into DST slot `idst`, as the EltwiseBinaryType `type` "
      "says. The BroadcastType `dim` says how the tile of `b` is broadcast.",
      FROM_TWO("any_bcast_init_short"))
  INIT("binary_dest_reuse_tiles_init", "uint32 type, uint32 reuse, uint32 in", reuse_init,
       "binary_dest_reuse_tiles", "DEST_REUSE", )
  ROW("binary_dest_reuse_tiles", "uint32 type, uint32 reuse, " ONE, reuse,
      "Adds, subtracts or multiplies DST slot `idst` and a tile of buffer `in`, as `type` says, and "
      "stores the result in that slot. `reuse` says which operand the slot is.",
      .after = "binary_dest_reuse_tiles_init", .needs = "DST[idst]: HAS_DATA, CB[in]: HAS_DATA",
      .produces = "DST[idst]: MODIFIED")
};

static const sim_primitive internal_rows[] = {
  ROW("unary_bcast_init_short", "uint32 dim, uint32 in", broadcast_init, "Prepares unary_bcast.")
};
/* clang-format on */
SIM_GROUP(metal_fpu) {
  SIM_ADD_ROWS(SIM_FOR_METAL, rows);
  SIM_ADD_ROWS(SIM_FOR_HEADERS, internal_rows);
}
