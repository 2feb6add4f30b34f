/* Metal's calls that drive the unpacker apart from the FPU, as pooling does. */
#include "sim/api/metal/fpu.h"
#include "sim/chip/fault.h"
#include "sim/compute/sources.h"

static sim_step init_pair(sim_kernel *kernel, uint32_t a, uint32_t width, sim_pair_layout layout) {
  if (layout.faces != 1 && layout.faces != 2 && layout.faces != 4)
    return sim_fail(kernel, TANTO_BAD_ARGUMENT, "a tile has 1, 2 or 4 faces, not %u", layout.faces);
  if (layout.rows_of_a - 1 >= SIM_FACE_SIDE || layout.rows_of_b - 1 >= SIM_FACE_SIDE)
    return sim_fail(kernel, TANTO_BAD_ARGUMENT, "a face has 1 to %d rows, not %u", SIM_FACE_SIDE,
                    layout.rows_of_a - 1 >= SIM_FACE_SIDE ? layout.rows_of_a : layout.rows_of_b);
  if (width == 0) return sim_fail(kernel, TANTO_BAD_ARGUMENT, "rows cannot be 0 tiles wide");
  SIM_TRY(sim_cb_check(kernel, a));
  sim_init_unpack(kernel, (sim_operation){SIM_TILIZE_PAIR, .width = width});
  sim_compute_of(kernel)->inits.pair = layout;
  return SIM_OK;
}

static sim_step pair_init(sim_kernel *kernel, uint32_t *words) {
  return init_pair(kernel, words[2], words[3],
                   (sim_pair_layout){words[4], words[5], words[6], words[0], words[1]});
}

static sim_step pair_reduce_init(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(sim_metal_reduction(kernel, words[0], words[1], &operation));
  SIM_TRY(sim_configure(kernel, words[3], words[4], words[6]));
  sim_init_fpu(kernel, operation);
  return init_pair(kernel, words[3], words[5],
                   (sim_pair_layout){words[7], words[8], 1, words[2], true});
}

static sim_step pair_block(sim_kernel *kernel, uint32_t *words) {
  for (uint32_t i = 0; i < words[2]; i++)
    SIM_TRY(sim_tilize_ahead(kernel, (sim_input){words[0], i}, words[2], words[4],
                             (sim_input){words[1], words[3]}));
  return SIM_OK;
}

static sim_step pair_uninit(sim_kernel *kernel, uint32_t *words) {
  sim_note_uninit(kernel, sim_compute_of(kernel)->inits.dirty.operation.family == SIM_TILIZE_PAIR);
  sim_uninit_unpack(kernel, SIM_TILIZE_PAIR);
  return sim_cb_check(kernel, words[0]);
}

static sim_step unpack_init(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(sim_metal_eltwise(kernel, SIM_METAL_ADD, words[0], &operation));
  SIM_TRY(sim_cb_check(kernel, words[1]));
  sim_init_unpack(kernel, operation);
  return SIM_OK;
}

static sim_step unpack_copy_init(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_cb_check(kernel, words[0]));
  sim_init_unpack(kernel, (sim_operation){SIM_COPY, .flag = words[1] != 0, .width = words[2] != 0});
  return SIM_OK;
}

/* A reduction's tiles are unpacked by the same call. */
static sim_step unpack_pair(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation, prepared = sim_compute_of(kernel)->inits.unpack.operation;
  SIM_TRY(sim_metal_eltwise(kernel, SIM_METAL_ADD, words[0], &operation));
  sim_input second = {words[2], words[4], operation.part == SIM_FIRST_ROW ? words[5] : 0};
  bool reduces = prepared.family == SIM_REDUCE && operation.part == SIM_WHOLE;
  return sim_unpack_ahead(kernel, reduces ? prepared : operation, (sim_input){words[1], words[3]},
                          second);
}

static sim_step eltwise_init(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(sim_metal_eltwise(kernel, words[0], words[1], &operation));
  operation.flag = words[2] && operation.op != SIM_MUL;
  sim_init_fpu(kernel, operation);
  return SIM_OK;
}

static sim_step eltwise(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(sim_metal_eltwise(kernel, words[0], words[1], &operation));
  return sim_fpu_unpacked(kernel, sim_metal_as_prepared(kernel, operation), 0, words[2]);
}

/* clang-format off */
static const sim_primitive rows[] = {
  ROW("tilizeA_B_reduce_init",
      "uint32 pool, uint32 dim, uint32 neginf, uint32 in, uint32 scaler, uint32 block, uint32 out, "
      "uint32 faces, uint32 face_rows", pair_reduce_init,
      "Configures the engines, and prepares `unpack_tilizeA_B_block` and `reduce_tile_math`. Each face "
      "gets `face_rows` rows of data, and the rest of it is 0, or -inf if `neginf` is set.",
      .produces = CONFIGURED ", " READY("TILIZE_REDUCE"))
  ROW("unpack_tilizeA_B_block", "uint32 in, uint32 scaler, uint32 block, uint32 scaler_tile, uint32 faces",
      pair_block,
      "Tilizes `block` tiles from the rows in buffer `in`, and leaves each of them unpacked, with the "
      "scaler, for `reduce_tile_math`.",
      .after = "tilizeA_B_reduce_init", .needs = "CB[in]: HAS_DATA, CB[scaler]: HAS_DATA")
  ROW("unpack_tilizeA_B_uninit", "uint32 in", pair_uninit,
      "Takes the unpacker out of its tilizing mode.", .after = "tilizeA_B_reduce_init", .undoes = true,
      .produces = "SFPU: TILIZE_REDUCE_UNINITIALIZED")
};

static const sim_primitive internal_rows[] = {
  ROW("llk_unpack_tilizeA_B_init",
      "uint32 neginf, uint32 reload, uint32 a, uint32 block, uint32 faces, uint32 rows_a, uint32 rows_b",
      pair_init, "Prepares the unpacker alone for unpack_tilizeA_B_block.")
  ROW("llk_unpack_A_init", "uint32 in, uint32 transpose, uint32 within_faces", unpack_copy_init,
      "Prepares the unpacker alone for copy_tile.")
  ROW("llk_unpack_AB_init", "uint32 dim, uint32 a", unpack_init,
      "Prepares the unpacker alone for two operands.")
  ROW("llk_unpack_AB", "uint32 dim, uint32 a, uint32 b, uint32 tile_a, uint32 tile_b, uint32 row",
      unpack_pair, "Unpacks two tiles.")
  ROW("llk_math_eltwise_binary_init", "uint32 type, uint32 dim, uint32 acc_to_dest", eltwise_init,
      "Prepares the FPU alone for an elementwise operation.")
  ROW("llk_math_eltwise_binary", "uint32 type, uint32 dim, uint32 idst", eltwise,
      "Adds, subtracts or multiplies two tiles that are already unpacked.")
};
/* clang-format on */
SIM_GROUP(metal_unpack) {
  SIM_ADD_ROWS(SIM_FOR_METAL, rows);
  SIM_ADD_ROWS(SIM_FOR_HEADERS, internal_rows);
}
