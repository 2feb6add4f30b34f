/* Metal's reductions on the FPU. */
#include "sim/api/metal/fpu.h"
#include "sim/chip/fault.h"

static sim_step reduce_init(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(sim_metal_reduction(kernel, words[0], words[1], &operation));
  sim_init_pack_mask(kernel, operation.part, false);
  return sim_metal_init(kernel, operation, words[2], words[3]);
}

static sim_step reduce(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(sim_metal_reduction(kernel, words[0], words[1], &operation));
  return sim_fpu_binary(kernel, operation, (sim_input){words[2], words[4]},
                        (sim_input){words[3], words[5]}, words[6]);
}

static sim_step math_only(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(sim_metal_reduction(kernel, words[0], words[1], &operation));
  if (words[3] == 0) return sim_fail(kernel, TANTO_BAD_ARGUMENT, "a tile cannot have 0 faces");
  return sim_fpu_unpacked(kernel, operation, words[3], words[2]);
}

static sim_step reduce_uninit(sim_kernel *kernel, uint32_t *words) {
  (void)words;
  sim_note_uninit(kernel, sim_compute_of(kernel)->inits.pack.mask != SIM_WHOLE);
  sim_init_pack_mask(kernel, SIM_WHOLE, false);
  return SIM_OK;
}

/* To move a sum as two halves, the FPU is told that source A has no more bits than a bfloat16. */
static sim_step set_source_format(sim_kernel *kernel, uint32_t *words) {
  const sim_cb_config *config = words[0] < SIM_MAX_CBS ? kernel->core->cbs[words[0]].config : NULL;
  sim_compute_of(kernel)->inits.ports[SIM_SRC_A].fpu_format =
      config ? config->format : TANTO_BFLOAT16;
  return SIM_OK;
}

static sim_step keep_next_sums(sim_kernel *kernel, uint32_t *words) {
  (void)words;
  sim_compute_of(kernel)->inits.keeps_next_sums = true;
  return SIM_OK;
}

static sim_step set_mask(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(sim_metal_reduction(kernel, 0, words[0], &operation));
  sim_init_pack_mask(kernel, operation.part, true);
  return SIM_OK;
}

static sim_operation row_maxima_of(uint32_t tiles) {
  return (sim_operation){SIM_ROW_MAXIMA, SIM_MAX, SIM_FIRST_COLUMN, .width = tiles};
}

static sim_step row_maxima_init(sim_kernel *kernel, uint32_t *words) {
  enum { MOST_TILES = 127 };
  if (words[0] - 1 >= MOST_TILES)
    return sim_fail(kernel, TANTO_BAD_ARGUMENT, "a block has 1 to %d tiles, not %u", MOST_TILES,
                    words[0]);
  sim_init_pack_mask(kernel, SIM_FIRST_COLUMN, false);
  sim_init(kernel, row_maxima_of(words[0]));
  return SIM_OK;
}

static sim_step row_maxima(sim_kernel *kernel, uint32_t *words) {
  for (uint32_t i = 0; i < words[0]; i++)
    SIM_TRY(sim_fpu_binary(kernel, row_maxima_of(words[0]), (sim_input){words[1], words[3] + i},
                           (sim_input){words[2]}, words[4]));
  return SIM_OK;
}

static sim_step row_maxima_uninit(sim_kernel *kernel, uint32_t *words) {
  sim_uninit_unpack(kernel, SIM_ROW_MAXIMA);
  return reduce_uninit(kernel, words);
}

/* Blackhole's. The slots go back through the source registers, with one weight for all. */
static sim_step reduce_slots(sim_kernel *kernel, uint32_t *words) {
  sim_tile sum, weights;
  sim_target first;
  for (size_t i = 0; i < SIM_TILE_SIZE; i++) weights.words[i] = words[1];
  SIM_TRY(sim_dst_target(kernel, 0, &first));
  for (uint32_t i = 0; i == 0 || i < words[0]; i++) {
    sim_slot slot;
    SIM_TRY(sim_dst_source_as(kernel, i, TANTO_FLOAT32, &slot));
    if (sim_is_integer(slot.format))
      return sim_fail(kernel, TANTO_FORMAT_MISMATCH, "slot %u holds integers, and this sums floats",
                      i);
    sim_fpu_step step = {SIM_ADD,
                         {slot.tile, TANTO_FLOAT32},
                         {&weights, TANTO_FLOAT32},
                         SIM_FIRST_ELEMENT,
                         .fidelity = kernel->config->fidelity,
                         true,
                         4};
    sim_engine_of(kernel)->reduce((sim_target){&sum, first.precision, i == 0}, &step);
    kernel->counts.tiles[SIM_UNIT_FPU]++;
  }
  first.tile->floats[0] = sum.floats[0];
  sim_dst_wrote(kernel, 0, TANTO_FLOAT32, SIM_REDUCED);
  sim_init_pack_mask(kernel, SIM_FIRST_ELEMENT, false);
  return SIM_OK;
}

/* clang-format off */
#define KIND "uint32 pool, uint32 dim, "
#define SCALED(init) \
  .after = init, .needs = "CB[scaler]: HAS_DATA, DST[idst]: ACQUIRED, CB[in]: HAS_DATA", FILLS_SLOT

static const sim_primitive rows[] = {
  INIT("reduce_init", KIND "uint32 in, uint32 scaler, uint32 out", reduce_init,
       "reduce_tile, and masks the packer to its result", "REDUCE", )
  ROW("reduce_tile", KIND "uint32 in, uint32 scaler, uint32 tile, uint32 scaler_tile, uint32 idst",
      reduce,
      "Reduces the rows, the columns or all of a tile of buffer `in`, as the ReduceDim `dim` says, to "
      "their sum or maximum, as the PoolType `pool` says. It weights the elements by a tile of buffer "
      "`scaler`, and combines the result with what DST slot `idst` holds.",
      SCALED("reduce_init"))
  ROW("reduce_tile_math", KIND "uint32 idst, uint32 faces", math_only,
      "Does the same as `reduce_tile`, with a tile and a scaler that are already unpacked.",
      .after = "reduce_init", FILLS)
  ROW("reduce_uninit", "", reduce_uninit,
      "Removes a reduction's mask from the packer, so that it packs whole tiles again.",
      .after = "reduce_init", .undoes = true, .produces = "SFPU: REDUCE_UNINITIALIZED")
  INIT("reduce_block_max_row_init", "uint32 block", row_maxima_init,
       "reduce_block_max_row, and masks the packer to its result", "REDUCE_BLOCK", )
  ROW("reduce_block_max_row", "uint32 block, uint32 in, uint32 scaler, uint32 first, uint32 idst",
      row_maxima,
      "Finds the maximum of each row across `block` tiles of buffer `in`, from number `first` on, and "
      "puts it in the first column of DST slot `idst`.",
      SCALED("reduce_block_max_row_init"))
  ROW("reduce_block_max_row_uninit", "uint32 in", row_maxima_uninit,
      "Restores the unpacker's usual mode, and removes the reduction's mask from the packer.",
      .after = "reduce_block_max_row_init", .undoes = true,
      .produces = "SFPU: REDUCE_BLOCK_UNINITIALIZED")
};

static const sim_primitive internal_rows[] = {
  ROW("llk_pack_reduce_mask_config", "uint32 dim", set_mask, "Masks the packer as reduce_init does.")
  ROW("llk_math_set_source_format", "uint32 buffer", set_source_format,
      "Tells the FPU alone that source A has a buffer's format; bfloat16 if there is no such buffer.")
  ROW("llk_math_keep_next_sums", "", keep_next_sums,
      "Has the next reduction keep all 32 bits of its rows' results.")
  ROW("reduce_slots", "uint32 count, float scaler", reduce_slots,
      "Sums the first slots into the first one's first element, and scales that twice.")
};
/* clang-format on */
SIM_GROUP(metal_reduce) {
  SIM_ADD_ROWS(SIM_FOR_METAL, rows);
  SIM_ADD_ROWS(SIM_FOR_HEADERS, internal_rows);
}
